#include "run/bound_variant.hpp"

#include <algorithm>

#include "ptx_launch/launch_arguments.hpp"
#include "replay/replay.hpp"

namespace warpfit::inject {
namespace {

bool is_same(const wire::Shape& a, const wire::Shape& b) {
    return ptx::is_same(a.grid, b.grid) && ptx::is_same(a.block, b.block) &&
           a.shared_bytes == b.shared_bytes;
}

}  // namespace

bool was_tuned_for(const Substitute& substitute, const wire::Shape& shape) {
    return std::ranges::any_of(substitute.launches, [&](const LaunchRange& range) {
        return range.holds(shape.grid, shape.block, shape.shared_bytes);
    });
}

BoundVariant::BoundVariant(Process& process, const Substitute& substitute, CUfunction handle,
                           std::uint64_t context, int sm_count)
    : process_(process),
      substitute_(substitute),
      original_(function_of(handle)),
      context_(context),
      sm_count_(sm_count),
      parameters_(substitute.rule.parameter_count + 2) {}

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
    loaded_.allocation_of = Allocations::Finder(process_.allocations);
    replacement_.handle = process_.code.variant(substitute_, context_, settings_of(original_));
    loaded_.max_threads =
        attribute_of(replacement_.handle, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
}

const BoundVariant::Fit& BoundVariant::add_fit(const wire::Shape& shape) {
    if (replacement_.handle == nullptr) {
        load();
    }
    const ptx::LaunchRule& rule = substitute_.rule;
    const auto resident = [&](CUfunction function, const ptx::Extent& block) {
        return blocks_per_sm(function, static_cast<int>(ptx::volume(block)), shape.shared_bytes);
    };
    Fit fit{shape.block, shape.shared_bytes};
    const int of_original = ptx::is_valid_block(shape.block) ? resident(original_, shape.block) : 0;
    if (of_original == 0) {
        fit.misfit = ptx::describe(ptx::Mismatch::invalid_launch);
    } else {
        const int of_variant =
            resident(replacement_.handle,
                     rule.variant.uses(ptx::Rewrite::reshape) ? rule.variant.block : shape.block);
        fit.blocks_at_once = of_variant * sm_count_;
        fit.misfit = ptx::describe_misfit(rule, of_variant, of_original);
    }
    return fits_.emplace_back(fit);
}

std::string_view BoundVariant::plan_for(const wire::Shape& shape) {
    if (!process_.ignores_ranges && !was_tuned_for(substitute_, shape)) {
        return untuned_shape;
    }
    const auto known = std::ranges::find_if(fits_, [&](const Fit& each) {
        return ptx::is_same(each.block, shape.block) && each.shared_bytes == shape.shared_bytes;
    });
    const Fit& fit = known != fits_.end() ? *known : add_fit(shape);
    if (!fit.misfit.empty()) {
        return fit.misfit;
    }
    loaded_.blocks_at_once = fit.blocks_at_once;
    plan_ = plan_shape(substitute_.rule, loaded_, {shape.grid, shape.block});
    replacement_.shape = {plan_.grid, plan_.block, shape.shared_bytes};
    return plan_.mismatch == ptx::Mismatch::none ? "" : ptx::describe(plan_.mismatch);
}

void BoundVariant::adopt(const wire::Shape& shape) {
    try {
        shape_refusal_ = plan_for(shape);
        planned_shape_ = shape;
    } catch (const std::runtime_error& error) {
        give_up(std::string("the variant did not load: ") + error.what());
    }
}

std::string_view BoundVariant::refusal_of(const KernelLaunch& launch) {
    if (failure_.empty() && !(planned_shape_ && is_same(*planned_shape_, launch.shape))) {
        adopt(launch.shape);
    }
    if (!failure_.empty() || !shape_refusal_.empty()) {
        return failure_.empty() ? shape_refusal_ : failure_;
    }
    const ptx::OriginalLaunch original{.parameters = launch.parameters};
    if (const auto mismatch = check_arguments(substitute_.rule, loaded_, original);
        mismatch != ptx::Mismatch::none) {
        return ptx::describe(mismatch);
    }
    list_parameters(substitute_.rule, loaded_, original, plan_, parameters_.data());
    replacement_.parameters = const_cast<void**>(parameters_.data());
    return {};
}

}  // namespace warpfit::inject
