#include "ptx/analysis/instructions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"

namespace warpfit::ptx {
namespace {

template <class Value>
using WordTable = std::unordered_map<std::string_view, Value>;

/// Each row gives one value to several words.
template <class Value>
WordTable<Value> word_table(std::initializer_list<std::pair<Value, std::string_view>> rows) {
    WordTable<Value> table;
    for (const auto& [value, words] : rows) {
        for (const std::string_view word : split(words, ' ')) {
            table.emplace(word, value);
        }
    }
    return table;
}

const WordTable<Effect>& opcode_effects() {
    static const auto table = word_table<Effect>({
        {Effect::compute,
         "abs add addc and bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt cvta div "
         "dp2a dp4a ex2 fma fns isspacep lg2 lop3 mad mad24 madc max min mov mul mul24 neg not or "
         "popc prmt rcp rem rsqrt sad selp set setp shf shl shr sin slct sqrt sub subc szext tanh "
         "testp xor vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 "
         "vmax4 vmin vmin2 vmin4 vset vset2 vset4 vshl vshr vsub vsub2 vsub4"},
        {Effect::load, "ld ldu"},
        {Effect::store, "st"},
        {Effect::atomic, "atom red"},
        {Effect::texture_read, "suld suq tex tld4 txq"},
        {Effect::surface_write, "sured sust"},
        {Effect::hint, "nanosleep prefetch prefetchu"},
        {Effect::branch, "bra brx"},
        {Effect::call, "call"},
        {Effect::leave, "exit ret"},
        {Effect::trap, "trap"},
        {Effect::barrier, "bar barrier"},
        {Effect::warp_wide,
         "activemask elect ldmatrix match mma movmatrix redux shfl stmatrix vote wmma"},
        {Effect::fence, "fence membar"},
        {Effect::asynchronous, "cp mbarrier"},
    });
    return table;
}

enum class Modifier { space, strong, other };

/// Those of `ld`, `st`, `atom` and `red`, where a new one could change who sees an access.
const WordTable<Modifier>& access_modifiers() {
    static const auto table = word_table<Modifier>({
        {Modifier::space,
         "const global local param param::entry param::func shared shared::cluster shared::cta"},
        {Modifier::strong, "acq_rel acquire cv mmio relaxed release volatile"},
        {Modifier::other,
         "weak cta cluster gpu sys nc ca cg cs lu wb wt v2 v4 v8 noftz "
         "add and cas dec exch inc max min or xor "
         "L1::evict_first L1::evict_last L1::evict_normal L1::evict_unchanged L1::no_allocate "
         "L2::evict_first L2::evict_last L2::evict_normal L2::cache_hint L2::64B L2::128B "
         "L2::256B"},
    });
    return table;
}

std::optional<Modifier> access_modifier(std::string_view modifier) {
    const auto found = access_modifiers().find(modifier);
    return found == access_modifiers().end() ? std::nullopt : std::optional(found->second);
}

std::size_t address_position(const Instruction& instruction) {
    return instruction.opcode == "st" || instruction.opcode == "red" ? 0 : 1;
}

bool is_known_access(const Instruction& instruction) {
    if (instruction.operands.size() < 2 || type_of(instruction).empty()) {
        return false;
    }
    const Operand& address = instruction.operands[address_position(instruction)];
    return address.kind == Operand::Kind::address && address.items.size() == 1 &&
           std::ranges::all_of(instruction.modifiers, [](const std::string& modifier) {
               return type_bits(modifier) != 0 || access_modifier(modifier);
           });
}

bool has_known_form(const Instruction& instruction, Effect effect) {
    switch (effect) {
        case Effect::load:
        case Effect::store:
        case Effect::atomic:
            return is_known_access(instruction);
        case Effect::compute:
            return instruction.operands.size() >= (instruction.opcode == "createpolicy" ? 1 : 2);
        case Effect::branch:
            return instruction.operands.size() == (instruction.opcode == "bra" ? 1 : 2);
        case Effect::asynchronous:
            // Bulk copies can also write global memory.
            return instruction.opcode == "mbarrier" ||
                   (instruction.has("async") && !instruction.has("bulk"));
        default:
            return true;
    }
}

/// Whether the first operand is assigned.
bool has_result(const Instruction& instruction) {
    if (instruction.operands.empty() || instruction.operands[0].kind == Operand::Kind::address) {
        return false;
    }
    const std::string& opcode = instruction.opcode;
    if (opcode == "bar" || opcode == "barrier") {
        return instruction.has("red");
    }
    if (opcode == "call") {
        return instruction.operands[0].kind == Operand::Kind::list;
    }
    return opcode != "bra" && opcode != "brx" && opcode != "nanosleep" && opcode != "cp";
}

}  // namespace

Effect effect_of(const Instruction& instruction) {
    const auto found = opcode_effects().find(instruction.opcode);
    if (found == opcode_effects().end() || !has_known_form(instruction, found->second)) {
        return Effect::unknown;
    }
    return found->second == Effect::barrier && instruction.has("warp") ? Effect::warp_wide
                                                                       : found->second;
}

SpecialRegister special_register(const Operand& name) {
    static const auto table = word_table<SpecialRegister>({
        {SpecialRegister::id, "%tid %ntid %ctaid %nctaid"},
        {SpecialRegister::harmless, "WARP_SZ _ %nsmid %nwarpid"},
        {SpecialRegister::in_block,
         "%laneid %warpid %lanemask_eq %lanemask_ge %lanemask_gt %lanemask_le %lanemask_lt "
         "%dynamic_smem_size %total_smem_size"},
        {SpecialRegister::in_device,
         "%smid %gridid %clock %clock64 %clock_hi %globaltimer %globaltimer_hi %globaltimer_lo "
         "%envreg0 %envreg1 %envreg2 %is_explicit_cluster %clusterid %nclusterid %cluster_ctaid "
         "%cluster_nctaid %cluster_ctarank %cluster_nctarank"},
    });
    const auto found = table.find(name.text);
    const bool has_axis = name.component == "x" || name.component == "y" || name.component == "z";
    if (found == table.end() || (found->second == SpecialRegister::id && !has_axis)) {
        return SpecialRegister::unknown;
    }
    return found->second;
}

std::string_view space_of(const Instruction& instruction) {
    for (const std::string_view modifier : instruction.modifiers) {
        if (access_modifier(modifier) == Modifier::space) {
            return modifier.substr(0, modifier.find(':'));
        }
    }
    return {};
}

bool may_be_global(const Instruction& instruction) {
    const std::string_view space = space_of(instruction);
    return space.empty() || space == "global";
}

bool is_strong(const Instruction& instruction) {
    return std::ranges::any_of(instruction.modifiers, [](const std::string& modifier) {
        return access_modifier(modifier) == Modifier::strong;
    });
}

bool orders_memory(const Instruction& instruction) {
    return instruction.opcode == "fence" || instruction.opcode == "membar" ||
           instruction.has("acquire") || instruction.has("release") || instruction.has("acq_rel");
}

bool writes_memory(const Instruction& instruction) {
    const Effect effect = effect_of(instruction);
    return effect == Effect::store || effect == Effect::atomic || effect == Effect::surface_write ||
           (instruction.opcode == "wmma" && instruction.has("store"));
}

std::string_view type_of(const Instruction& instruction) {
    const auto& modifiers = instruction.modifiers;
    const auto found = std::find_if(modifiers.rbegin(), modifiers.rend(),
                                    [](const std::string& word) { return type_bits(word) != 0; });
    return found == modifiers.rend() ? std::string_view() : *found;
}

const Operand& address_of(const Instruction& instruction) {
    return instruction.operands[address_position(instruction)].items[0];
}

std::span<const Operand> values_of(const Instruction& access) {
    const Operand& values = access.operands[1 - address_position(access)];
    return values.kind == Operand::Kind::vector ? std::span(values.items) : std::span(&values, 1);
}

std::string move_type(const Instruction& access, const Operand& value) {
    return value.kind == Operand::Kind::number ? std::string(type_of(access))
                                               : fmt::format("b{}", type_bits(type_of(access)));
}

const std::string& callee_of(const Instruction& call) {
    return call.operands[call.operands.size() - 2].text;
}

std::vector<std::string_view> written_names(const Instruction& instruction) {
    std::vector<std::string_view> names;
    if (has_result(instruction)) {
        for_each_name(instruction.operands[0], [&](const Operand& name) {
            if (name.text != "_") {
                names.push_back(name.text);
            }
        });
    }
    return names;
}

std::vector<std::string_view> read_names(const Instruction& instruction) {
    std::vector<std::string_view> names;
    if (!instruction.guard.empty()) {
        names.push_back(instruction.guard);
    }
    for (std::size_t i = has_result(instruction) ? 1 : 0; i < instruction.operands.size(); ++i) {
        for_each_name(instruction.operands[i],
                      [&](const Operand& name) { names.push_back(name.text); });
    }
    return names;
}

std::string located(const Instruction& instruction) {
    return fmt::format("{:.80}, line {}", instruction.full_name(), instruction.line);
}

}  // namespace warpfit::ptx
