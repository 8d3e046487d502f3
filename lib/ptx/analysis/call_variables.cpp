#include "ptx/analysis/call_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "ptx/analysis/instructions.hpp"

namespace warpfit::ptx {
namespace {

struct CallVariable {
    enum Becomes { registers, local_memory, unchanged };

    struct Piece {
        int bits = 0;
        std::string held_in;
    };

    Becomes becomes = registers;
    std::map<std::int64_t, Piece> pieces;  ///< By their offsets.

    void needs(Becomes more) { becomes = std::max(becomes, more); }
};

using CallVariables = std::unordered_map<std::string, CallVariable>;

/// The variable that an `ld.param` or `st.param` names; null for any other instruction.
CallVariable* accessed_by(const Instruction& instruction, CallVariables& variables) {
    if ((instruction.opcode != "ld" && instruction.opcode != "st") ||
        space_of(instruction) != "param") {
        return nullptr;
    }
    const auto found = variables.find(address_of(instruction).text);
    return found == variables.end() ? nullptr : &found->second;
}

void note_pieces(const Program& program, const Instruction& access, CallVariable& variable) {
    const int bits = type_bits(type_of(access));
    std::int64_t offset = address_of(access).offset;
    if (bits < 16 || bits > 64 || offset < 0 || offset > INT32_MAX) {
        variable.needs(CallVariable::local_memory);
        return;
    }
    for (const Operand& value : values_of(access)) {
        const bool is_whole =
            value.kind == Operand::Kind::number || program.register_bits(value) == bits;
        if (!is_whole || variable.pieces.try_emplace(offset, bits).first->second.bits != bits) {
            variable.needs(CallVariable::local_memory);
        }
        offset += bits / 8;
    }
}

CallVariables survey_call_variables(const Program& program) {
    CallVariables variables;
    for (const Statement& statement : program.kernel.body) {
        if (const auto* variable = std::get_if<Variable>(&statement);
            variable && variable->space == "param") {
            variables.try_emplace(variable->name);
        }
    }
    for_each_instruction(program.kernel.body, [&](const Instruction& instruction) {
        if (CallVariable* variable = accessed_by(instruction, variables)) {
            note_pieces(program, instruction, *variable);
            return;
        }
        for (const Operand& operand : instruction.operands) {
            for_each_name(operand, [&](const Operand& name) {
                if (const auto found = variables.find(name.text); found != variables.end()) {
                    // The address of a function's parameter is one in local memory.
                    found->second.needs(instruction.opcode == "call" ? CallVariable::unchanged
                                                                     : CallVariable::local_memory);
                }
            });
        }
    });
    for (auto& [name, variable] : variables) {
        std::int64_t end = 0;
        for (const auto& [offset, piece] : variable.pieces) {
            if (offset < std::exchange(end, offset + piece.bits / 8)) {
                variable.needs(CallVariable::local_memory);
            }
        }
    }
    return variables;
}

void add_moves(Program& program, const Instruction& access, CallVariable& variable,
               std::vector<Statement>& body) {
    std::int64_t offset = address_of(access).offset;
    for (const Operand& value : values_of(access)) {
        auto& [bits, held_in] = variable.pieces[offset];
        held_in = held_in.empty() ? program.new_register({fmt::format("b{}", bits)}) : held_in;
        Instruction move = access;
        move.opcode = "mov";
        move.modifiers = {move_type(access, value)};
        move.operands = {value, {.text = held_in}};
        if (access.opcode == "st") {
            std::ranges::reverse(move.operands);
        }
        body.emplace_back(std::move(move));
        offset += bits / 8;
    }
}

}  // namespace

void lower_call_variables(Program& program) {
    CallVariables variables = survey_call_variables(program);
    std::vector<Statement> body;
    for (Statement& statement : program.kernel.body) {
        auto* declared = std::get_if<Variable>(&statement);
        auto* access = std::get_if<Instruction>(&statement);
        CallVariable* variable = declared && declared->space == "param" ? &variables[declared->name]
                                 : access ? accessed_by(*access, variables)
                                          : nullptr;
        const auto becomes = variable ? variable->becomes : CallVariable::unchanged;
        if (becomes == CallVariable::local_memory && declared) {
            declared->space = program.declarations[declared->name].space = "local";
        } else if (becomes == CallVariable::local_memory) {
            std::ranges::replace_if(
                access->modifiers, [](auto& word) { return word.starts_with("param"); }, "local");
        }
        if (becomes != CallVariable::registers) {
            body.push_back(std::move(statement));
        } else if (access) {
            add_moves(program, *access, *variable, body);
        }
    }
    program.kernel.body = std::move(body);
}

}  // namespace warpfit::ptx
