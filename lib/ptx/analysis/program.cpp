#include "ptx/analysis/program.hpp"

#include <fmt/format.h>

#include <set>

#include "ptx/analysis/instructions.hpp"

namespace warpfit::ptx {
namespace {

void declare_registers(const Program& program, Function& function) {
    std::set<std::string_view> used;
    for_each_instruction(function.body, [&](const Instruction& instruction) {
        used.insert(instruction.guard);
        for (const Operand& operand : instruction.operands) {
            for_each_name(operand, [&](const Operand& name) { used.insert(name.text); });
        }
    });
    std::vector<Statement> registers;
    for (const std::string_view name : used) {
        if (const Variable* found = program.declaration(name); found && found->space == "reg") {
            registers.emplace_back(*found);
        }
    }
    function.body.insert(function.body.begin(), registers.begin(), registers.end());
}

}  // namespace

const Variable* Program::declaration(std::string_view name) const {
    const auto found = declarations.find(std::string(name));
    return found == declarations.end() ? nullptr : &found->second;
}

int Program::register_bits(const Operand& operand) const {
    const Variable* found =
        operand.kind == Operand::Kind::name ? declaration(operand.text) : nullptr;
    const bool is_scalar = found && found->space == "reg" && found->qualifiers.size() == 1;
    return is_scalar ? found->element_bits() : 0;
}

std::string Program::new_name() { return fmt::format("$wf{}", names_made++); }

std::string Program::new_register(std::vector<std::string> qualifiers) {
    std::string name = fmt::format("%wf{}", names_made++);
    declarations[name] = {.space = "reg", .qualifiers = std::move(qualifiers), .name = name};
    return name;
}

Module to_module(Program program) {
    Module module;
    auto& items = module.items;
    items.insert(items.end(), program.header.begin(), program.header.end());
    items.insert(items.end(), program.shared.begin(), program.shared.end());
    items.insert(items.end(), program.system_calls.begin(), program.system_calls.end());
    declare_registers(program, program.kernel);
    items.emplace_back(std::move(program.kernel));
    return module;
}

Definitions sole_definitions(const Function& function) {
    Definitions definitions;
    for_each_instruction(function.body, [&](const Instruction& instruction) {
        for (const std::string_view name : written_names(instruction)) {
            const auto [entry, is_first] = definitions.emplace(name, &instruction);
            if (!is_first || !instruction.guard.empty()) {
                entry->second = nullptr;
            }
        }
    });
    std::erase_if(definitions, [](const auto& entry) { return entry.second == nullptr; });
    return definitions;
}

const Operand& copied_operand(const Operand& operand, const Definitions& definitions) {
    const Operand* source = &operand;
    // Compilers leave chains of two or three copies. The limit also ends a cycle.
    for (int copies = 0; copies < 8 && source->kind == Operand::Kind::name; ++copies) {
        const auto found = definitions.find(source->text);
        if (found == definitions.end() || found->second->opcode != "mov") {
            break;
        }
        const Operand& result = found->second->operands[0];
        const Operand& copied = found->second->operands[1];
        if (result.kind != Operand::Kind::name || !result.component.empty() ||
            !source->component.empty() || copied.offset != 0) {
            break;
        }
        source = &copied;
    }
    return *source;
}

}  // namespace warpfit::ptx
