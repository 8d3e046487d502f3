#include "run/known_kernels.hpp"

#include <algorithm>
#include <ranges>

#include "driver/runtime.hpp"

namespace warpfit::inject {
namespace {

constexpr std::string_view no_variant = "it has no variant";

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

}  // namespace

void KnownKernels::clear_recent() {
    recent_.fill({});
    recent_count_ = 0;
}

KnownKernels::Kernel& KnownKernels::look_up(CUfunction handle) {
    if (const std::uint64_t changes = process_.code_changes; changes != code_changes_) {
        code_changes_ = changes;
        clear_recent();
        kernels_.clear();
    }
    if (const auto known = kernels_.find(handle); known != kernels_.end()) {
        return known->second;
    }
    Kernel kernel{.symbol = symbol_of(handle)};
    kernel.has_substitutes = process_.substitutes.contains(kernel.symbol);
    return kernels_.emplace(handle, std::move(kernel)).first->second;
}

KnownKernels::InContext& KnownKernels::bind(CUfunction handle, Kernel& kernel,
                                            std::uint64_t context) {
    const std::string& symbol = kernel.symbol;
    InContext bound{.context = context, .why_none = "it was tuned only on other kinds of GPU"};
    try {
        const DeviceClass device = current_device_class();
        const std::shared_ptr<LoadedModule> module = process_.code.origin_of(handle, symbol);
        const auto [first, last] = process_.substitutes.equal_range(symbol);
        for (const auto& [name, substitute] : std::ranges::subrange(first, last)) {
            if (substitute.device_key != device.key()) {
                continue;
            }
            bound.why_none = module ? "its code has changed since it was tuned"
                                    : "warpfit did not see its code being loaded";
            if (module && module->has_original_of(substitute)) {
                bound.variants.emplace_back(process_, buffer_, substitute, handle, context,
                                            device.sm_count);
            }
        }
    } catch (const std::runtime_error& error) {
        bound.why_none = error.what();
    }
    return kernel.contexts.emplace_back(std::move(bound));
}

const KnownKernels::Recent& KnownKernels::add_recent(CUfunction handle, std::uint64_t context) {
    Kernel& kernel = look_up(handle);
    Recent added{handle, context, {}, &kernel, no_variant};
    if (kernel.has_substitutes) {
        const auto known = std::ranges::find(kernel.contexts, context, &InContext::context);
        InContext& bound = known != kernel.contexts.end() ? *known : bind(handle, kernel, context);
        added.variants = bound.variants;
        added.why_none = bound.why_none;
    }
    if (recent_count_ == recent_.size() / 2) {
        clear_recent();
    }
    ++recent_count_;
    return place_of(handle, context) = added;
}

KnownKernels::Recent& KnownKernels::place_of(CUfunction handle, std::uint64_t context) {
    const std::uint64_t key = reinterpret_cast<std::uintptr_t>(handle) + context;
    for (std::uint64_t place = key * 0x9e3779b97f4a7c15 >> (64 - place_bits);; ++place) {
        Recent& recent = recent_[place % recent_.size()];
        if (recent.handle != handle || recent.context != context) [[unlikely]] {
            if (recent.kernel != nullptr) {
                continue;
            }
        }
        return recent;
    }
}

bool KnownKernels::is_usable(const Recent& recent) const {
    if (recent.kernel == nullptr || process_.code_changes != code_changes_) [[unlikely]] {
        return false;
    }
    return true;
}

const KnownKernels::Recent* KnownKernels::in_current_context(CUfunction handle) {
    // Unlike a context's handle, its id is never used again.
    unsigned long long context = 0;
    if (context_id_(nullptr, &context) != CUDA_SUCCESS) [[unlikely]] {
        return nullptr;
    }
    context_ = process_.sees_all_calls ? context : unknown_context;
    const Recent& recent = place_of(handle, context);
    return is_usable(recent) ? &recent : &add_recent(handle, context);
}

Choice KnownKernels::choose(const KernelLaunch& launch, std::string_view obstacle) {
    const auto kept = [&](std::string_view reason) -> Choice {
        const Kernel& kernel = look_up(launch.handle);
        return {kernel.symbol, nullptr, kernel.has_substitutes ? reason : no_variant,
                !kernel.has_substitutes};
    };
    if (!obstacle.empty()) [[unlikely]] {
        return kept(obstacle);
    }
    const Recent* recent = &place_of(launch.handle, context_);
    if (!is_usable(*recent)) [[unlikely]] {
        if (recent = in_current_context(launch.handle); recent == nullptr) {
            return kept("the thread has no context");
        }
    }
    const Kernel& kernel = *recent->kernel;
    if (recent->variants.empty()) [[unlikely]] {
        return {kernel.symbol, nullptr, recent->why_none, !kernel.has_substitutes};
    }
    Choice refusal{.symbol = kernel.symbol};
    for (BoundVariant& variant : recent->variants) {
        if (refusal.reason = variant.refusal_of(launch); refusal.reason.empty()) [[likely]] {
            return {kernel.symbol, &variant};
        }
        refusal.original = variant.original();
    }
    return refusal;
}

}  // namespace warpfit::inject
