#include "ptx/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "ptx/analysis/extraction.hpp"
#include "ptx/printer.hpp"
#include "ptx/rewrites/interleave.hpp"
#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {

struct Kernel::Plans {
    Analysis analysis;
    LaunchRule rule;  ///< As far as it is the same for every variant.
    ReadOnlyPlan read_only;
    std::vector<Promotion> promotions;
};

namespace {

/// The effort that one kernel may take: that of some 300,000 statements of ordinary code.
constexpr std::size_t steps_for_kernel = 20'000'000;
/// What each statement adds to the effort that a whole module may take.
constexpr std::size_t steps_for_statement = 400;

/// What all GPUs and drivers accept. A kernel that already has more has been given more.
constexpr std::int64_t classic_parameter_bytes = 4096;
constexpr std::int64_t most_parameter_bytes = 32764;

void check_room_for_parameters(const Program& program) {
    std::int64_t own = 0;
    for (const Variable& parameter : program.kernel.parameters) {
        std::int64_t alignment = std::max(parameter.element_bits() / 8, 1);
        for (const std::string& qualifier : parameter.qualifiers) {
            if (qualifier == "ptr") {
                break;  // What follows describes what it points to.
            }
            if (qualifier.starts_with("align ")) {
                alignment = std::clamp<std::int64_t>(parse_integer(qualifier.substr(6)).value_or(1),
                                                     1, 4096);
            }
        }
        const auto bytes = parameter.bytes();
        if (parameter.space != "param" || !bytes || *bytes > most_parameter_bytes) {
            throw Refusal("it has a parameter whose size the analysis does not know");
        }
        own = (own + alignment - 1) / alignment * alignment + *bytes;
    }
    const auto extra =
        static_cast<std::int64_t>(sizeof(Geometry) + 8 * (program.variables.size() + 1));
    if (own + extra >
        (own > classic_parameter_bytes ? most_parameter_bytes : classic_parameter_bytes)) {
        throw Refusal(
            fmt::format("its parameters leave no room for the {} bytes of a variant's", extra));
    }
}

template <class Check>
std::string refusal_of(const Check& check) {
    try {
        check();
        return {};
    } catch (const Refusal& refusal) {
        return refusal.what();
    }
}

void judge_rewrites(Kernel& kernel, Kernel::Plans& plans, Effort& effort) {
    const Analysis& analysis = plans.analysis;
    const auto judge = [&](Rewrite rewrite, const auto& check) {
        kernel.refusals[static_cast<std::size_t>(rewrite)] = refusal_of(check);
    };
    judge(Rewrite::reshape, [&] { check_reshape(analysis); });
    judge(Rewrite::coarsen, [&] { check_coarsen(analysis); });
    judge(Rewrite::order, [&] { check_order(analysis); });
    judge(Rewrite::read_only, [&] { plans.read_only = plan_read_only(analysis); });
    judge(Rewrite::persistent, [&] { check_persistent(analysis, effort); });
    judge(Rewrite::promote, [&] { plans.promotions = plan_promotions(analysis, effort); });
    kernel.interleave_refusal = refusal_of([&] {
        refuse_for(kernel.refusal(Rewrite::coarsen));
        check_interleave(analysis);
    });
    kernel.scalars = scalar_slots(analysis);
}

Kernel analysed(const ModuleIndex& index, const Function& function, Effort& effort) {
    Kernel kernel{.symbol = function.name};
    const auto plans = std::make_shared<Kernel::Plans>();
    const std::string refusal = refusal_of([&] {
        plans->analysis = analyse_program(extract_program(index, function, effort), effort);
        const Program& program = plans->analysis.program;
        check_module_variables(plans->analysis);
        check_room_for_parameters(program);
        read_block_limits(program.kernel, plans->rule);
        plans->rule.parameter_count = static_cast<std::uint32_t>(function.parameters.size());
        plans->rule.variables = program.variables;
        plans->rule.blocks_may_wait = plans->analysis.sharing.blocks_may_wait;
    });
    if (refusal.empty()) {
        judge_rewrites(kernel, *plans, effort);
        kernel.plans = plans;
    } else {
        kernel.refusals.fill(refusal);
        kernel.interleave_refusal = refusal;
    }
    return kernel;
}

void check_allowed(const Kernel& kernel, const Variant& variant) {
    const auto refuse = [&](std::string_view what, std::string_view why) {
        throw InputError(fmt::format("{}: {} is refused: {}", kernel.symbol, what, why));
    };
    for (std::size_t i = 0; i < rewrite_names.size(); ++i) {
        if (variant.uses(static_cast<Rewrite>(i)) && !kernel.refusals[i].empty()) {
            refuse(rewrite_names[i], kernel.refusals[i]);
        }
    }
    if (!kernel.plans) {
        refuse("every variant", kernel.allows(Rewrite::bounds) ? "it was only surveyed"
                                                               : kernel.refusal(Rewrite::bounds));
    }
    if (variant.uses(Rewrite::coarsen) && variant.interleave &&
        !kernel.interleave_refusal.empty()) {
        refuse("interleave", kernel.interleave_refusal);
    }
    for (const auto& [slot, bits] : variant.fixed_scalars) {
        if (!std::ranges::binary_search(kernel.scalars, slot)) {
            refuse("constants",
                   fmt::format("it reads no scalar of {} bytes at byte {} of parameter {}",
                               slot.bytes, slot.offset, slot.parameter));
        }
    }
}

/// These go by positions in the original program, so they come first.
void rewrite_accesses(Program& program, const Kernel::Plans& plans, LaunchRule& rule) {
    Separation separation;
    if (rule.variant.read_only) {
        load_read_only(program, plans.read_only);
        separation.require(plans.read_only.read, plans.read_only.written);
    }
    if (rule.variant.promote) {
        promote(program, plans.analysis.flow, plans.promotions);
        for (const Promotion& promotion : plans.promotions) {
            separation.require(promotion.promoted, promotion.others);
        }
    }
    separation.write_to(rule, plans.analysis.origins);
}

}  // namespace

Kernel analyse_kernel(const Module& module, std::string_view symbol) {
    const ModuleIndex index(module);
    const auto found = index.functions.find(symbol);
    if (found == index.functions.end() || !found->second->is_kernel || !found->second->is_defined) {
        throw NotFound(fmt::format("the PTX defines no kernel {}", symbol));
    }
    Effort effort(steps_for_kernel);
    return analysed(index, *found->second, effort);
}

std::vector<Kernel> survey_kernels(const Module& module) {
    std::vector<const Function*> functions;
    std::size_t steps_left = steps_for_kernel;
    for (const auto& item : module.items) {
        if (const auto* function = std::get_if<Function>(&item); function && function->is_defined) {
            steps_left += steps_for_statement * (function->body.size() + 1);
            functions.push_back(function);
        }
    }
    const ModuleIndex index(module);
    std::vector<Kernel> kernels;
    for (const Function* function : functions) {
        if (function->is_kernel) {
            const std::size_t allowed = std::min(steps_left, steps_for_kernel);
            Effort effort(allowed);
            kernels.push_back(analysed(index, *function, effort));
            kernels.back().plans.reset();
            steps_left -= allowed - effort.left();
        }
    }
    return kernels;
}

RewrittenKernel make_variant(const Kernel& kernel, const Variant& variant) {
    check_variant(variant);
    check_allowed(kernel, variant);
    const Kernel::Plans& plans = *kernel.plans;
    Program program = plans.analysis.program;
    LaunchRule rule = plans.rule;
    rule.variant = variant;
    rewrite_accesses(program, plans, rule);
    if (variant.uses(Rewrite::constants)) {
        fix_constants(program, variant);
    }
    const GeometryParameter geometry(program, variant);
    reach_module_variables(program);
    if (variant.uses(Rewrite::reshape)) {
        reshape(program, variant, geometry);
    }
    if (variant.uses(Rewrite::coarsen)) {
        coarsen(program, variant, geometry);
    }
    if (variant.uses(Rewrite::order)) {
        order_blocks(program, variant);
    }
    if (variant.uses(Rewrite::persistent)) {
        make_persistent(program, plans.analysis.sharing, geometry);
    }
    set_bounds(program, variant);
    return {to_text(to_module(std::move(program))), std::move(rule)};
}

}  // namespace warpfit::ptx
