#include "ptx/analysis/sharing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ptx/analysis/instructions.hpp"

namespace warpfit::ptx {
namespace {

/// Names each kind of cause once, with its first instruction.
void note_cause(std::string& causes, std::string_view what, const Instruction& instruction) {
    if (causes.find(what) == std::string::npos) {
        causes +=
            fmt::format("{} {} ({})", causes.empty() ? "it" : ", and", what, located(instruction));
    }
}

void note_effect(Sharing& sharing, const Instruction& instruction) {
    const Effect effect = effect_of(instruction);
    if (effect == Effect::barrier) {
        note_cause(sharing.threads, "uses a barrier", instruction);
    } else if (effect == Effect::warp_wide) {
        note_cause(sharing.threads, "uses a warp-wide instruction", instruction);
    } else if (effect == Effect::asynchronous || space_of(instruction) == "shared") {
        note_cause(sharing.threads, "uses shared memory", instruction);
    } else if (effect == Effect::atomic && instruction.has("cta")) {
        note_cause(sharing.threads, "uses an atomic that holds only within its block", instruction);
    }
    const bool is_access = effect == Effect::load || effect == Effect::store;
    if (orders_memory(instruction) ||
        (is_access && is_strong(instruction) && may_be_global(instruction))) {
        const std::string_view what =
            effect == Effect::fence ? "uses a fence" : "uses a volatile or synchronising access";
        note_cause(sharing.threads, what, instruction);
        note_cause(sharing.memory, what, instruction);
    }
    const auto is_of_cluster = [](const std::string& word) { return word.ends_with("cluster"); };
    if (std::ranges::any_of(instruction.modifiers, is_of_cluster)) {
        note_cause(sharing.blocks, "uses clusters", instruction);
    }
    if (effect == Effect::call && callee_of(instruction) == "vprintf") {
        note_cause(sharing.blocks, "calls printf, whose lines would change places", instruction);
    }
}

void note_name(Sharing& sharing, const Program& program, const Operand& name,
               const Instruction& instruction) {
    if (const Variable* variable = program.declaration(name.text)) {
        if (variable->space == "shared") {
            note_cause(sharing.threads, "uses shared memory", instruction);
        }
    } else if (special_register(name) == SpecialRegister::in_block) {
        note_cause(sharing.threads, "reads " + name.text, instruction);
    } else if (special_register(name) == SpecialRegister::in_device) {
        note_cause(sharing.blocks, "reads " + name.text, instruction);
    }
}

}  // namespace

Sharing find_sharing(const Program& program, const Instruction* polling) {
    Sharing sharing{.blocks_may_wait = polling != nullptr};
    for (const Directive& directive : program.kernel.directives) {
        if (directive.name.find("cluster") != std::string::npos) {
            sharing.blocks = fmt::format("it uses clusters (.{})", directive.name);
        }
    }
    if (polling) {
        const std::string_view what = "has a loop that may poll memory that another block writes";
        note_cause(sharing.blocks, what, *polling);
        note_cause(sharing.memory, what, *polling);
    }
    for_each_instruction(program.kernel.body,
                         [&](const Instruction& each) { note_effect(sharing, each); });
    for_each_instruction(program.kernel.body, [&](const Instruction& instruction) {
        for (const Operand& operand : instruction.operands) {
            for_each_name(operand, [&](const Operand& name) {
                note_name(sharing, program, name, instruction);
            });
        }
    });
    return sharing;
}

}  // namespace warpfit::ptx
