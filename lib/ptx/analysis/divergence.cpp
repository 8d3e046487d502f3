#include "ptx/analysis/divergence.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "ptx/analysis/instructions.hpp"

namespace warpfit::ptx {
namespace {

bool waits_for_threads(const Instruction& instruction) {
    const Effect effect = effect_of(instruction);
    return effect == Effect::barrier || effect == Effect::warp_wide;
}

/// Finds the registers that may vary between the threads of a block, and the basic blocks that
/// only some of those threads may run.
class Divergence {
public:
    Divergence(const Program& program, const ControlFlow& flow, Effort& effort)
        : program_(program),
          flow_(flow),
          effort_(effort),
          meeting_(meeting_points(flow, effort)),
          is_partial_(flow.blocks.size()),
          has_parted_(flow.blocks.size()) {
        for (changed_ = true; std::exchange(changed_, false);) {
            effort.spend(program.kernel.body.size());
            for (const std::size_t block : flow.order) {
                follow(block);
            }
        }
    }

    const Instruction* divergent_wait() const {
        for (const std::size_t block : flow_.order) {
            for (const Instruction* each : instructions_in(program_.kernel, flow_, {block})) {
                if (waits_for_threads(*each) && (is_partial_[block] || varies(each->guard))) {
                    return each;
                }
            }
        }
        return nullptr;
    }

private:
    bool varies(std::string_view name) const {
        const bool is_lane = name == "%tid" || name == "%warpid" || name.starts_with("%lane");
        return is_lane || varying_.contains(name);
    }

    bool reads_varying(const Instruction& instruction) const {
        return std::ranges::any_of(read_names(instruction),
                                   [&](auto name) { return varies(name); });
    }

    /// A load from global or shared memory varies even at one address, since it may race.
    bool has_uniform_result(const Instruction& instruction) const {
        const Effect effect = effect_of(instruction);
        if (effect == Effect::barrier) {
            return true;
        }
        if (effect == Effect::load) {
            const auto& parameters = program_.kernel.parameters;
            const std::string& address = address_of(instruction).text;
            const bool is_argument = program_.register_bits(address_of(instruction)) != 0 ||
                                     std::ranges::count(parameters, address, &Variable::name) != 0;
            effort_.spend(parameters.size() / 16);
            const std::string_view space = space_of(instruction);
            return (space == "const" || (space == "param" && is_argument)) &&
                   !reads_varying(instruction);
        }
        // The carry flag is an operand that has no name.
        const bool reads_carry = instruction.opcode == "addc" || instruction.opcode == "subc" ||
                                 instruction.opcode == "madc";
        return effect == Effect::compute && !reads_carry && !reads_varying(instruction);
    }

    void follow(std::size_t block) {
        for (const Instruction* instruction : instructions_in(program_.kernel, flow_, {block})) {
            if (is_partial_[block] || !has_uniform_result(*instruction)) {
                for (const std::string_view name : written_names(*instruction)) {
                    changed_ |= varying_.insert(name).second;
                }
            }
        }
        const Instruction* last = terminator(program_.kernel, flow_.blocks[block]);
        if (last && !has_parted_[block] && reads_varying(*last)) {
            has_parted_[block] = changed_ = true;
            mark_until_meeting(block);
        }
    }

    void mark_until_meeting(std::size_t branch) {
        std::unordered_set<std::size_t> seen{meeting_[branch]};
        std::vector<std::size_t> pending = flow_.blocks[branch].successors;
        while (!pending.empty()) {
            effort_.spend(1);
            const std::size_t block = pending.back();
            pending.pop_back();
            if (seen.insert(block).second) {
                is_partial_[block] = true;
                const auto& successors = flow_.blocks[block].successors;
                pending.insert(pending.end(), successors.begin(), successors.end());
            }
        }
    }

    const Program& program_;
    const ControlFlow& flow_;
    Effort& effort_;
    std::vector<std::size_t> meeting_;
    std::vector<bool> is_partial_;  ///< Only some threads may run the basic block.
    std::vector<bool> has_parted_;  ///< Threads may part at its end.
    std::unordered_set<std::string_view> varying_;
    bool changed_ = false;
};

}  // namespace

const Instruction* find_divergent_wait(const Program& program, const ControlFlow& flow,
                                       Effort& effort) {
    bool waits = false;
    for_each_instruction(program.kernel.body,
                         [&](const Instruction& each) { waits |= waits_for_threads(each); });
    return waits ? Divergence(program, flow, effort).divergent_wait() : nullptr;
}

}  // namespace warpfit::ptx
