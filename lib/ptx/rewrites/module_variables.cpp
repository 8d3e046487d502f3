// A variant is loaded as a module of its own. Copies of the `__device__` and `__constant__`
// variables there would never see the program's `cudaMemcpyToSymbol`, so the variant has none, and
// takes the addresses of the originals as a parameter. A module cannot address another's constant
// bank, but the bank lies in global memory, and is read from there through the read-only cache.

#include <fmt/format.h>

#include <algorithm>

#include "ptx/analysis/instructions.hpp"
#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {
namespace {

bool is_in_space(const Program& program, std::string_view name, std::string_view space) {
    const Variable* variable = program.declaration(name);
    return variable && variable->space == space;
}

bool is_module_variable(const Program& program, std::string_view name) {
    return is_in_space(program, name, "global") || is_in_space(program, name, "const");
}

/// Whether a 64-bit register can take the place of each variable that it names.
bool can_take_addresses(const Program& program, const Instruction& instruction) {
    const bool is_wide = type_bits(type_of(instruction)) == 64;
    const bool adds_offset = instruction.opcode == "mov" || instruction.opcode == "cvta";
    for (const Operand& operand : instruction.operands) {
        bool names_one = false;
        for_each_name(operand, [&](const Operand& name) {
            names_one |= is_module_variable(program, name.text);
        });
        const bool is_copied = operand.kind == Operand::Kind::name && is_wide && adds_offset;
        const bool is_address = operand.kind == Operand::Kind::address && operand.items.size() == 1;
        if (names_one && !is_copied && !is_address) {
            return false;
        }
    }
    return true;
}

/// An address in the constant bank that comes from elsewhere is no address in global memory.
bool stays_right_in_global(const Analysis& analysis, const Instruction& instruction,
                           const PointerSet& constants) {
    if (instruction.opcode == "isspacep") {
        return constants.none() || (!instruction.has("const") && !instruction.has("global"));
    }
    if (!instruction.has("const")) {
        return true;
    }
    const bool is_load = instruction.opcode == "ld";
    if (!is_load && (instruction.opcode != "cvta" || type_of(instruction) != "u64")) {
        return false;
    }
    const Origin origin =
        analysis.origins.of(is_load ? address_of(instruction) : instruction.operands[1]);
    return origin.is_known() && (origin.pointers & constants).any();
}

void move_to_global(Instruction& instruction) {
    auto& modifiers = instruction.modifiers;
    if (const auto space = std::ranges::find(modifiers, "const"); space != modifiers.end()) {
        *space = "global";
        if (instruction.opcode == "ld" && !instruction.has("weak")) {
            modifiers.insert(space + 1, "nc");
        }
    }
}

/// A variable's name may carry an offset where a register's may not.
void add_offset_apart(Program& program, Instruction& instruction, Code& code) {
    for (Operand& operand : instruction.operands) {
        if (operand.kind == Operand::Kind::name && operand.offset != 0 &&
            is_in_space(program, operand.text, "reg")) {
            const std::string sum = program.new_register({"b64"});
            code.add(fmt::format("add.s64 {}, {}, {};", sum, operand.text, operand.offset));
            operand = {.text = sum};
        }
    }
}

}  // namespace

void check_module_variables(const Analysis& analysis) {
    const Program& program = analysis.program;
    PointerSet constants;
    for (const std::string& name : program.variables) {
        if (is_in_space(program, name, "const")) {
            constants |= analysis.origins.of({.text = name}).pointers;
        }
    }
    for_each_instruction(program.kernel.body, [&](const Instruction& instruction) {
        if (!can_take_addresses(program, instruction) ||
            !stays_right_in_global(analysis, instruction, constants)) {
            throw Refusal(
                fmt::format("it uses a __device__ or __constant__ address in a way that a "
                            "variant cannot ({})",
                            located(instruction)));
        }
    });
}

void reach_module_variables(Program& program) {
    if (program.variables.empty()) {
        return;
    }
    const std::string parameter = program.new_name();
    program.kernel.parameters.push_back(
        {.space = "param",
         .qualifiers = {"align 8", "b8"},
         .name = parameter,
         .dimensions = {std::to_string(sizeof(std::uint64_t) * program.variables.size())}});
    Code code(program);
    Substitutes addresses;
    for (const std::string& variable : program.variables) {
        const std::size_t offset = sizeof(std::uint64_t) * addresses.size();
        addresses[variable] = program.new_register({"b64"});
        code.add(fmt::format("ld.param.u64 {0}, [{1}+{2}]; cvta.to.global.u64 {0}, {0};",
                             addresses[variable], parameter, offset));
    }
    for (Statement& statement : program.kernel.body) {
        if (auto* instruction = std::get_if<Instruction>(&statement)) {
            substitute(*instruction, addresses);
            move_to_global(*instruction);
            add_offset_apart(program, *instruction, code);
        }
        code.add(std::move(statement));
    }
    program.kernel.body = code.take();
}

}  // namespace warpfit::ptx
