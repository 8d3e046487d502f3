// Records what `warpfit optimize` needs beside a profile: each kernel's code, and which bytes of
// its parameters ever vary. server/optimize/program_kernels.cpp reads the records.
#include <unistd.h>

#include <chrono>
#include <map>
#include <memory>
#include <mutex>

#include "hooks/driver_calls.hpp"
#include "library_kernels.hpp"
#include "replay/code_image.hpp"
#include "replay/replay.hpp"
#include "wire.hpp"

namespace warpfit::inject {
namespace {

constexpr std::size_t max_kernels = 20'000;

/// In each of these calls, the first argument is where a new handle goes, and the second is what it
/// is made of: code in memory, a file's name, or an earlier handle.
constexpr CUpti_CallbackId loads_from_memory[] = {
    CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadData, CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData,
    CUPTI_DRIVER_TRACE_CBID_cuModuleLoadDataEx, CUPTI_DRIVER_TRACE_CBID_cuModuleLoadFatBinary};
constexpr CUpti_CallbackId loads_from_file[] = {CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadFromFile,
                                                CUPTI_DRIVER_TRACE_CBID_cuModuleLoad};
constexpr CUpti_CallbackId derives_handle[] = {
    CUPTI_DRIVER_TRACE_CBID_cuLibraryGetKernel, CUPTI_DRIVER_TRACE_CBID_cuLibraryGetModule,
    CUPTI_DRIVER_TRACE_CBID_cuKernelGetFunction, CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction};

struct HandleCall {
    const void** made;
    const char* from;
};

struct Image {
    CodeImage code;
    std::string record;  ///< Its name, once it has been written.
};

struct Kernel {
    std::string record;
    std::string image_record;
    std::string problem;
    CUdevice device = 0;
    wire::Shape shape;                    ///< Of its first launch.
    std::vector<std::string> parameters;  ///< Of its first launch.
    std::vector<std::string> varied;      ///< Like those, with 1 for each byte that has differed.
};

struct Watcher {
    const std::string prefix =
        std::to_string(getpid()) + "-" +
        std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()) + "-";
    /// It is never held across a call to the driver.
    std::mutex mutex;
    std::size_t records = 0;
    std::map<const void*, std::shared_ptr<Image>> images;  ///< By every handle that came from one.
    std::map<std::pair<CUfunction, std::string>, Kernel> kernels;
};

Watcher& watcher() {
    static auto* const only = new Watcher;
    return *only;
}

void on_handle(CUpti_CallbackId id, const HandleCall& call) {
    std::shared_ptr<Image> image;
    if (std::ranges::count(loads_from_memory, id) > 0) {
        image = std::make_shared<Image>(CodeImage::in_memory(call.from));
    } else if (std::ranges::count(loads_from_file, id) > 0) {
        image = std::make_shared<Image>(CodeImage::in_file(call.from));
    }
    const std::scoped_lock lock(watcher().mutex);
    watcher().images[*call.made] = image ? image : watcher().images[call.from];
}

Kernel first_launch(const LaunchCall& launch) {
    Kernel kernel{.shape = shape_of(launch.config)};
    try {
        call(driver().cuCtxGetDevice, &kernel.device);
        kernel.parameters = parameters_of(launch.function, launch.parameters);
    } catch (const std::runtime_error& error) {
        kernel.problem = error.what();
    }
    for (const std::string& parameter : kernel.parameters) {
        kernel.varied.emplace_back(parameter.size(), '\0');
    }
    return kernel;
}

/// Returns whether the launch tells anything new.
bool add_launch(Kernel& kernel, const LaunchCall& launch) {
    if (!kernel.problem.empty()) {
        return false;
    }
    if (launch.cooperative || launch.cluster != LaunchCall().cluster) {
        kernel.problem = "its launch is cooperative or has clusters";
        return true;
    }
    bool is_news = false;
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
        const auto* given =
            launch.parameters != nullptr ? static_cast<char*>(launch.parameters[index]) : nullptr;
        for (std::size_t at = 0; at < kernel.parameters[index].size(); ++at) {
            if (given == nullptr || given[at] != kernel.parameters[index][at]) {
                is_news |= std::exchange(kernel.varied[index][at], 1) == 0;
            }
        }
    }
    return is_news;
}

/// For the holder of the mutex.
void name_records(Kernel& kernel, CUfunction function) {
    Watcher& state = watcher();
    kernel.record = state.prefix + std::to_string(++state.records) + ".kernel";
    const std::shared_ptr<Image> image = state.images[function];
    if (!image) {
        kernel.problem = "warpfit did not see its code being loaded";
    } else if (image->record.empty() && !image->code.bytes().empty()) {
        image->record = state.prefix + std::to_string(++state.records) + ".image";
        write_record(image->record, image->code.bytes());
    }
    kernel.image_record = image ? image->record : "";
}

void on_launch(const LaunchCall& launch, const std::string& symbol) {
    if (goes_into_graph(launch)) {
        return;
    }
    Watcher& state = watcher();
    const std::pair key(launch.function, symbol);
    std::unique_lock lock(state.mutex);
    auto known = state.kernels.find(key);
    bool is_new = false;
    if (known == state.kernels.end()) {
        if (is_library_kernel(symbol) || state.kernels.size() >= max_kernels) {
            return;
        }
        lock.unlock();
        Kernel kernel = first_launch(launch);
        lock.lock();
        std::tie(known, is_new) = state.kernels.try_emplace(key, std::move(kernel));
    }
    Kernel& kernel = known->second;
    if (is_new) {
        name_records(kernel, launch.function);
    }
    if (add_launch(kernel, launch) || is_new) {
        write_record(kernel.record,
                     wire::Message::of(symbol, kernel.problem, kernel.image_record, kernel.device,
                                       kernel.shape, kernel.parameters, kernel.varied)
                         .bytes());
    }
}

void CUPTIAPI on_call(void*, CUpti_CallbackDomain, CUpti_CallbackId id, const void* details) {
    const auto& data = *static_cast<const CUpti_CallbackData*>(details);
    try {
        if (const auto launch = launch_call(id, data.functionParams)) {
            if (data.callbackSite == CUPTI_API_ENTER && data.symbolName != nullptr) {
                on_launch(*launch, data.symbolName);
            }
        } else if (data.callbackSite == CUPTI_API_EXIT &&
                   *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS) {
            HandleCall arguments{};
            std::memcpy(&arguments, data.functionParams, sizeof arguments);
            on_handle(id, arguments);
        }
    } catch (const std::exception& error) {
        report_problem(error.what());
    }
}

}  // namespace

void start_watching() {
    watcher();
    auto* const subscriber = cupti().subscribe(on_call);
    const auto enable = [&](const auto& calls) {
        for (const CUpti_CallbackId id : calls) {
            cupti().enable_callback(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
        }
    };
    enable(loads_from_memory);
    enable(loads_from_file);
    enable(derives_handle);
    enable(launch_calls);
}

}  // namespace warpfit::inject
