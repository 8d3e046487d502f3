// Watches a program's launches for the one that `warpfit capture` asks for, and has it recorded.
#include <cxxabi.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <ranges>
#include <set>
#include <utility>

#include "capture/launch_record.hpp"
#include "library_kernels.hpp"
#include "replay/call_gate.hpp"
#include "replay/replay.hpp"

namespace warpfit::inject {
namespace {

constexpr std::size_t max_kept_module_bytes = std::size_t{512} << 20;
constexpr std::chrono::seconds other_threads_patience{60};

struct Capturer {
    const std::string pattern = setting("WARPFIT_CAPTURE_KERNEL");
    const std::uint64_t max_bytes = std::stoull(setting("WARPFIT_CAPTURE_BYTES"));
    CallGate gate{other_threads_patience};

    /// Guards the rest. It is never held across a call to the driver, which may hold locks of its
    /// own while it calls us on another thread.
    std::mutex mutex;
    long long to_skip = std::stoll(setting("WARPFIT_CAPTURE_SKIP"));
    bool done = false;
    std::map<std::string, bool, std::less<>> matching;
    std::deque<std::string> cubins;
    std::size_t cubin_bytes = 0;
    std::set<std::uint64_t> texture_handles;
};

Capturer& capturer() {
    static auto* const only = new Capturer;
    return *only;
}

/// How deep this thread is in watched calls. Our own copies, inside a launch's callback, count too.
thread_local int call_depth = 0;
/// Set from the start of the chosen launch to its return, while the gate is closed.
thread_local std::unique_ptr<LaunchRecord> recording_launch;

/// For the holder of the mutex.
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

/// The latest module that has the kernel.
const std::string& cubin_of(const std::string& symbol) {
    const std::scoped_lock lock(capturer().mutex);
    const std::string section = ".text." + symbol + '\0';
    for (const std::string& cubin : std::views::reverse(capturer().cubins)) {
        if (cubin.find(section) != std::string::npos) {
            return cubin;
        }
    }
    throw std::runtime_error("the driver did not show its machine code");
}

/// A texture's handle is a small number, which other data may equal, so only a parameter that is
/// exactly a handle is refused. A handle inside a struct shows when the replay's output differs.
void refuse_textures(const std::vector<std::string>& parameters, const std::string& symbol) {
    const std::scoped_lock lock(capturer().mutex);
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

/// True for at most one launch among all of the program's threads and processes.
bool is_chosen(const LaunchCall& launch, const char* symbol) {
    Capturer& state = capturer();
    if (const std::scoped_lock lock(state.mutex); state.done || !matches(symbol)) {
        return false;
    }
    const bool in_graph = goes_into_graph(launch);
    const std::scoped_lock lock(state.mutex);
    if (is_library_kernel(symbol) || in_graph) {
        report_problem(std::string(symbol) +
                       (is_library_kernel(symbol)
                            ? ": NVIDIA's library kernels are not captured"
                            : ": a launch that goes into a graph cannot be captured"));
        return false;
    }
    if (state.to_skip-- > 0 || std::exchange(state.done, true)) {
        return false;
    }
    const int claim = open((setting("WARPFIT_RECORDS") + "/claimed").c_str(),
                           O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
    return claim >= 0 && close(claim) == 0;
}

void start_recording(const LaunchCall& launch, const std::string& symbol) {
    refuse_textures(parameters_of(launch.function, launch.parameters), symbol);
    const std::string& cubin = cubin_of(symbol);
    capturer().gate.close();
    try {
        recording_launch =
            std::make_unique<LaunchRecord>(launch, symbol, cubin, capturer().max_bytes);
    } catch (const std::exception&) {
        capturer().gate.open();
        throw;
    }
}

void finish_recording(LaunchRecord& record, CUresult result) {
    try {
        cuda::check(result, "the launch failed");
        record.read_results();
    } catch (const std::exception&) {
        capturer().gate.open();
        throw;
    }
    if (!capturer().gate.open()) {
        throw std::runtime_error(
            "another thread of the program could not be held back while the launch was saved");
    }
    record.write();
}

void on_call_entered(CUpti_CallbackId id, const CUpti_CallbackData& data) {
    if (call_depth++ > 0) {
        return;
    }
    capturer().gate.enter();
    const std::optional<LaunchCall> launch = launch_call(id, data.functionParams);
    if (launch && data.symbolName != nullptr && is_chosen(*launch, data.symbolName)) {
        start_recording(*launch, data.symbolName);
    }
}

void on_call_returned(CUresult result) {
    if (call_depth == 1 && recording_launch) {
        try {
            finish_recording(*std::exchange(recording_launch, nullptr), result);
        } catch (const std::exception& error) {
            report_problem(error.what());
        }
    }
    if (call_depth == 1) {
        capturer().gate.leave();
    }
    call_depth = std::max(call_depth - 1, 0);
}

void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& data) {
    const bool makes_handle = id == CUPTI_DRIVER_TRACE_CBID_cuTexObjectCreate ||
                              id == CUPTI_DRIVER_TRACE_CBID_cuSurfObjectCreate;
    if (data.callbackSite == CUPTI_API_ENTER) {
        if (!makes_handle) {
            on_call_entered(id, data);
        }
        return;
    }
    const CUresult result = *static_cast<const CUresult*>(data.functionReturnValue);
    if (!makes_handle) {
        on_call_returned(result);
    } else if (result == CUDA_SUCCESS) {
        // In both calls, the first argument is where the handle goes.
        const std::scoped_lock lock(capturer().mutex);
        capturer().texture_handles.insert(
            *static_cast<const cuTexObjectCreate_params*>(data.functionParams)->pTexObject);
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
    const std::scoped_lock lock(state.mutex);
    const std::string_view cubin(module.pCubin, module.cubinSize);
    if (!state.done && state.cubin_bytes + cubin.size() <= max_kept_module_bytes &&
        has_matching_kernel(cubin)) {
        state.cubins.emplace_back(cubin);
        state.cubin_bytes += cubin.size();
    }
}

void CUPTIAPI on_event(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    try {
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
    std::vector<CUpti_CallbackId> watched = calls_that_change_memory();
    watched.push_back(CUPTI_DRIVER_TRACE_CBID_cuTexObjectCreate);
    watched.push_back(CUPTI_DRIVER_TRACE_CBID_cuSurfObjectCreate);
    for (const CUpti_CallbackId id : watched) {
        cupti().enable_callback(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
}

}  // namespace warpfit::inject
