#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/analysis/refusal.hpp"
#include "ptx/module.hpp"

namespace warpfit::ptx {

/// One kernel in a form that is easy to analyse and edit:
/// - the functions that it calls are inlined, so that only system calls remain;
/// - every register, label, parameter and variable has a name of its own, and no scopes remain;
/// - registers are declared by `declarations` alone, and not in the body;
/// - every instruction and special register is known;
/// - the body ends in `ret`, and has no `exit`.
struct Program {
    std::vector<Directive> header;
    std::vector<Variable> shared;        ///< The module's shared variables that are used.
    std::vector<std::string> variables;  ///< The module's global and constant ones that are used.
    std::vector<Function> system_calls;  ///< What the driver defines, such as `vprintf`.
    Function kernel;
    std::unordered_map<std::string, Variable> declarations;
    std::size_t names_made = 0;

    /// Null for a label, a function or a special register.
    const Variable* declaration(std::string_view name) const;
    /// The width of a register; 0 for a predicate, a vector, and what is no register.
    int register_bits(const Operand& operand) const;

    /// A name for a label or parameter that nothing else has.
    std::string new_name();
    std::string new_register(std::vector<std::string> qualifiers);
};

/// A module that holds the program alone. Its `variables` must have been replaced by addresses.
Module to_module(Program program);

/// For each register that exactly one instruction of the function assigns, without a guard, that
/// instruction. The register has no other value wherever it has one.
using Definitions = std::unordered_map<std::string_view, const Instruction*>;
Definitions sole_definitions(const Function& function);

/// What an operand is a copy of, through `mov`s among the definitions; else the operand itself.
const Operand& copied_operand(const Operand& operand, const Definitions& definitions);

}  // namespace warpfit::ptx
