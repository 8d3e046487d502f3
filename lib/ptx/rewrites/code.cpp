#include "ptx/rewrites/code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>

#include "base/error.hpp"
#include "ptx/parser.hpp"
#include "ptx_launch/launch_rule.hpp"

namespace warpfit::ptx {

void Code::add(std::string_view text) { add(parse_statements(text)); }

void Code::add(std::vector<Statement> statements) {
    statements_.insert(statements_.end(), std::make_move_iterator(statements.begin()),
                       std::make_move_iterator(statements.end()));
}

std::string Code::value(std::string_view opcode, std::initializer_list<std::string_view> operands) {
    const bool is_predicate = opcode.starts_with("setp") || opcode.ends_with(".pred");
    std::string result = program_.new_register({is_predicate ? "pred" : "b32"});
    add(fmt::format("{} {}, {};", opcode, result, fmt::join(operands, ", ")));
    return result;
}

std::string on_axis(std::string_view id, std::size_t axis) {
    return fmt::format("{}.{}", id, "xyz"[axis]);
}

void substitute(Instruction& instruction, const Substitutes& substitutes) {
    if (const auto found = substitutes.find(instruction.guard); found != substitutes.end()) {
        instruction.guard = found->second;
    }
    for (Operand& operand : instruction.operands) {
        for_each_name(operand, [&](Operand& name) {
            if (const auto whole = substitutes.find(name.full_name()); whole != substitutes.end()) {
                name.text = whole->second;
                name.component.clear();
            } else if (const auto base = substitutes.find(name.text); base != substitutes.end()) {
                name.text = base->second;
            }
        });
    }
}

void substitute(std::vector<Statement>& body, const Substitutes& substitutes) {
    for_each_instruction(body, [&](Instruction& each) { substitute(each, substitutes); });
}

void continue_at(std::vector<Statement>& body, const std::string& label) {
    for_each_instruction(body, [&](Instruction& instruction) {
        if (instruction.opcode == "ret") {
            instruction.opcode = "bra";
            instruction.operands = {{.text = label}};
        }
    });
}

GeometryParameter::GeometryParameter(Program& program, const Variant& variant)
    : name_(program.new_name()), fixed_{variant.fixed_block, variant.fixed_grid} {
    static_assert(sizeof(Geometry) == sizeof(fixed_));
    program.kernel.parameters.push_back({.space = "param",
                                         .qualifiers = {"align 4", "b8"},
                                         .name = name_,
                                         .dimensions = {std::to_string(sizeof(Geometry))}});
    if (variant.fixed_grid[0] != 0 &&
        (variant.fixed_block[0] != 0 || !variant.uses(Rewrite::reshape))) {
        const auto geometry = geometry_of(variant, variant.fixed_grid, variant.fixed_block);
        if (!geometry) {
            throw InputError("fixed_grid is too large for the variant's other rewrites");
        }
        fixed_[reshaped_grid] = geometry->reshaped_grid;
        fixed_[coarse_grid] = geometry->coarse_grid;
    }
}

std::string GeometryParameter::read(Code& code, Member member, std::size_t axis) const {
    if (fixed_[member][axis] != 0) {
        return code.copy_of(std::to_string(fixed_[member][axis]));
    }
    const std::size_t offset = member * sizeof(Extent) + axis * sizeof(std::uint32_t);
    return code.value("ld.param.u32", {fmt::format("[{}+{}]", name_, offset)});
}

}  // namespace warpfit::ptx
