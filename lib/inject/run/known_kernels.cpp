#include "run/known_kernels.hpp"

#include <ranges>
#include <span>

#include "driver/runtime.hpp"

namespace warpfit::inject {
namespace {

constexpr std::string_view no_variant = "it has no variant";
constexpr std::string_view untuned_shape =
    "the grid, block or shared memory is none for which the variant was tuned";

std::string symbol_of(CUfunction handle) {
    const char* name = "(unknown)";
    if (auto* const kernel = as_kernel(handle)) {
        try_call(driver().cuKernelGetName, &name, kernel);
    } else {
        try_call(driver().cuFuncGetName, &name, handle);
    }
    return name;
}

DeviceClass current_device_class() {
    CUdevice device = 0;
    call(driver().cuCtxGetDevice, &device);
    const auto get = [&](CUdevice_attribute which) {
        int value = 0;
        call(driver().cuDeviceGetAttribute, &value, which, device);
        return value;
    };
    std::array<char, 256> name{};
    call(driver().cuDeviceGetName, name.data(), name.size() - 1, device);
    return gpu::nvidia_device_class(name.data(), get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                    get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                                    get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
}

RecentKernels::Key key_of(const KernelLaunch& launch, std::uint64_t context) {
    return {launch.handle, context, magnitude_of(grid_of(*launch.config))};
}

}  // namespace

Route* KnownKernels::InContext::first_route_for(int magnitude) {
    for (BoundVariant& variant : variants) {
        const LaunchRange& range = variant.route().range;
        if (magnitude_of(range.smallest_grid) <= magnitude &&
            magnitude <= magnitude_of(range.largest_grid)) {
            return &variant.route();
        }
    }
    return nullptr;
}

KnownKernels::KnownKernels(Process& process)
    : process_(process), recent_(driver().cuCtxGetId.pointer, process.sees_all_calls) {}

KnownKernels::Kernel& KnownKernels::look_up(CUfunction handle) {
    if (const std::uint64_t changes = process_.shared.code_changes;
        changes != recent_.code_changes()) {
        recent_.clear(changes);
        recent_.forget_context();  // Another thread may have ended it.
        kernels_.clear();
        arena_.release();
    }
    if (const auto known = kernels_.find(handle); known != kernels_.end()) {
        return known->second;
    }
    Kernel kernel{.symbol = symbol_of(handle)};
    kernel.has_substitutes = process_.substitutes.contains(kernel.symbol);
    return kernels_.emplace(handle, std::move(kernel)).first->second;
}

void KnownKernels::add_variants(InContext& bound, const Substitute& substitute,
                                std::uint64_t context, int sm_count) {
    const LaunchRange to_be_moved;
    for (const LaunchRange& range :
         process_.ignores_ranges ? std::span(&to_be_moved, 1) : std::span(substitute.launches)) {
        Route* const last = bound.variants.empty() ? nullptr : &bound.variants.back().route();
        BoundVariant& added = bound.variants.emplace_back(process_, substitute, range,
                                                          bound.original, context, sm_count);
        if (last != nullptr) {
            last->next = &added.route();
        }
    }
}

KnownKernels::InContext& KnownKernels::bind(CUfunction handle, Kernel& kernel,
                                            std::uint64_t context) {
    const auto [place, is_new] = kernel.contexts.try_emplace(context, &arena_);
    InContext& bound = place->second;
    if (!is_new) {
        return bound;
    }
    bound.original = handle;
    bound.why_none = "it was tuned only on other kinds of GPU";
    try {
        const DeviceClass device = current_device_class();
        const std::shared_ptr<LoadedModule> module = process_.code.origin_of(handle, kernel.symbol);
        const auto [first, last] = process_.substitutes.equal_range(kernel.symbol);
        for (const auto& [name, substitute] : std::ranges::subrange(first, last)) {
            if (substitute.device_key != device.key()) {
                continue;
            }
            if (module && module->has_original_of(substitute)) {
                bound.original = function_of(handle);
                bound.why_none = untuned_shape;
                add_variants(bound, substitute, context, device.sm_count);
            } else if (bound.variants.empty()) {
                bound.why_none = module ? "its code has changed since it was tuned"
                                        : "warpfit did not see its code being loaded";
            }
        }
    } catch (const std::runtime_error& error) {
        bound.why_none = error.what();
    }
    return bound;
}

Choice KnownKernels::choose(const KernelLaunch& launch, std::string_view obstacle) {
    Kernel& kernel = look_up(launch.handle);
    Choice choice{kernel.symbol, nullptr, no_variant, !kernel.has_substitutes};
    const std::optional<std::uint64_t> context =
        obstacle.empty() ? recent_.current_context() : std::nullopt;
    if (!kernel.has_substitutes) {
        if (context) {
            recent_.add({key_of(launch, *context), launch.handle});
        }
        return choice;
    }
    if (!context) {
        choice.reason = obstacle.empty() ? "the thread has no context" : obstacle;
        return choice;
    }
    InContext& bound = bind(launch.handle, kernel, *context);
    const RecentKernels::Key key = key_of(launch, *context);
    recent_.add({key, bound.original, bound.first_route_for(key.magnitude)});
    choice.reason = bound.why_none;
    for (BoundVariant& variant : bound.variants) {
        if (process_.ignores_ranges) {
            variant.move_range_to(shape_of(*launch.config));
        }
        if (!variant.route().covers(*launch.config)) {
            continue;
        }
        if (choice.reason = variant.refusal_of(launch); choice.reason.empty()) {
            choice.variant = &variant;
            choice.replacement = variant.route().replace(launch, recent_.buffer());
            break;
        }
    }
    return choice;
}

}  // namespace warpfit::inject
