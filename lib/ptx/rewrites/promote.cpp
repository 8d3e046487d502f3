// `promote`: a value that a loop stores to one address again and again, as in `y[i] += a[j] *
// x[j]`, stays in a register and is stored when the loop ends. The compiler cannot do that, since
// it must allow for `y` overlapping `a` or `x`; a variant's launch is guarded against it.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_set>

#include "ptx/analysis/instructions.hpp"
#include "ptx/printer.hpp"
#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {
namespace {

struct LoopContents {
    std::vector<std::size_t> accesses;  ///< Positions of loads and stores that may be global.
    std::unordered_set<std::string_view> assigned;
};

const Instruction& instruction_at(const Program& program, std::size_t position) {
    return std::get<Instruction>(program.kernel.body[position]);
}

/// Nothing if the loop can tell another thread of its stores, or has accesses that are not in
/// sight.
std::optional<LoopContents> contents_of(const Analysis& analysis, const Loop& loop) {
    LoopContents contents;
    for (const std::size_t index : loop) {
        const BasicBlock& block = analysis.flow.blocks[index];
        for (std::size_t position = block.begin; position < block.end; ++position) {
            const auto* instruction =
                std::get_if<Instruction>(&analysis.program.kernel.body[position]);
            if (!instruction) {
                continue;
            }
            const Effect effect = effect_of(*instruction);
            if (effect == Effect::load || effect == Effect::store) {
                if (is_strong(*instruction) ||
                    !analysis.origins.of_access(*instruction).is_known()) {
                    return std::nullopt;
                }
                if (may_be_global(*instruction)) {
                    contents.accesses.push_back(position);
                }
            } else if (effect != Effect::compute && effect != Effect::hint &&
                       effect != Effect::leave && instruction->opcode != "bra") {
                return std::nullopt;
            }
            for (const std::string_view name : written_names(*instruction)) {
                contents.assigned.insert(name);
            }
        }
    }
    return contents;
}

const Operand& value_operand(const Instruction& access) {
    return access.operands[access.opcode == "st" ? 1 : 0];
}

/// Whether `mov` can stand in for it: it moves one whole register, and asks nothing of the caches.
bool is_like_a_move(const Program& program, const Instruction& access) {
    const int bits = type_bits(type_of(access));
    const Operand& value = value_operand(access);
    return access.modifiers.size() == 2 && access.has("global") && bits >= 16 && bits <= 64 &&
           (access.opcode == "st" || access.guard.empty()) &&
           (value.kind == Operand::Kind::number || program.register_bits(value) == bits);
}

std::uint64_t bytes_of(const Instruction& access) {
    const int count = access.has("v2") ? 2 : access.has("v4") ? 4 : access.has("v8") ? 8 : 1;
    return count * type_bits(type_of(access)) / 8;
}

std::optional<Promotion> promotion_of(const Analysis& analysis, const LoopContents& loop,
                                      std::size_t position) {
    const Program& program = analysis.program;
    const Instruction& store = instruction_at(program, position);
    const Operand& place = address_of(store);
    Promotion promotion{.store = position, .promoted = analysis.origins.of_access(store).pointers};
    if (promotion.promoted.none()) {
        return std::nullopt;
    }
    for (const std::size_t other_position : loop.accesses) {
        const Instruction& other = instruction_at(program, other_position);
        if (address_of(other).full_name() != place.full_name()) {
            promotion.others |= analysis.origins.of_access(other).pointers;
            continue;
        }
        const auto distance = static_cast<std::uint64_t>(address_of(other).offset) - place.offset;
        if (distance == 0 && bytes_of(other) == bytes_of(store) && is_like_a_move(program, other)) {
            promotion.accesses.push_back(other_position);
        } else if (distance < bytes_of(store) || 0 - distance < bytes_of(other)) {
            return std::nullopt;
        }
    }
    return (promotion.promoted & promotion.others).none() ? std::optional(promotion) : std::nullopt;
}

/// The registers that stand for a place in memory. Both flags are false outside the loop, so the
/// place is neither read nor written on a path on which the original left it alone.
struct Cache {
    std::string value;
    std::string is_valid;
    std::string is_dirty;

    std::string clear() const {
        return fmt::format("mov.pred {}, 0; mov.pred {}, 0;", is_valid, is_dirty);
    }

    std::string access(const Instruction& original) const {
        const std::string operand = to_text(value_operand(original));
        if (original.opcode != "st") {
            return fmt::format("@!{0} ld.global.{1} {2}, {3}; mov.pred {0}, 1; mov.{1} {4}, {2};",
                               is_valid, move_type(original, value_operand(original)), value,
                               to_text(original.operands[1]), operand);
        }
        const std::string guard =
            original.guard.empty() ? "" : (original.guard_negated ? "@!" : "@") + original.guard;
        return fmt::format("{0} mov.{1} {2}, {3}; {0} mov.pred {4}, 1; {0} mov.pred {5}, 1;", guard,
                           move_type(original, value_operand(original)), value, operand, is_valid,
                           is_dirty);
    }

    std::string write_back(const Instruction& store) const {
        return fmt::format("@{} st.global.{} {}, {}; {}", is_dirty, type_of(store),
                           to_text(store.operands[0]), value, clear());
    }
};

/// The text that replaces each promoted access, and that runs on each edge out of a loop.
struct PromotionEdits {
    std::string at_start;
    std::map<std::size_t, std::string> accesses;
    std::map<std::pair<std::size_t, std::size_t>, std::string> edges;
};

PromotionEdits edits_for(Program& program, const ControlFlow& flow,
                         const std::vector<Promotion>& promotions) {
    PromotionEdits edits;
    for (const Promotion& promotion : promotions) {
        const Instruction& store = instruction_at(program, promotion.store);
        const Cache cache{program.new_register({fmt::format("b{}", type_bits(type_of(store)))}),
                          program.new_register({"pred"}), program.new_register({"pred"})};
        edits.at_start += cache.clear();
        for (const std::size_t position : promotion.accesses) {
            edits.accesses[position] = cache.access(instruction_at(program, position));
        }
        const Loop& loop = flow.loops[promotion.loop];
        for (const std::size_t block : loop) {
            for (const std::size_t next : flow.blocks[block].successors) {
                if (!std::ranges::binary_search(loop, next)) {
                    edits.edges[{block, next}] += cache.write_back(store);
                }
            }
        }
    }
    return edits;
}

}  // namespace

std::vector<Promotion> plan_promotions(const Analysis& analysis, Effort& effort) {
    // Each one takes a register for the whole loop.
    constexpr std::size_t most_promotions = 32;
    refuse_for(analysis.sharing.memory);
    std::vector<Promotion> promotions;
    std::unordered_set<std::size_t> promoted;
    // Outer loops come first, so a store moves as far out as it can.
    for (std::size_t loop = 0; loop < analysis.flow.loops.size(); ++loop) {
        const auto contents = contents_of(analysis, analysis.flow.loops[loop]);
        for (std::size_t i = 0; contents && i < contents->accesses.size(); ++i) {
            const std::size_t position = contents->accesses[i];
            const Instruction& access = instruction_at(analysis.program, position);
            if (access.opcode != "st" || promoted.contains(position) ||
                !is_like_a_move(analysis.program, access) || promotions.size() == most_promotions ||
                contents->assigned.contains(address_of(access).text)) {
                continue;
            }
            effort.spend(contents->accesses.size());
            if (auto promotion = promotion_of(analysis, *contents, position)) {
                promotion->loop = loop;
                promoted.insert(promotion->accesses.begin(), promotion->accesses.end());
                promotions.push_back(std::move(*promotion));
            }
        }
    }
    if (promotions.empty()) {
        throw Refusal(
            "it has no loop that keeps storing to one address, apart from all else in it");
    }
    return promotions;
}

void promote(Program& program, const ControlFlow& flow, const std::vector<Promotion>& promotions) {
    PromotionEdits edits = edits_for(program, flow, promotions);
    Code code(program);
    Code detours(program);  // Where a jump out of a loop goes first. They follow the last `ret`.
    code.add(edits.at_start);
    for (std::size_t index = 0; index < flow.exit(); ++index) {
        const BasicBlock& block = flow.blocks[index];
        const Instruction* last = terminator(program.kernel, block);
        const bool goes_on = !last || !last->guard.empty();
        if (last && !block.successors.empty() &&
            edits.edges.contains({index, block.successors[0]})) {
            auto& jump = std::get<Instruction>(program.kernel.body[block.end - 1]);
            const std::string detour = program.new_name();
            detours.add_label(detour);
            detours.add(edits.edges[{index, block.successors[0]}]);
            detours.add(Instruction{.opcode = jump.opcode, .operands = jump.operands});
            jump.opcode = "bra";
            jump.operands = {{.text = detour}};
        }
        for (std::size_t position = block.begin; position < block.end; ++position) {
            if (edits.accesses.contains(position)) {
                code.add(edits.accesses[position]);
            } else {
                code.add(std::move(program.kernel.body[position]));
            }
        }
        if (goes_on && edits.edges.contains({index, index + 1})) {
            code.add(edits.edges[{index, index + 1}]);
        }
    }
    code.add(detours.take());
    program.kernel.body = code.take();
}

}  // namespace warpfit::ptx
