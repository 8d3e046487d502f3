#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

/// PTX, NVIDIA's virtual assembly language: its syntax as plain values. Names of opcodes,
/// modifiers, directives and types are kept without their leading dot.
namespace warpfit::ptx {

struct Operand {
    enum class Kind {
        name,        ///< A register, variable, function or label: `%r1`, `!%p`, `table+8`.
        number,      ///< `-4`, `0f3F800000`.
        address,     ///< `[%rd1+4]`, or a texture and its coordinates.
        vector,      ///< `{%f1, %f2}`.
        list,        ///< A call's `(a, b)`.
        pair,        ///< Two results: `%r1|%p1`.
        expression,  ///< Any other constant expression. Its items are the names in it.
    };

    Kind kind = Kind::name;
    bool negated = false;
    bool adds_zero = false;  ///< Written with `+0`, which ptxas does not drop from debug code.
    std::int64_t offset = 0;
    std::string text;
    std::string component;  ///< The `x` of `%tid.x`.
    std::vector<Operand> items;

    /// `text.component`, or `text` if there is no component.
    std::string full_name() const;
    /// The value of an integer literal.
    std::optional<std::int64_t> integer() const;
};

struct Instruction {
    std::string guard;  ///< The predicate under which it runs; empty if it always does.
    bool guard_negated = false;
    std::string opcode;
    std::vector<std::string> modifiers;
    std::vector<Operand> operands;
    int line = 0;

    bool has(std::string_view modifier) const;
    /// The opcode with its modifiers: `ld.global.f32`.
    std::string full_name() const;
};

/// The declaration of a register, a parameter or a variable in memory.
struct Variable {
    std::string linkage;  ///< `visible`, `extern`, `weak`, `common` or nothing.
    std::string space;    ///< `reg`, `param`, `local`, `shared`, `global`, `const` or `tex`.
    /// All that stands between the space and the name, in order: `align 4`, `v2`, `f32`.
    std::vector<std::string> qualifiers;
    std::string name;
    std::optional<std::int64_t> count;    ///< `%r<4>` declares `%r0` to `%r3`.
    std::vector<std::string> dimensions;  ///< An array's; one may be empty.
    std::string initializer;

    /// The width of its type, or of one element of a vector; 0 for a predicate or an opaque type.
    int element_bits() const;
    /// Nothing if its size is not written in plain numbers.
    std::optional<std::int64_t> bytes() const;
};

/// Any other directive: `.version`, `.maxntid`, `.pragma`, `.loc`, a debug `.section`.
struct Directive {
    std::string name;
    std::string text;   ///< All that follows the name, with the semicolon if it takes one.
    std::string label;  ///< The name of a `.callprototype` or `.calltargets`.
};

struct Label {
    std::string name;
};

/// The `.branchtargets` among which `brx` chooses.
struct BranchTable {
    std::string name;
    std::vector<std::string> targets;
};

struct OpenScope {};
struct CloseScope {};

using Statement =
    std::variant<Instruction, Label, Variable, Directive, BranchTable, OpenScope, CloseScope>;

struct Function {
    std::string linkage;
    bool is_kernel = false;
    std::string attribute;  ///< The parenthesis after `.attribute`.
    std::vector<Variable> results;
    std::string name;
    std::vector<Variable> parameters;
    std::vector<Directive> directives;  ///< Between the parameters and the body.
    bool is_defined = false;            ///< Otherwise it is only declared.
    std::vector<Statement> body;

    const Directive* directive(std::string_view wanted) const;
};

struct Module {
    std::vector<std::variant<Directive, Variable, Function>> items;

    /// The text of the first directive of this name; empty if there is none.
    std::string_view directive(std::string_view name) const;
};

/// The width of a type such as `f32` or `f16x2`; 0 if it is no type with a width.
int type_bits(std::string_view type);

/// The value of an integer literal in any of PTX's bases, wrapped to 64 bits.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Calls `visit` with every name in an operand, at any depth.
template <class AnyOperand, class Visit>
void for_each_name(AnyOperand& operand, const Visit& visit) {
    if (operand.kind == Operand::Kind::name) {
        visit(operand);
    }
    for (auto& item : operand.items) {
        for_each_name(item, visit);
    }
}

/// Calls `visit` with every instruction among the statements.
template <class Statements, class Visit>
void for_each_instruction(Statements& statements, const Visit& visit) {
    for (auto& statement : statements) {
        if (auto* instruction = std::get_if<Instruction>(&statement)) {
            visit(*instruction);
        }
    }
}

}  // namespace warpfit::ptx
