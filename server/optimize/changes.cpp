#include "optimize/changes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "live/live_job.hpp"

namespace warpfit {
namespace {

Change new_block(const ptx::Variant& variant, const Launch& original) {
    const std::string block = to_string(dimensions_of(variant.block));
    std::string words =
        fmt::format("blocks of {} in place of {}", block, to_string(original.block));
    if (variant.swap_xy) {
        words = "x and y swapped" + (block == to_string(original.block) ? "" : ", in " + words);
    }
    return {words,
            fmt::format(
                "if it uses only its global index, {}launch it with dim3({}) and a grid to match",
                variant.swap_xy ? "swap that index's x and y, and " : "",
                fmt::join(variant.block, ", "))};
}

Change fixed_values(const ptx::Variant& variant) {
    std::set<std::uint32_t> parameters;
    for (const auto& [slot, bits] : variant.fixed_scalars) {
        parameters.insert(slot.parameter + 1);
    }
    if (parameters.empty()) {
        return {"the launch's shape as constants", ""};
    }
    const std::string which = fmt::format("parameter{} {}", parameters.size() > 1 ? "s" : "",
                                          fmt::join(parameters, ", "));
    return {fmt::format("the values of {} as constants", which),
            fmt::format("pass {} as template arguments", which)};
}

}  // namespace

std::vector<Change> changes_of(const ptx::Variant& variant, const Launch& original) {
    using ptx::Rewrite;
    std::vector<Change> changes;
    if (variant.uses(Rewrite::reshape)) {
        changes.push_back(new_block(variant, original));
    }
    if (variant.uses(Rewrite::coarsen)) {
        changes.push_back({fmt::format("each thread does the work of {} along {}, {}",
                                       variant.coarsen, "xyz"[variant.coarsen_axis],
                                       variant.interleave ? "interleaved" : "in turn")});
    }
    if (variant.uses(Rewrite::persistent)) {
        changes.push_back({fmt::format("{} wave{} of blocks that take the original blocks in turn",
                                       variant.waves, variant.waves > 1 ? "s" : "")});
    }
    if (variant.uses(Rewrite::order)) {
        changes.push_back({fmt::format("blocks run down columns {} wide", variant.column_width)});
    }
    if (variant.uses(Rewrite::bounds)) {
        changes.push_back({fmt::format("registers for {} block{} on a multiprocessor",
                                       variant.min_blocks, variant.min_blocks > 1 ? "s" : ""),
                           fmt::format("declare it __launch_bounds__({}, {})", variant.max_threads,
                                       variant.min_blocks)});
    }
    if (variant.uses(Rewrite::constants)) {
        changes.push_back(fixed_values(variant));
    }
    if (variant.uses(Rewrite::read_only)) {
        changes.push_back({"loads through the read-only cache",
                           "declare the pointers that it only reads const __restrict__"});
    }
    if (variant.uses(Rewrite::promote)) {
        changes.push_back({"a value that a loop keeps storing stays in a register",
                           "accumulate in a local variable, and store it after the loop"});
    }
    return changes;
}

}  // namespace warpfit
