// `constants`: scalar parameters and the launch's sizes become literals, so that ptxas can fold
// arithmetic, turn divisions into multiplications and count loops.

#include <fmt/format.h>

#include <set>

#include "ptx/analysis/instructions.hpp"
#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {
namespace {

/// A load widens a value to its register by the type that it loads.
std::uint64_t widened(std::uint64_t bits, const ParameterLoad& load, int register_bits) {
    const std::uint32_t unused = 64 - 8 * load.slot.bytes;
    if (load.type.starts_with('s')) {
        bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused);
    }
    return bits & (UINT64_MAX >> (64 - register_bits));
}

bool can_be_fixed(const Program& program, const ParameterLoad& load) {
    const int bits = program.register_bits({.text = load.result});
    return bits >= 16 && bits <= 64 &&
           (!load.type.starts_with('f') || bits == type_bits(load.type));
}

/// Each load stays, and is overwritten at once. ptxas then drops it, or the part of a vector.
void fix_scalars(Program& program, const std::map<Slot, std::uint64_t>& scalars) {
    const std::vector<ParameterLoad> loads = parameter_loads(program);
    const std::vector<Statement>& body = program.kernel.body;
    Code code(program);
    auto load = loads.begin();
    for (std::size_t position = 0; position < body.size(); ++position) {
        code.add(body[position]);
        for (; load != loads.end() && load->position == position; ++load) {
            const auto fixed = scalars.find(load->slot);
            if (fixed == scalars.end() || !can_be_fixed(program, *load)) {
                continue;
            }
            const int bits = program.register_bits({.text = load->result});
            const std::string literal = fmt::format("{:#x}", widened(fixed->second, *load, bits));
            Instruction move = std::get<Instruction>(body[position]);
            move.opcode = "mov";
            move.modifiers = {fmt::format("b{}", bits)};
            move.operands = {{.text = load->result},
                             {.kind = Operand::Kind::number, .text = literal}};
            code.add(std::move(move));
        }
    }
    program.kernel.body = code.take();
}

void fix_sizes(Program& program, const Variant& variant) {
    Code code(program);
    Substitutes sizes;
    for (const auto& [id, fixed] :
         {std::pair{"%ntid", variant.fixed_block}, {"%nctaid", variant.fixed_grid}}) {
        for (std::size_t axis = 0; axis < 3 && fixed[0] != 0; ++axis) {
            sizes[on_axis(id, axis)] = code.copy_of(std::to_string(fixed[axis]));
        }
    }
    substitute(program.kernel.body, sizes);
    code.add(std::move(program.kernel.body));
    program.kernel.body = code.take();
}

}  // namespace

std::vector<Slot> scalar_slots(const Analysis& analysis) {
    std::set<Slot> slots;
    for (const ParameterLoad& load : analysis.parameter_loads) {
        if (can_be_fixed(analysis.program, load)) {
            slots.insert(load.slot);
        }
    }
    PointerSet converted;
    for_each_instruction(analysis.program.kernel.body, [&](const Instruction& instruction) {
        if (instruction.opcode == "cvta" && instruction.has("to")) {
            const PointerSet pointers = analysis.origins.of(instruction.operands[1]).pointers;
            converted |= pointers.count() == 1 ? pointers : PointerSet();
        }
    });
    for (std::size_t i = 0; i < analysis.origins.pointers.size(); ++i) {
        if (converted[i] || !analysis.origins.pointers[i].may_be_number) {
            slots.erase(analysis.origins.pointers[i].slot);
        }
    }
    return {slots.begin(), slots.end()};
}

void fix_constants(Program& program, const Variant& variant) {
    fix_scalars(program, variant.fixed_scalars);
    // `reshape` replaces the sizes itself, with literals too, after it has looked at their uses.
    if (!variant.uses(Rewrite::reshape)) {
        fix_sizes(program, variant);
    }
}

}  // namespace warpfit::ptx
