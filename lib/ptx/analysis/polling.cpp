#include "ptx/analysis/polling.hpp"

#include <algorithm>

#include "ptx/analysis/instructions.hpp"

namespace warpfit::ptx {
namespace {

using Instructions = std::vector<const Instruction*>;

/// For each name, a load or atomic on which its value depends.
using Dependence = std::unordered_map<std::string_view, const Instruction*>;

bool loads_global(const Instruction& instruction) {
    const bool loads = effect_of(instruction) == Effect::load || instruction.opcode == "suld";
    return loads && may_be_global(instruction) && !instruction.has("nc");
}

/// Whether it is made to read what running blocks have written. `cg` goes past the L1 cache.
bool observes_other_blocks(const Instruction& instruction) {
    return (instruction.opcode == "atom" && may_be_global(instruction)) ||
           (loads_global(instruction) && (is_strong(instruction) || instruction.has("cg")));
}

const Instruction* first_dependence(const std::vector<std::string_view>& names,
                                    const Dependence& dependence) {
    for (const std::string_view name : names) {
        if (const auto found = dependence.find(name); found != dependence.end()) {
            return found->second;
        }
    }
    return nullptr;
}

/// Follows the values that a loop observes of other blocks, through registers and memory.
class Observations {
public:
    Observations(const Instructions& loop, Effort& effort) {
        // After a fence, any load may see another block's stores.
        has_fence_ = std::ranges::any_of(loop, [](auto* each) { return orders_memory(*each); });
        for (std::size_t known = SIZE_MAX; known != registers_.size() + spaces_.size();) {
            known = registers_.size() + spaces_.size();
            effort.spend(loop.size());
            for (const Instruction* instruction : loop) {
                follow(*instruction);
            }
        }
    }

    /// The observation that an instruction's operands or guard depend on.
    const Instruction* behind(const Instruction& instruction) const {
        return first_dependence(read_names(instruction), registers_);
    }

private:
    const Instruction* in_memory(std::string_view space) const {
        if (space.empty()) {
            return spaces_.empty() ? nullptr : spaces_.begin()->second;
        }
        return first_dependence({space, ""}, spaces_);
    }

    void follow(const Instruction& instruction) {
        const Effect effect = effect_of(instruction);
        const Instruction* source = behind(instruction);
        if (source && (effect == Effect::store || effect == Effect::atomic)) {
            // `out[atomicAdd(count, 1)] = x` stores nothing that was observed.
            std::vector<std::string_view> stored = read_names(instruction);
            const auto address = std::ranges::find(stored, address_of(instruction).text);
            stored.erase(address, address == stored.end() ? address : address + 1);
            if (first_dependence(stored, registers_)) {
                spaces_.emplace(space_of(instruction), source);
            }
        }
        if (observes_other_blocks(instruction) || (has_fence_ && loads_global(instruction))) {
            source = &instruction;
        } else if (!source && (effect == Effect::load || effect == Effect::atomic)) {
            source = in_memory(space_of(instruction));
        }
        for (const std::string_view name : written_names(instruction)) {
            if (source) {
                registers_.emplace(name, source);
            }
        }
    }

    bool has_fence_ = false;
    Dependence registers_;
    Dependence spaces_;  ///< The state spaces to which an observed value is stored.
};

/// Any branch counts, and not only a way out of the loop: it may set a flag that a later one tests.
const Instruction* branch_on_observation(const Instructions& loop, Effort& effort) {
    const Observations observations(loop, effort);
    for (const Instruction* instruction : loop) {
        const Effect effect = effect_of(*instruction);
        if (effect == Effect::branch || effect == Effect::leave) {
            if (const Instruction* observation = observations.behind(*instruction)) {
                return observation;
            }
        }
    }
    return nullptr;
}

/// The registers that the loop assigns and that would be the same on every turn if global memory
/// stayed the same, each with the load that it depends on, or null.
Dependence steady_registers(const Instructions& loop, Effort& effort) {
    std::unordered_map<std::string_view, int> assignments;
    for (const Instruction* instruction : loop) {
        for (const std::string_view name : written_names(*instruction)) {
            ++assignments[name];
        }
    }
    Dependence steady;
    for (std::size_t known = SIZE_MAX; known != steady.size();) {
        known = steady.size();
        effort.spend(loop.size());
        for (const Instruction* instruction : loop) {
            const Instruction* load = loads_global(*instruction) ? instruction : nullptr;
            bool is_steady = load || effect_of(*instruction) == Effect::compute;
            for (const std::string_view name : read_names(*instruction)) {
                const auto found = steady.find(name);
                is_steady &= found != steady.end() || !assignments.contains(name);
                load = !load && found != steady.end() ? found->second : load;
            }
            for (const std::string_view name : written_names(*instruction)) {
                if (is_steady && assignments[name] == 1) {
                    steady.emplace(name, load);
                }
            }
        }
    }
    return steady;
}

/// A plain load polls too, if nothing but a change in memory can end its loop.
const Instruction* load_that_ends(const Function& function, const ControlFlow& flow,
                                  const Loop& loop, Effort& effort) {
    const Dependence steady = steady_registers(instructions_in(function, flow, loop), effort);
    const Instruction* load = nullptr;
    for (const std::size_t index : loop) {
        const BasicBlock& block = flow.blocks[index];
        const auto is_inside = [&](auto next) { return std::ranges::binary_search(loop, next); };
        if (std::ranges::all_of(block.successors, is_inside)) {
            continue;
        }
        const auto found = steady.find(terminator(function, block)->guard);
        if (found == steady.end()) {
            return nullptr;
        }
        load = load ? load : found->second;
    }
    return load;
}

}  // namespace

const Instruction* find_polling(const Function& kernel, const ControlFlow& flow, Effort& effort) {
    for (const Loop& loop : flow.loops) {
        const Instruction* found =
            branch_on_observation(instructions_in(kernel, flow, loop), effort);
        found = found ? found : load_that_ends(kernel, flow, loop, effort);
        if (found) {
            return found;
        }
    }
    return nullptr;
}

}  // namespace warpfit::ptx
