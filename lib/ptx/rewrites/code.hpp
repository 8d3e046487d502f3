#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/analysis/program.hpp"
#include "ptx_launch/variant.hpp"

namespace warpfit::ptx {

/// Statements that are being written for a program. Operands are given as PTX text.
class Code {
public:
    explicit Code(Program& program) : program_(program) {}

    /// Adds statements in PTX's syntax.
    void add(std::string_view text);
    void add(Statement statement) { statements_.push_back(std::move(statement)); }
    void add(std::vector<Statement> statements);
    void add_label(const std::string& name) { add(Label{name}); }

    /// Adds an instruction whose result is a new predicate or 32-bit register, and returns that.
    std::string value(std::string_view opcode, std::initializer_list<std::string_view> operands);
    /// A new register that holds a number or a special register.
    std::string copy_of(std::string_view operand) { return value("mov.u32", {operand}); }

    std::vector<Statement> take() { return std::move(statements_); }

private:
    Program& program_;
    std::vector<Statement> statements_;
};

/// `%tid.y` for `%tid` and 1.
std::string on_axis(std::string_view id, std::size_t axis);

/// Operands, by the name that they replace. A key may name one component, as `%tid.x` does.
using Substitutes = std::unordered_map<std::string, std::string>;
void substitute(Instruction& instruction, const Substitutes& substitutes);
void substitute(std::vector<Statement>& body, const Substitutes& substitutes);

/// Makes the kernel's body branch to `label` wherever it would have ended the thread.
void continue_at(std::vector<Statement>& body, const std::string& label);

/// Adds the parameter in which a variant gets its Geometry, and writes code that reads it. What
/// the variant's constants already settle is written as a number.
class GeometryParameter {
public:
    /// Throws InputError if the variant's fixed launch is too large for it.
    GeometryParameter(Program& program, const Variant& variant);

    /// In the order of Geometry's members.
    enum Member { block, grid, reshaped_grid, coarse_grid };

    /// A register that holds the member's size along an axis.
    std::string read(Code& code, Member member, std::size_t axis) const;

private:
    std::string name_;
    std::array<Extent, 4> fixed_{};
};

}  // namespace warpfit::ptx
