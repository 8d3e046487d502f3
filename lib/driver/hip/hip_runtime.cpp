#include "driver/runtime.hpp"

#ifdef WARPFIT_WITH_HIP
#include <fmt/format.h>
#include <hip/hip_runtime_api.h>

#include "base/shared_library.hpp"
#include "driver/hip/rocm.hpp"
#include "driver/mirrored_runtime.hpp"
#endif

namespace warpfit::gpu {

#ifndef WARPFIT_WITH_HIP

const LoadedRuntime& hip_runtime() {
    static const LoadedRuntime none{.problem = "warpfit was built without HIP's headers"};
    return none;
}

#else

namespace {

// Each pointer has the type of HIP's own declaration. Names pass through HIP's macros, so that
// ROCm 6's hipGetDevicePropertiesR0600 goes with ROCm 6's struct.
#define WARPFIT_HIP_FUNCTIONS(X)                                         \
    X(error_string, hipGetErrorString)                                   \
    X(runtime_version, hipRuntimeGetVersion)                             \
    X(device_count, hipGetDeviceCount)                                   \
    X(device_properties, hipGetDeviceProperties)                         \
    X(get_device, hipGetDevice)                                          \
    X(set_device, hipSetDevice)                                          \
    X(load_module, hipModuleLoadData)                                    \
    X(unload_module, hipModuleUnload)                                    \
    X(get_function, hipModuleGetFunction)                                \
    X(get_global, hipModuleGetGlobal)                                    \
    X(function_attribute, hipFuncGetAttribute)                           \
    X(active_blocks, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(potential_block, hipModuleOccupancyMaxPotentialBlockSize)          \
    X(launch, hipModuleLaunchKernel)                                     \
    X(release, hipFree)                                                  \
    X(upload, hipMemcpyHtoDAsync)                                        \
    X(download, hipMemcpyDtoHAsync)                                      \
    X(copy, hipMemcpyDtoDAsync)                                          \
    X(fill, hipMemsetD8Async)                                            \
    X(create_stream, hipStreamCreateWithFlags)                           \
    X(is_capturing, hipStreamIsCapturing)                                \
    X(synchronize, hipStreamSynchronize)                                 \
    X(create_event, hipEventCreateWithFlags)                             \
    X(record, hipEventRecord)                                            \
    X(elapsed, hipEventElapsedTime)
#define WARPFIT_QUOTE(name) #name

struct HipApi {
    using Module = hipModule_t;
    using Function = hipFunction_t;
    using Stream = hipStream_t;
    using Event = hipEvent_t;
    using CaptureStatus = hipStreamCaptureStatus;
    using Pointer = hipDeviceptr_t;
    using FunctionAttribute = hipFunction_attribute;
    static constexpr auto success = hipSuccess;
    static constexpr auto registers = HIP_FUNC_ATTRIBUTE_NUM_REGS;
    static constexpr auto static_shared = HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
    static constexpr auto local_bytes = HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
    static constexpr auto max_threads = HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
    static constexpr bool counts_registers_as_we_do = false;  // It adds the AGPRs.

    // NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is declared here.
#define WARPFIT_DECLARE(member, name) Entry<decltype(&::name)> member{WARPFIT_QUOTE(name)};
    WARPFIT_HIP_FUNCTIONS(WARPFIT_DECLARE)
    // The header overloads hipMalloc with a template, so a cast picks the function.
    Entry<decltype(static_cast<hipError_t (*)(void**, std::size_t)>(&hipMalloc))> allocate{
        "hipMalloc"};
#if HIP_VERSION >= 50500000
    Entry<decltype(&hipModuleLaunchCooperativeKernel)> launch_cooperative{
        "hipModuleLaunchCooperativeKernel"};
    static constexpr bool has_cooperative_launch = true;
#else
    static constexpr bool has_cooperative_launch = false;
#endif

    std::string explain(hipError_t result) const { return error_string.pointer(result); }
};

HipApi load_api() {
    const auto library = SharedLibrary::open(rocm_library_candidates("libamdhip64.so"));
    if (!library) {
        throw Failure("AMD's HIP runtime (libamdhip64.so) is not installed");
    }
    HipApi api;
#define WARPFIT_BIND(member, function) library->bind(api.member.pointer, api.member.name);
    WARPFIT_HIP_FUNCTIONS(WARPFIT_BIND)
    WARPFIT_BIND(allocate, hipMalloc)
#if HIP_VERSION >= 50500000
    WARPFIT_BIND(launch_cooperative, hipModuleLaunchCooperativeKernel)
#endif
    return api;
}

class HipRuntime final : public MirroredRuntime<HipApi> {
public:
    HipRuntime() : MirroredRuntime(load_api()) {
        if (int count = 0; api().device_count.pointer(&count) != hipSuccess || count == 0) {
            throw Failure("AMD's HIP runtime is installed, but it finds no AMD GPU");
        }
    }

    DeviceInfo describe(int ordinal) const override {
        hipDeviceProp_t device{};
        call(api().device_properties, &device, ordinal);
        int version = 0;
        call(api().runtime_version, &version);
        const std::string_view target = device.gcnArchName;  // gfx90a:sramecc+:xnack-
        const auto dim = [](const int* axes) { return Dim3{axes[0], axes[1], axes[2]}; };
        return {.id = fmt::format("hip:{}", ordinal),
                .device_class = {.backend = Backend::hip,
                                 .architecture = std::string(target.substr(0, target.find(':'))),
                                 .model = device.name,
                                 .sm_count = device.multiProcessorCount},
                .limits = {.warp_size = device.warpSize,
                           .max_threads_per_block = device.maxThreadsPerBlock,
                           .max_block = dim(device.maxThreadsDim),
                           .max_grid = dim(device.maxGridSize),
                           .max_axis_threads = hip_max_axis_threads,
                           .max_shared_bytes = static_cast<std::int64_t>(device.sharedMemPerBlock),
                           .cooperative =
                               HipApi::has_cooperative_launch && device.cooperativeLaunch != 0,
                           .memory_bytes = static_cast<std::int64_t>(device.totalGlobalMem),
                           .l2_bytes = device.l2CacheSize},
                .hardware_id = fmt::format("pci-{:04x}-{:02x}-{:02x}", device.pciDomainID,
                                           device.pciBusID, device.pciDeviceID),
                .driver_version = fmt::format("HIP {}.{}.{}", version / 10000000,
                                              version / 100000 % 100, version % 100000),
                .watchdog = device.kernelExecTimeoutEnabled != 0};
    }

    std::optional<int> current_device() const override {
        int ordinal = 0;
        call(api().get_device, &ordinal);
        return ordinal;
    }

    // HIP has one context for each device.
    std::uint64_t current_context() const override { return 1 + current_device().value_or(0); }
    void use_device(int ordinal) const override { call(api().set_device, ordinal); }

    std::optional<std::vector<std::size_t> > parameter_sizes(Function) const override {
        return std::nullopt;
    }

    // AMD has no opt-in, carve-out or clusters.
    void configure(Function, const Launch&) const override {}
    int resident_clusters(Function, const Launch&) const override { return 0; }

    int suggested_block(Function function, std::int64_t shared_bytes) const override {
        int grid = 0;
        int block = 0;
        call(api().potential_block, &grid, &block, native(function),
             static_cast<std::size_t>(shared_bytes), 0);
        return block;
    }

    void launch(Function function, const Launch& launch, Stream stream,
                void** parameters) const override {
#if HIP_VERSION >= 50500000
        if (launch.cooperative) {
            return launch_with(api().launch_cooperative, function, launch, stream, parameters);
        }
#endif
        launch_with(api().launch, function, launch, stream, parameters, nullptr);
    }
};

}  // namespace

const LoadedRuntime& hip_runtime() {
    // Never destroyed, because other threads may launch while the process exits.
    static const auto& loaded = *new LoadedRuntime(try_loading([] { return new HipRuntime; }));
    return loaded;
}

#endif

}  // namespace warpfit::gpu
