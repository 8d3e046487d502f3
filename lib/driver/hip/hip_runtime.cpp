#include <fmt/format.h>

#include <type_traits>

#include "driver/hip/amdgpu.hpp"
#include "driver/hip/declarations.hpp"
#include "driver/hip/rocm.hpp"
#include "driver/mirrored_runtime.hpp"
#include "driver/runtime.hpp"

namespace warpfit::gpu {
namespace {

struct HipApi {
    using Module = hip::Module;
    using Function = hip::Function;
    using Stream = hip::Stream;
    using Event = hip::Event;
    using Result = hip::Result;
    using DeviceProperties = hip::DeviceProperties;
    using CaptureStatus = int;
    using Pointer = void*;
    using FunctionAttribute = int;
    static constexpr auto success = hip::success;
    static constexpr auto registers = hip::registers_attribute;
    static constexpr auto static_shared = hip::static_shared_attribute;
    static constexpr auto local_bytes = hip::local_bytes_attribute;
    static constexpr auto max_threads = hip::max_threads_attribute;
    static constexpr bool counts_registers_as_we_do = false;  // It adds the AGPRs.

    // NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is declared here.
#define WARPFIT_DECLARE(member, name, type) Entry<std::add_pointer_t<type>> member{#name};
    WARPFIT_HIP_FUNCTIONS(WARPFIT_DECLARE)
    WARPFIT_HIP_LATER_FUNCTIONS(WARPFIT_DECLARE)

    std::string explain(Result result) const { return error_string.pointer(result); }
};

HipApi load_api() {
    const auto library = open_rocm_library("libamdhip64.so");
    if (!library) {
        throw Failure("AMD's HIP runtime (libamdhip64.so) is not installed");
    }
    HipApi api;
#define WARPFIT_BIND(member, name, type) library->bind(api.member.pointer, #name);
    WARPFIT_HIP_FUNCTIONS(WARPFIT_BIND)
#define WARPFIT_BIND_IF_THERE(member, name, type) \
    api.member.pointer = reinterpret_cast<decltype(api.member.pointer)>(library->find(#name));
    WARPFIT_HIP_LATER_FUNCTIONS(WARPFIT_BIND_IF_THERE)
    return api;
}

class HipRuntime final : public MirroredRuntime<HipApi> {
public:
    HipRuntime() : MirroredRuntime(load_api()) {
        if (int count = 0; api().device_count.pointer(&count) != hip::success || count == 0) {
            throw Failure("AMD's HIP runtime is installed, but it finds no AMD GPU");
        }
    }

    DeviceInfo describe(int ordinal) const override {
        hip::DeviceProperties device{};
        call(api().device_properties, &device, ordinal);
        int version = 0;
        call(api().runtime_version, &version);
        const std::string_view target = device.target;
        const auto dim = [](const int* axes) { return Dim3{axes[0], axes[1], axes[2]}; };
        return {
            .id = fmt::format("hip:{}", ordinal),
            .device_class = {.backend = Backend::hip,
                             .architecture = std::string(target.substr(0, target.find(':'))),
                             .model = device.name,
                             .sm_count = device.compute_units},
            .limits = {.warp_size = device.warp_size,
                       .max_threads_per_block = device.max_threads_per_block,
                       .max_block = dim(device.max_block),
                       .max_grid = dim(device.max_grid),
                       .max_axis_threads = hip_max_axis_threads,
                       .max_shared_bytes = static_cast<std::int64_t>(device.shared_bytes_per_block),
                       .cooperative = api().launch_cooperative.pointer != nullptr &&
                                      device.cooperative_launch != 0,
                       .memory_bytes = static_cast<std::int64_t>(device.memory_bytes),
                       .l2_bytes = device.l2_bytes},
            .hardware_id = amd_hardware_id(device.pci_domain, device.pci_bus, device.pci_device),
            .driver_version = fmt::format("HIP {}.{}.{}", version / 10000000,
                                          version / 100000 % 100, version % 100000),
            .watchdog = device.watchdog != 0};
    }

    std::optional<int> current_device() const override {
        int ordinal = 0;
        call(api().get_device, &ordinal);
        return ordinal;
    }

    // HIP has one context for each device.
    std::uint64_t current_context() const override { return 1 + current_device().value_or(0); }
    void use_device(int ordinal) const override { call(api().set_device, ordinal); }

    std::optional<std::vector<std::size_t>> parameter_sizes(Function) const override {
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
        if (launch.cooperative) {
            if (api().launch_cooperative.pointer == nullptr) {
                throw Failure("a cooperative launch needs ROCm 5.5 or later");
            }
            return launch_with(api().launch_cooperative, function, launch, stream, parameters);
        }
        launch_with(api().launch, function, launch, stream, parameters, nullptr);
    }
};

}  // namespace

const LoadedRuntime& hip_runtime() {
    // Never destroyed, because other threads may launch while the process exits.
    static const auto& loaded = *new LoadedRuntime(try_loading([] { return new HipRuntime; }));
    return loaded;
}

}  // namespace warpfit::gpu
