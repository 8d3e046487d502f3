#include "run/bound_variant.hpp"

#include "ptx_launch/launch_arguments.hpp"
#include "replay/replay.hpp"

namespace warpfit::inject {

BoundVariant::BoundVariant(Process& process, const Substitute& substitute, const LaunchRange& range,
                           CUfunction original, std::uint64_t context, int sm_count)
    : route_(range, substitute.rule, process.allocations),
      substitute_(substitute),
      original_(original),
      process_(process),
      context_(context),
      sm_count_(sm_count) {}

void BoundVariant::give_up(std::string reason) {
    has_given_up_ = true;
    route_.state = Route::State::closed;
    refusal_ = std::move(reason);
}

void BoundVariant::load() {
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
    route_.function = process_.code.variant(substitute_, context_, settings_of(original_));
    route_.packing = {layout_of(route_.function), substitute_.rule.parameter_count,
                      loaded_.variables};
    loaded_.max_threads = attribute_of(route_.function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
}

std::string_view BoundVariant::plan() {
    if (route_.function == nullptr) {
        load();
    }
    const ptx::LaunchRule& rule = substitute_.rule;
    const LaunchRange& range = route_.range;
    const auto resident = [&](CUfunction function, const ptx::Extent& threads) {
        return blocks_per_sm(function, static_cast<int>(ptx::volume(threads)), range.shared_bytes);
    };
    const int of_original = ptx::is_valid_block(range.block) ? resident(original_, range.block) : 0;
    if (of_original == 0) {
        return ptx::describe(ptx::Mismatch::invalid_launch);
    }
    const ptx::Extent block =
        rule.variant.uses(ptx::Rewrite::reshape) ? rule.variant.block : range.block;
    const int of_variant = resident(route_.function, block);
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
    route_.config = {0, 0, 0, block[0], block[1], block[2], range.shared_bytes};
    route_.grids = {rule.variant, range.block, loaded_.blocks_at_once};
    route_.geometry = {.block = range.block};
    route_.set_grid(range.smallest_grid);
    route_.has_several_grids = range.smallest_grid != range.largest_grid;
    return {};
}

void BoundVariant::check_range() {
    try {
        refusal_ = plan();
        route_.state = refusal_.empty() ? Route::State::open : Route::State::closed;
    } catch (const std::runtime_error& error) {
        give_up(std::string("the variant did not load: ") + error.what());
    }
}

void BoundVariant::move_range_to(const wire::Shape& shape) {
    const LaunchRange range{shape.block, shape.shared_bytes, shape.grid, shape.grid};
    if (std::exchange(route_.range, range) != range && !has_given_up_) {
        route_.state = Route::State::unchecked;
    }
}

std::string_view BoundVariant::refusal_of(const KernelLaunch& launch) {
    if (route_.state == Route::State::unchecked) {
        check_range();
    }
    if (route_.state == Route::State::closed) {
        return refusal_;
    }
    ptx::Mismatch mismatch = check_scalars(route_.rule, route_.fixed_scalars, launch.parameters);
    if (mismatch == ptx::Mismatch::none) {
        mismatch = route_.pointer_checks.check(loaded_, launch.parameters);
    }
    return mismatch == ptx::Mismatch::none ? "" : ptx::describe(mismatch);
}

}  // namespace warpfit::inject
