#include "ptx/analysis/origins.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "ptx/analysis/instructions.hpp"

namespace warpfit::ptx {
namespace {

constexpr Origin unknown_origin{.unknown = true};

bool fits_32_bits(const Operand& operand) {
    const auto value = operand.integer();
    return value && *value >= INT32_MIN && *value <= UINT32_MAX;
}

bool is_access(const Instruction& instruction) {
    const Effect effect = effect_of(instruction);
    return effect == Effect::load || effect == Effect::store || effect == Effect::atomic;
}

/// Whether its result is a remainder or has at most 32 bits, and so is an index whatever went in.
bool has_small_result(const Instruction& instruction) {
    const Operand& last = instruction.operands.back();
    return instruction.opcode == "rem" || (instruction.opcode == "shr" && last.integer() >= 32) ||
           (instruction.opcode == "and" && fits_32_bits(last) && last.integer() >= 0);
}

/// A scaled value is an index, unless it is a pointer that was scaled down before.
Origin scaled(const Origin& origin) { return origin.shifted_down ? origin : Origin{}; }

/// Spreads origins along assignments until nothing changes.
class OriginFinder {
public:
    OriginFinder(const Program& program, const std::vector<ParameterLoad>& loads)
        : program_(program) {
        for (std::uint32_t i = 0; i < program.variables.size(); ++i) {
            origins_.of_name[program.variables[i]] = new_pointer({.variable = i});
        }
        std::map<Slot, Origin> of_slot;
        for (const ParameterLoad& load : loads) {
            const auto* instruction = &std::get<Instruction>(program.kernel.body[load.position]);
            if (load.slot.bytes == 8 && load.type != "f64") {
                if (!of_slot.contains(load.slot)) {
                    of_slot[load.slot] = new_pointer({.slot = load.slot, .may_be_number = true});
                }
                parameters_[{instruction, load.result}] = of_slot[load.slot];
            }
        }
        for (const auto& [name, variable] : program.declarations) {
            if (variable.space == "local" || variable.space == "shared" ||
                variable.space == "param") {
                origins_.of_name[name].not_global = true;
            }
        }
    }

    Origins find(Effort& effort) {
        for (changed_ = true; std::exchange(changed_, false);) {
            for_each_instruction(program_.kernel.body, [&](const Instruction& instruction) {
                effort.spend(1 + instruction.operands.size() / 2);
                follow(instruction);
            });
        }
        for_each_instruction(program_.kernel.body,
                             [&](const Instruction& each) { note_use(each); });
        return std::move(origins_);
    }

private:
    Origin new_pointer(const Pointer& pointer) {
        if (origins_.pointers.size() == most_pointers) {
            return unknown_origin;
        }
        origins_.pointers.push_back(pointer);
        return {.pointers = PointerSet().set(origins_.pointers.size() - 1)};
    }

    /// What is alone behind an address is surely a pointer.
    void note_use(const Instruction& instruction) {
        if (!is_access(instruction)) {
            return;
        }
        const Origin origin = origins_.of_access(instruction);
        if (origin.is_known() && !origin.not_global && origin.pointers.count() == 1) {
            for (std::size_t i = 0; i < origins_.pointers.size(); ++i) {
                origins_.pointers[i].may_be_number &= !origin.pointers[i];
            }
        }
    }

    void add(std::string_view name, const Origin& origin) {
        if (origin != Origin{}) {
            Origin& known = origins_.of_name[std::string(name)];
            const Origin before = known;
            changed_ |= (known |= origin) != before;
        }
    }

    void follow(const Instruction& instruction) {
        const Effect effect = effect_of(instruction);
        for (const std::string_view name : written_names(instruction)) {
            const Variable* result = program_.declaration(name);
            if (result && result->element_bits() >= 64) {
                add(name, effect == Effect::compute ? computed(instruction)
                          : effect == Effect::load  ? loaded(instruction, name)
                                                    : unknown_origin);
            }
        }
    }

    Origin loaded(const Instruction& load, std::string_view result) const {
        if (type_bits(type_of(load)) < 64) {
            return {};
        }
        const auto found = parameters_.find({&load, result});
        return found == parameters_.end() ? unknown_origin : found->second;
    }

    Origin computed(const Instruction& instruction) const {
        const std::string& opcode = instruction.opcode;
        const std::vector<Operand>& operands = instruction.operands;
        const bool copies = opcode == "mov" || opcode == "selp" || opcode == "slct";
        if (operands.size() < 2 || (!copies && instruction.has("f64")) ||
            has_small_result(instruction)) {
            return {};
        }
        if (operands[1].kind == Operand::Kind::vector || opcode == "bfi") {
            return unknown_origin;
        }
        if (opcode == "cvta" && space_of(instruction) != "global" &&
            space_of(instruction) != "const") {
            return {.not_global = true};
        }
        Origin origin;
        const bool scales = opcode == "mul" || opcode == "mad" || opcode == "shl";
        for (std::size_t i = 1; i < operands.size(); ++i) {
            // A large literal is an address only where it is copied or added.
            if (operands[i].kind == Operand::Kind::name || copies || opcode == "add") {
                origin |=
                    scales && i < 3 ? scaled(origins_.of(operands[i])) : origins_.of(operands[i]);
            }
        }
        origin.shifted_up |= opcode == "shl" && operands.back().integer() >= 32;
        if (opcode == "shr" || opcode == "div" || opcode == "bfe") {
            // Shifting up and down again is how a compiler extends an index's sign.
            origin.shifted_up = false;
            origin.shifted_down = origin != Origin{};
        }
        return origin;
    }

    const Program& program_;
    Origins origins_;
    std::map<std::pair<const Instruction*, std::string_view>, Origin> parameters_;
    bool changed_ = false;
};

}  // namespace

Origin& Origin::operator|=(const Origin& other) {
    pointers |= other.pointers;
    not_global |= other.not_global;
    unknown |= other.unknown;
    shifted_down |= other.shifted_down;
    shifted_up |= other.shifted_up;
    return *this;
}

Origin Origins::of(const Operand& operand) const {
    if (operand.kind == Operand::Kind::name) {
        const auto found = of_name.find(operand.text);
        return found == of_name.end() ? Origin{} : found->second;
    }
    return {.unknown = operand.integer() && !fits_32_bits(operand)};
}

Origin Origins::of_access(const Instruction& access) const {
    if (!may_be_global(access)) {
        return {.not_global = true};
    }
    if (access.opcode == "wmma") {
        const auto& operands = access.operands;
        const auto address = std::ranges::find(operands, Operand::Kind::address, &Operand::kind);
        return address == operands.end() || address->items.empty() ? unknown_origin
                                                                   : of(address->items[0]);
    }
    return is_access(access) ? of(address_of(access)) : unknown_origin;
}

Origins find_origins(const Program& program, const std::vector<ParameterLoad>& loads,
                     Effort& effort) {
    return OriginFinder(program, loads).find(effort);
}

void Separation::require(const PointerSet& first, const PointerSet& second) {
    for (std::size_t i = 0; i < most_pointers; ++i) {
        apart_from_[i] |= (first[i] ? second : PointerSet()) | (second[i] ? first : PointerSet());
    }
}

void Separation::write_to(LaunchRule& rule, const Origins& origins) const {
    std::map<std::size_t, std::uint32_t> places;
    const auto place_of = [&](std::size_t pointer) {
        const auto [entry, is_new] = places.emplace(pointer, rule.pointers.size());
        if (is_new) {
            rule.pointers.push_back(origins.pointers[pointer]);
        }
        return entry->second;
    };
    for (std::size_t i = 0; i < origins.pointers.size(); ++i) {
        for (std::size_t j = i + 1; j < origins.pointers.size(); ++j) {
            // Two variables never overlap, though the driver may keep them in one allocation.
            if (apart_from_[i][j] &&
                !(origins.pointers[i].variable && origins.pointers[j].variable)) {
                const std::uint32_t first = place_of(i);
                rule.apart.emplace_back(first, place_of(j));
            }
        }
    }
}

}  // namespace warpfit::ptx
