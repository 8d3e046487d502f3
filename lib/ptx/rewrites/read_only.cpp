// `read_only`: loads from allocations that the kernel never stores to become `ld.global.nc`. That
// tells ptxas that no store affects them, so it can start them before earlier stores.

#include <fmt/format.h>

#include <algorithm>

#include "ptx/analysis/instructions.hpp"
#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {
namespace {

PointerSet written_pointers(const Analysis& analysis) {
    PointerSet written;
    for_each_instruction(analysis.program.kernel.body, [&](const Instruction& instruction) {
        if (!writes_memory(instruction)) {
            return;
        }
        const Origin origin = analysis.origins.of_access(instruction);
        if (!origin.is_known()) {
            throw Refusal(
                fmt::format("it stores through a pointer that may reach anything, such as a "
                            "loaded one ({})",
                            located(instruction)));
        }
        written |= origin.pointers;
    });
    return written;
}

/// A load with a cache operator keeps the behaviour that its author chose.
bool is_plain_global_load(const Instruction& instruction) {
    return instruction.opcode == "ld" && instruction.has("global") &&
           std::ranges::all_of(instruction.modifiers, [](const std::string& word) {
               return word == "global" || word == "v2" || word == "v4" || type_bits(word) != 0;
           });
}

}  // namespace

ReadOnlyPlan plan_read_only(const Analysis& analysis) {
    refuse_for(analysis.sharing.memory);
    ReadOnlyPlan plan{.written = written_pointers(analysis)};
    const std::vector<Statement>& body = analysis.program.kernel.body;
    for (std::size_t position = 0; position < body.size(); ++position) {
        const auto* load = std::get_if<Instruction>(&body[position]);
        if (!load || !is_plain_global_load(*load)) {
            continue;
        }
        const Origin origin = analysis.origins.of_access(*load);
        if (origin.is_known() && origin.pointers.any() && (origin.pointers & plan.written).none()) {
            plan.loads.push_back(position);
            plan.read |= origin.pointers;
        }
    }
    if (plan.read.none()) {
        throw Refusal("it has no plain load from an allocation that it never stores to");
    }
    return plan;
}

void load_read_only(Program& program, const ReadOnlyPlan& plan) {
    for (const std::size_t position : plan.loads) {
        auto& modifiers = std::get<Instruction>(program.kernel.body[position]).modifiers;
        modifiers.insert(std::ranges::find(modifiers, "global") + 1, "nc");
    }
}

}  // namespace warpfit::ptx
