#pragma once

#include "plans/plan_cache.hpp"

namespace warpfit {

/// A function from a kernel and a device's key to their plans, as reports take one. The cache and
/// the store must outlive it.
inline auto plan_source(PlanCache& cache, Store& store) {
    return [&](const std::string& kernel, const std::string& device_key) {
        const auto plans = cache.plans(store, kernel, device_key);
        return std::shared_ptr<const Selector>(plans, &plans->selector);
    };
}

}  // namespace warpfit
