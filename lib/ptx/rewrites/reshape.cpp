// `reshape`: the kernel runs in blocks of any shape. A thread's position on an axis,
// `ctaid * ntid + tid`, stays what it was, and its old `ctaid` and `tid` are worked out from that.
// A thread whose position lies outside the old launch leaves at once.

#include <fmt/format.h>

#include <optional>

#include "ptx/analysis/instructions.hpp"
#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {
namespace {

/// Recognises where a kernel computes its position. With the position at hand, most kernels need
/// neither old id, and ptxas drops the division that gives them.
class PositionFinder {
public:
    explicit PositionFinder(const Function& kernel) : definitions_(sole_definitions(kernel)) {}

    bool computes_position(const Instruction& instruction, std::size_t axis) const {
        const std::vector<Operand>& operands = instruction.operands;
        if (is_wrapping(instruction, "mad.lo", 4)) {
            return is_block_start(instruction, axis) && is_id(operands[3], "%tid", axis);
        }
        return is_wrapping(instruction, "add", 3) &&
               ((holds_block_start(operands[1], axis) && is_id(operands[2], "%tid", axis)) ||
                (holds_block_start(operands[2], axis) && is_id(operands[1], "%tid", axis)));
    }

private:
    static bool is_wrapping(const Instruction& instruction, std::string_view name,
                            std::size_t operands) {
        const std::string full = instruction.full_name();
        return instruction.operands.size() == operands && full.starts_with(name) &&
               (full.substr(name.size()) == ".s32" || full.substr(name.size()) == ".u32");
    }

    bool is_id(const Operand& operand, std::string_view id, std::size_t axis) const {
        const Operand& source = copied_operand(operand, definitions_);
        return operand.offset == 0 && source.full_name() == on_axis(id, axis);
    }

    bool is_block_start(const Instruction& product, std::size_t axis) const {
        const Operand& first = product.operands[1];
        const Operand& second = product.operands[2];
        return (is_id(first, "%ctaid", axis) && is_id(second, "%ntid", axis)) ||
               (is_id(first, "%ntid", axis) && is_id(second, "%ctaid", axis));
    }

    bool holds_block_start(const Operand& operand, std::size_t axis) const {
        const auto found = definitions_.find(operand.full_name());
        return operand.offset == 0 && found != definitions_.end() &&
               is_wrapping(*found->second, "mul.lo", 3) && is_block_start(*found->second, axis);
    }

    Definitions definitions_;
};

void reuse_positions(Function& kernel, const std::array<std::string, 3>& positions) {
    std::vector<std::pair<Instruction*, std::size_t>> found;
    const PositionFinder finder(kernel);
    for_each_instruction(kernel.body, [&](Instruction& instruction) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (finder.computes_position(instruction, axis)) {
                found.emplace_back(&instruction, axis);
            }
        }
    });
    for (const auto& [instruction, axis] : found) {
        instruction->opcode = "mov";
        instruction->modifiers = {"u32"};
        instruction->operands = {instruction->operands[0], {.text = positions[axis]}};
    }
}

/// `.uni` and `ldu` promise that all threads of a warp agree, and a warp now mixes old blocks.
void withdraw_uniformity(Program& program) {
    for_each_instruction(program.kernel.body, [](Instruction& instruction) {
        const Effect effect = effect_of(instruction);
        if (effect == Effect::branch || effect == Effect::call || effect == Effect::leave) {
            std::erase(instruction.modifiers, "uni");
        } else if (instruction.opcode == "ldu") {
            instruction.opcode = "ld";
        }
    });
}

}  // namespace

void check_reshape(const Analysis& analysis) {
    refuse_for(analysis.sharing.threads);
    refuse_for(analysis.sharing.blocks);
}

void reshape(Program& program, const Variant& variant, const GeometryParameter& geometry) {
    Code code(program);
    Substitutes old_ids;
    std::array<std::string, 3> positions;
    std::string is_outside = code.value("mov.pred", {"0"});
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t new_axis = variant.swap_xy && axis < 2 ? 1 - axis : axis;
        const std::uint32_t new_size = variant.block[new_axis];
        std::string& position = positions[axis] = code.copy_of(on_axis("%ctaid", new_axis));
        if (new_size > 1) {
            const std::string thread = code.copy_of(on_axis("%tid", new_axis));
            position = code.value("mad.lo.u32", {position, std::to_string(new_size), thread});
        }
        const std::string size = geometry.read(code, GeometryParameter::block, axis);
        const std::string count = geometry.read(code, GeometryParameter::grid, axis);
        if (new_size > 1) {
            const std::string threads = code.value("mul.lo.u32", {count, size});
            is_outside = code.value("setp.ge.or.u32", {position, threads, is_outside});
        }
        const std::string block = code.value("div.u32", {position, size});
        const std::string start = code.value("mul.lo.u32", {block, size});
        old_ids[on_axis("%tid", axis)] = code.value("sub.u32", {position, start});
        old_ids[on_axis("%ctaid", axis)] = block;
        old_ids[on_axis("%ntid", axis)] = size;
        old_ids[on_axis("%nctaid", axis)] = count;
    }
    code.add(fmt::format("@{} ret;", is_outside));
    reuse_positions(program.kernel, positions);
    withdraw_uniformity(program);
    substitute(program.kernel.body, old_ids);
    code.add(std::move(program.kernel.body));
    program.kernel.body = code.take();
}

}  // namespace warpfit::ptx
