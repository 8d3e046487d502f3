// Saves one launch with its arguments and memory. The files are described in
// lib/capture/capture.hpp.
#include <cxxabi.h>
#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "capture/reachable_memory.hpp"
#include "hooks/host.hpp"
#include "library_kernels.hpp"

namespace warpfit::inject {
namespace {

constexpr std::size_t max_kept_module_bytes = std::size_t{512} << 20;
constexpr CUpti_CallbackId watched_calls[] = {
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuTexObjectCreate,
    CUPTI_DRIVER_TRACE_CBID_cuSurfObjectCreate};

struct LaunchCall {
    CUlaunchConfig config{};
    CUfunction function = nullptr;
    void** parameters = nullptr;
    bool cooperative = false;
};

/// What is known of the chosen launch before it runs.
struct Started {
    std::string manifest;
    Snapshot memory;
};

struct Capturer {
    const std::string pattern = setting("WARPFIT_CAPTURE_KERNEL");
    long long to_skip = std::stoll(setting("WARPFIT_CAPTURE_SKIP"));
    const std::uint64_t max_bytes = std::stoull(setting("WARPFIT_CAPTURE_BYTES"));
    std::recursive_mutex mutex;
    bool done = false;
    std::map<std::string, bool, std::less<>> matching;
    std::deque<std::string> modules;
    std::size_t module_bytes = 0;
    std::set<std::uint64_t> texture_handles;
};

Capturer& capturer() {
    static auto* const only = new Capturer;
    return *only;
}

thread_local std::unique_ptr<Started> started;

bool matches(const char* symbol) {
    auto known = capturer().matching.find(std::string_view(symbol));
    if (known == capturer().matching.end()) {
        const std::unique_ptr<char, void (*)(void*)> name(
            abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
        const char* pattern = capturer().pattern.c_str();
        known = capturer()
                    .matching
                    .emplace(symbol, std::strstr(name ? name.get() : symbol, pattern) != nullptr ||
                                         std::strcmp(symbol, pattern) == 0)
                    .first;
    }
    return known->second;
}

LaunchCall launch_call(CUpti_CallbackId id, const void* arguments) {
    if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx ||
        id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz) {
        const auto& call = *static_cast<const cuLaunchKernelEx_params*>(arguments);
        return {*call.config, call.f, call.kernelParams};
    }
    // cuLaunchKernel's arguments begin with the same ones.
    const auto& call = *static_cast<const cuLaunchCooperativeKernel_params*>(arguments);
    return {{call.gridDimX, call.gridDimY, call.gridDimZ, call.blockDimX, call.blockDimY,
             call.blockDimZ, call.sharedMemBytes, call.hStream},
            call.f,
            call.kernelParams,
            id != CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel &&
                id != CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz};
}

std::string launch_line(LaunchCall call) {
    const CUlaunchConfig& config = call.config;
    unsigned cluster[3] = {1, 1, 1};
    for (unsigned at = 0; at < config.numAttrs; ++at) {
        const CUlaunchAttribute& attribute = config.attrs[at];
        if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
            std::memcpy(cluster, &attribute.value.clusterDim, sizeof cluster);
        }
        call.cooperative |=
            attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute.value.cooperative != 0;
    }
    std::string line = "launch";
    for (const unsigned number :
         {config.gridDimX, config.gridDimY, config.gridDimZ, config.blockDimX, config.blockDimY,
          config.blockDimZ, config.sharedMemBytes, cluster[0], cluster[1], cluster[2],
          call.cooperative ? 1U : 0U}) {
        line += " " + std::to_string(number);
    }
    return line + "\n";
}

/// The runtime passes a CUkernel where the driver's signature says CUfunction.
bool is_kernel_handle(CUfunction handle) {
    const char* name = nullptr;
    return try_call(driver().cuKernelGetName, &name, reinterpret_cast<CUkernel>(handle)) ==
           CUDA_SUCCESS;
}

std::vector<std::string> parameters_of(const LaunchCall& call) {
    const bool is_kernel = is_kernel_handle(call.function);
    std::vector<std::string> parameters;
    for (std::size_t index = 0, offset = 0, bytes = 0;; ++index) {
        if ((is_kernel ? try_call(driver().cuKernelGetParamInfo,
                                  reinterpret_cast<CUkernel>(call.function), index, &offset, &bytes)
                       : try_call(driver().cuFuncGetParamInfo, call.function, index, &offset,
                                  &bytes)) != CUDA_SUCCESS) {
            return parameters;
        }
        if (call.parameters == nullptr) {
            throw std::runtime_error(
                "its arguments are passed as one packed buffer, which cannot be replayed");
        }
        parameters.emplace_back(static_cast<const char*>(call.parameters[index]), bytes);
    }
}

/// The latest module that has the kernel.
const std::string& module_of(const std::string& symbol) {
    const std::string section = ".text." + symbol + '\0';
    for (const std::string& module : std::views::reverse(capturer().modules)) {
        if (module.find(section) != std::string::npos) {
            return module;
        }
    }
    throw std::runtime_error("the driver did not show its machine code");
}

/// The values of the module's __device__ and __constant__ variables. The driver has loaded the
/// cubin, so it is sound.
std::map<std::string, std::string> variables_of(const std::string& cubin, CUfunction function) {
    if (is_kernel_handle(function)) {
        call(driver().cuKernelGetFunction, &function, reinterpret_cast<CUkernel>(function));
    }
    CUmodule module = nullptr;
    call(driver().cuFuncGetModule, &module, function);
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(cubin.data());
    const auto* sections = reinterpret_cast<const Elf64_Shdr*>(&cubin[header.e_shoff]);
    std::map<std::string, std::string> variables;
    for (const Elf64_Shdr* table = sections; table != sections + header.e_shnum; ++table) {
        for (std::size_t at = 0; table->sh_type == SHT_SYMTAB && at < table->sh_size;
             at += sizeof(Elf64_Sym)) {
            const auto& symbol = *reinterpret_cast<const Elf64_Sym*>(&cubin[table->sh_offset + at]);
            const char* name = &cubin[sections[table->sh_link].sh_offset + symbol.st_name];
            CUdeviceptr address = 0;
            std::size_t bytes = 0;
            if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC && symbol.st_size > 0 &&
                std::strpbrk(name, "$.") == nullptr &&
                try_call(driver().cuModuleGetGlobal, &address, &bytes, module, name) ==
                    CUDA_SUCCESS) {
                variables[name] = download(address, bytes);
            }
        }
    }
    return variables;
}

/// A handle is a small number, so only a parameter that is nothing else counts. One inside a struct
/// shows when the launch does not reproduce its output.
void refuse_textures(const std::vector<std::string>& parameters, const std::string& symbol) {
    for (const std::string& parameter : parameters) {
        std::uint64_t word = 0;
        std::memcpy(&word, parameter.data(), parameter.size() == sizeof word ? sizeof word : 0);
        // A handle is an unsigned long long, which a mangled name spells `y`.
        if (capturer().texture_handles.contains(word) &&
            (!symbol.starts_with("_Z") || symbol.find('y') != symbol.npos)) {
            throw std::runtime_error(
                "it is passed a texture or a surface, which cannot be replayed");
        }
    }
}

void before_launch(const LaunchCall& call, const std::string& symbol) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    try_call(driver().cuStreamIsCapturing, call.config.hStream, &status);
    if (is_library_kernel(symbol) || status != CU_STREAM_CAPTURE_STATUS_NONE) {
        report_problem(symbol + (is_library_kernel(symbol)
                                     ? ": NVIDIA's library kernels are not captured"
                                     : ": a launch that goes into a graph cannot be captured"));
        return;
    }
    if (capturer().to_skip-- > 0) {
        return;
    }
    capturer().done = true;
    // Of several processes, the first to get here writes the capture.
    const int claim = open((setting("WARPFIT_RECORDS") + "/claimed").c_str(),
                           O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
    if (claim < 0) {
        return;
    }
    close(claim);
    try_call(driver().cuCtxSynchronize);
    std::vector<std::string> roots = parameters_of(call);
    refuse_textures(roots, symbol);
    auto launch = std::make_unique<Started>(Started{"kernel " + symbol + "\n" + launch_line(call)});
    for (std::size_t index = 0; index < roots.size(); ++index) {
        write_record("parameter-" + std::to_string(index), roots[index]);
        launch->manifest += "parameter " + std::to_string(index) + "\n";
    }
    const std::string& cubin = module_of(symbol);
    write_record("module", cubin);
    for (const auto& [name, value] : variables_of(cubin, call.function)) {
        write_record("variable-" + std::to_string(roots.size()), value);
        launch->manifest += "variable " + std::to_string(roots.size()) + " " + name + "\n";
        roots.push_back(value);
    }
    launch->memory = reachable_memory(roots, capturer().max_bytes);
    started = std::move(launch);
}

void after_launch(Started launch, CUresult result) {
    cuda::check(result, "the launch failed");
    cuda::check(try_call(driver().cuCtxSynchronize), "the kernel failed");
    for (const auto& [address, before] : launch.memory) {
        const std::string name = std::to_string(address);
        write_record("before-" + name, before);
        write_record("after-" + name, download(address, before.size()));
        launch.manifest += "memory " + name + "\n";
    }
    write_record("manifest", launch.manifest);
}

void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
    const bool returning = call.callbackSite == CUPTI_API_EXIT;
    if (id == CUPTI_DRIVER_TRACE_CBID_cuTexObjectCreate ||
        id == CUPTI_DRIVER_TRACE_CBID_cuSurfObjectCreate) {
        // Each takes the place for its handle first.
        if (returning && *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS) {
            capturer().texture_handles.insert(
                *static_cast<const cuTexObjectCreate_params*>(call.functionParams)->pTexObject);
        }
    } else if (returning && started) {
        after_launch(std::move(*std::exchange(started, nullptr)),
                     *static_cast<const CUresult*>(call.functionReturnValue));
    } else if (!returning && !capturer().done && call.symbolName != nullptr &&
               matches(call.symbolName)) {
        before_launch(launch_call(id, call.functionParams), call.symbolName);
    }
}

bool has_matching_kernel(std::string_view cubin) {
    constexpr std::string_view prefix = ".text.";
    for (auto at = cubin.find(prefix); at != cubin.npos; at = cubin.find(prefix, at)) {
        at += prefix.size();
        if (matches(std::string(cubin.substr(at, cubin.find('\0', at) - at)).c_str())) {
            return true;
        }
    }
    return false;
}

void on_module(const CUpti_ModuleResourceData& module) {
    Capturer& state = capturer();
    const std::string_view cubin(module.pCubin, module.cubinSize);
    if (!state.done && state.module_bytes + cubin.size() <= max_kept_module_bytes &&
        has_matching_kernel(cubin)) {
        state.modules.emplace_back(cubin);
        state.module_bytes += cubin.size();
    }
}

void CUPTIAPI on_event(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    try {
        const std::scoped_lock lock(capturer().mutex);
        if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
            on_module(*static_cast<const CUpti_ModuleResourceData*>(
                static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor));
        } else {
            on_driver_call(id, *static_cast<const CUpti_CallbackData*>(data));
        }
    } catch (const std::exception& error) {
        report_problem(error.what());
    }
}

}  // namespace

void start_capturing() {
    capturer();
    auto* const subscriber = cupti().subscribe(on_event);
    cupti().enable_callback(subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                            CUPTI_CBID_RESOURCE_MODULE_LOADED);
    for (const CUpti_CallbackId id : watched_calls) {
        cupti().enable_callback(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
}

}  // namespace warpfit::inject
