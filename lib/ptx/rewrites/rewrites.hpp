#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ptx/analysis/analysis.hpp"
#include "ptx/rewrites/code.hpp"

/// Each rewrite has a file of its own, with a check that throws Refusal and a function that edits
/// a copy of the analysed program. They are declared in the order in which they are applied.
///
/// A rewrite that changes the launch wraps the kernel's body in code that works out, from the new
/// ids, the ids that the body expects. So the next one can treat the result as an original.
namespace warpfit::ptx {

struct ReadOnlyPlan {
    std::vector<std::size_t> loads;  ///< The positions of those to change.
    PointerSet read;
    PointerSet written;
};
ReadOnlyPlan plan_read_only(const Analysis& analysis);
/// Moves no statement, so positions stay valid.
void load_read_only(Program& program, const ReadOnlyPlan& plan);

/// A place in global memory that stays in a register while a loop runs.
struct Promotion {
    std::size_t loop = 0;
    std::vector<std::size_t> accesses;  ///< The positions of its loads and stores in the loop.
    std::size_t store = 0;              ///< One of those.
    PointerSet promoted;
    PointerSet others;  ///< All else that the loop reads or writes.
};
std::vector<Promotion> plan_promotions(const Analysis& analysis, Effort& effort);
void promote(Program& program, const ControlFlow& flow, const std::vector<Promotion>& promotions);

/// The slots that the kernel reads and that are not known to be pointers.
std::vector<Slot> scalar_slots(const Analysis& analysis);
void fix_constants(Program& program, const Variant& variant);

/// Not a rewrite that can be chosen: every variant needs it.
void check_module_variables(const Analysis& analysis);
void reach_module_variables(Program& program);

void check_reshape(const Analysis& analysis);
void reshape(Program& program, const Variant& variant, const GeometryParameter& geometry);

void check_coarsen(const Analysis& analysis);
void coarsen(Program& program, const Variant& variant, const GeometryParameter& geometry);

void check_order(const Analysis& analysis);
void order_blocks(Program& program, const Variant& variant);

void check_persistent(const Analysis& analysis, Effort& effort);
void make_persistent(Program& program, const Sharing& sharing, const GeometryParameter& geometry);

void set_bounds(Program& program, const Variant& variant);
/// Copies the original kernel's limits on its block to the rule.
void read_block_limits(const Function& kernel, LaunchRule& rule);

/// Throws Refusal with the cause, unless it is empty.
inline void refuse_for(const std::string& cause) {
    if (!cause.empty()) {
        throw Refusal(cause);
    }
}

}  // namespace warpfit::ptx
