#include "run/bound_variant.hpp"

#include <algorithm>

#include "ptx_launch/launch_arguments.hpp"
#include "replay/replay.hpp"

namespace warpfit::inject {
namespace {

/// Unlike `!=`, it neither calls memcmp nor jumps.
bool differ(const wire::Shape& one, const wire::Shape& other) {
    std::uint32_t bits = one.shared_bytes ^ other.shared_bytes;
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < 3; ++axis) {
        bits |= (one.grid[axis] ^ other.grid[axis]) | (one.block[axis] ^ other.block[axis]);
    }
    return bits != 0;
}

}  // namespace

BoundVariant::BoundVariant(Process& process, ParameterBuffer& buffer, const Substitute& substitute,
                           CUfunction handle, std::uint64_t context, int sm_count)
    : replacement_{.extra = buffer.extra.data()},
      buffer_(buffer),
      fixed_scalars_(substitute.rule.variant.fixed_scalars.begin(),
                     substitute.rule.variant.fixed_scalars.end()),
      has_guards_(!fixed_scalars_.empty() || !substitute.rule.pointers.empty()),
      original_(function_of(handle)),
      pointer_checks_(substitute.rule, process.allocations),
      substitute_(substitute),
      process_(process),
      context_(context),
      sm_count_(sm_count) {
    for (const LaunchRange& range : substitute.launches) {
        routes_.push_back({range});
    }
}

void BoundVariant::give_up(std::string reason) {
    failure_ = std::move(reason);
    shape_.reset();
}

void BoundVariant::load() {
    unsigned long long current = 0;
    call(driver().cuCtxGetId, nullptr, &current);
    if (current != context_) {
        throw std::runtime_error("the thread changed its context unseen");
    }
    if (attribute_of(original_, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) > 1 ||
        attribute_of(original_, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT) > 1 ||
        attribute_of(original_, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH) > 1) {
        throw std::runtime_error("the kernel has been given clusters");
    }
    for (const wire::Allocation& variable :
         variables_of(module_of(original_), substitute_.rule.variables)) {
        loaded_.variables.push_back(variable.address);
        process_.allocations.add(variable);
    }
    loaded_.allocation_of = [&all = process_.allocations](std::uint64_t address) {
        return all.holding(address).address;
    };
    replacement_.handle = process_.code.variant(substitute_, context_, settings_of(original_));
    packing_ = {layout_of(replacement_.handle), substitute_.rule.parameter_count,
                loaded_.variables};
    loaded_.max_threads =
        attribute_of(replacement_.handle, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
}

std::string_view BoundVariant::plan(Route& route) {
    if (replacement_.handle == nullptr) {
        load();
    }
    const ptx::LaunchRule& rule = substitute_.rule;
    const LaunchRange& range = route.range;
    const auto resident = [&](CUfunction function, const ptx::Extent& block) {
        return blocks_per_sm(function, static_cast<int>(ptx::volume(block)), range.shared_bytes);
    };
    const int of_original = ptx::is_valid_block(range.block) ? resident(original_, range.block) : 0;
    if (of_original == 0) {
        return ptx::describe(ptx::Mismatch::invalid_launch);
    }
    route.block = rule.variant.uses(ptx::Rewrite::reshape) ? rule.variant.block : range.block;
    const int of_variant = resident(replacement_.handle, route.block);
    if (const auto misfit = ptx::describe_misfit(rule, of_variant, of_original); !misfit.empty()) {
        return misfit;
    }
    loaded_.blocks_at_once = of_variant * sm_count_;
    for (const ptx::Extent& grid : {range.smallest_grid, range.largest_grid}) {
        if (const ptx::Mismatch mismatch = plan_shape(rule, loaded_, {grid, range.block}).mismatch;
            mismatch != ptx::Mismatch::none) {
            return ptx::describe(mismatch);
        }
    }
    route.grids = {rule.variant, range.block, loaded_.blocks_at_once};
    return {};
}

void BoundVariant::check(Route& route) {
    try {
        route.refusal = plan(route);
    } catch (const std::runtime_error& error) {
        give_up(std::string("the variant did not load: ") + error.what());
    }
}

BoundVariant::Route& BoundVariant::replace_routes(const wire::Shape& shape) {
    routes_ = {{{shape.block, shape.shared_bytes, shape.grid, shape.grid}}};
    return routes_.front();
}

std::string_view BoundVariant::take_shape(const wire::Shape& shape) {
    const auto known = std::ranges::find_if(routes_, [&](const Route& route) {
        return route.range.holds(shape.grid, shape.block, shape.shared_bytes);
    });
    if (known == routes_.end() && !process_.ignores_ranges) {
        return "the grid, block or shared memory is none for which the variant was tuned";
    }
    Route& route = known != routes_.end() ? *known : replace_routes(shape);
    if (failure_.empty() && !route.refusal) {
        check(route);
    }
    if (!failure_.empty()) {
        return failure_;
    }
    if (!route.refusal->empty()) {
        return *route.refusal;
    }
    shape_ = shape;
    geometry_ = route.grids.geometry_at(shape.grid);
    replacement_.shape = {route.grids.grid_for(geometry_), route.block, shape.shared_bytes};
    return {};
}

std::string_view BoundVariant::refusal_of(const KernelLaunch& launch) {
    if (!shape_ || differ(*shape_, launch.shape)) [[unlikely]] {
        if (const std::string_view refusal = take_shape(launch.shape); !refusal.empty()) {
            return refusal;
        }
    }
    if (has_guards_ || launch.parameters == nullptr) {
        ptx::Mismatch mismatch = check_scalars(substitute_.rule, fixed_scalars_, launch.parameters);
        if (mismatch == ptx::Mismatch::none) {
            mismatch = pointer_checks_.check(loaded_, launch.parameters);
        }
        if (mismatch != ptx::Mismatch::none) [[unlikely]] {
            return ptx::describe(mismatch);
        }
    }
    packing_.fill(buffer_, launch.parameters, geometry_);
    return {};
}

}  // namespace warpfit::inject
