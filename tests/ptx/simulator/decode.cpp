#include <span>
#include <stdexcept>

#include "decoded.hpp"

namespace warpfit::ptx::testing {
namespace {

// clang-format off
const std::map<std::string, Op> ops{
    {"abs", Op::abs}, {"add", Op::add}, {"and", Op::bit_and}, {"bfe", Op::bfe}, {"bfi", Op::bfi},
    {"cvt", Op::cvt}, {"cvta", Op::mov}, {"div", Op::div}, {"fma", Op::fma}, {"mad", Op::mad},
    {"max", Op::max}, {"min", Op::min}, {"mov", Op::mov}, {"mul", Op::mul}, {"neg", Op::neg},
    {"not", Op::bit_not}, {"or", Op::bit_or}, {"prmt", Op::prmt}, {"rem", Op::rem},
    {"selp", Op::selp}, {"setp", Op::setp}, {"shf", Op::shf}, {"shl", Op::shl}, {"shr", Op::shr},
    {"sub", Op::sub}, {"xor", Op::bit_xor}, {"ld", Op::ld}, {"st", Op::st}, {"atom", Op::atom},
    {"bra", Op::bra}, {"brx", Op::bra}, {"call", Op::call}, {"ret", Op::ret}, {"bar", Op::barrier},
    {"barrier", Op::barrier}, {"exit", Op::exit}};
// clang-format on

void decode_modifiers(const Instruction& instruction, Step& step) {
    bool has_type = false;
    for (const std::string& word : instruction.modifiers) {
        if (const int bits = word == "pred" ? 1 : type_bits(word)) {
            (has_type ? step.source_bits : step.bits) = bits;
            (has_type ? step.source_is_signed : step.is_signed) = word[0] == 's';
            step.is_float |= word[0] == 'f';
            has_type = true;
        } else if (ops.contains(word)) {
            step.inner = ops.at(word);
        }
    }
    const auto has = [&](auto... words) { return (instruction.has(words) || ...); };
    step.wide = has("wide");
    step.high = has("hi", "l");
    step.non_coherent = has("nc");
    step.if_less = has("lt", "le", "ne", "lo", "ls");
    step.if_equal = has("eq", "le", "ge", "ls", "hs");
    step.if_greater = has("gt", "ge", "ne", "hi", "hs");
}

class Decoder {
public:
    Decoder(DecodedModule& module, const std::function<std::uint64_t(std::size_t)>& allocate)
        : module_(module), allocate_(allocate) {}

    Routine decode(const Function& function) {
        for (const Variable& result : function.results) {
            routine_.results.push_back(declare(result));
        }
        for (const Variable& parameter : function.parameters) {
            routine_.parameters.push_back(declare(parameter));
        }
        find_labels(function);
        for (const Statement& statement : function.body) {
            if (const auto* instruction = std::get_if<Instruction>(&statement)) {
                routine_.steps.push_back(step_of(*instruction));
            } else if (const auto* variable = std::get_if<Variable>(&statement)) {
                declare(*variable);
            } else if (std::holds_alternative<OpenScope>(statement)) {
                scopes_.emplace_back();
            } else if (std::holds_alternative<CloseScope>(statement)) {
                scopes_.pop_back();
            }
        }
        routine_.steps.push_back({.op = Op::ret});
        return routine_;
    }

private:
    void find_labels(const Function& function) {
        std::size_t steps = 0;
        for (const Statement& statement : function.body) {
            steps += std::holds_alternative<Instruction>(statement) ? 1 : 0;
            if (const auto* label = std::get_if<Label>(&statement)) {
                labels_[label->name] = steps;
            } else if (const auto* table = std::get_if<BranchTable>(&statement)) {
                tables_[table->name] = table->targets;
            }
        }
    }

    Place declare(const Variable& variable) {
        auto& scope = scopes_.back();
        for (std::int64_t i = 0; i < variable.count.value_or(0); ++i) {
            scope[variable.name + std::to_string(i)] = {Place::reg, routine_.registers++};
        }
        if (variable.space == "reg") {
            return scope[variable.name] = {Place::reg, routine_.registers++};
        }
        const auto bytes = static_cast<std::size_t>(variable.bytes().value());
        if (variable.space == "shared") {
            return scope[variable.name] = {Place::literal, allocate_(bytes)};
        }
        const std::size_t start = routine_.frame_bytes;
        routine_.frame_bytes += (bytes + 15) / 16 * 16;
        return scope[variable.name] = {.kind = Place::in_frame, .value = start, .bytes = bytes};
    }

    Place place_named(const Operand& name) const {
        for (std::size_t depth = scopes_.size(); depth-- > 0;) {
            if (scopes_[depth].contains(name.text)) {
                return scopes_[depth].at(name.text);
            }
        }
        const std::map<std::string, int> ids{
            {"%tid", 0}, {"%ntid", 3}, {"%ctaid", 6}, {"%nctaid", 9}};
        if (ids.contains(name.text)) {
            return {Place::id,
                    static_cast<std::uint64_t>(ids.at(name.text) + name.component.at(0) - 'x')};
        }
        if (!module_.variables.contains(name.text)) {
            throw std::runtime_error("the simulator finds no " + name.text);
        }
        return {Place::literal, module_.variables.at(name.text)};
    }

    void add_places(const Operand& operand, std::vector<Place>& places) const {
        if (operand.kind == Operand::Kind::name) {
            places.push_back(place_named(operand));
            places.back().offset = operand.offset;
            places.back().negated = operand.negated;
        } else if (operand.kind == Operand::Kind::number) {
            const bool is_float = operand.text.starts_with("0f");
            const auto bits =
                parse_integer(is_float ? "0x" + operand.text.substr(2) : operand.text);
            places.push_back({Place::literal, static_cast<std::uint64_t>(bits.value())});
        }
        for (const Operand& item : operand.items) {
            add_places(item, places);
        }
    }

    Step step_of(const Instruction& instruction) const {
        if (!ops.contains(instruction.opcode)) {
            throw std::runtime_error("the simulator lacks " + instruction.full_name());
        }
        Step step{.op = ops.at(instruction.opcode)};
        decode_modifiers(instruction, step);
        if (!instruction.guard.empty()) {
            step.guard = place_named({.text = instruction.guard});
            step.guard.negated = instruction.guard_negated;
        }
        std::span operands(instruction.operands);
        if (step.op == Op::bra) {
            const std::string& target = operands.back().text;
            for (const auto& label :
                 tables_.contains(target) ? tables_.at(target) : std::vector{target}) {
                step.targets.push_back(labels_.at(label));
            }
            operands = operands.first(operands.size() - 1);
        } else if (step.op == Op::call ? operands[0].kind == Operand::Kind::list
                                       : step.op != Op::st && step.op < Op::bra) {
            add_places(operands[0], step.results);
            operands = operands.subspan(1);
        }
        if (step.op == Op::call) {
            step.callee = operands[0].text;
            operands = operands.subspan(1);
        }
        for (const Operand& operand : operands) {
            add_places(operand, step.sources);
        }
        return step;
    }

    DecodedModule& module_;
    const std::function<std::uint64_t(std::size_t)>& allocate_;
    Routine routine_;
    std::vector<std::map<std::string, Place>> scopes_{1};
    std::map<std::string, std::size_t> labels_;
    std::map<std::string, std::vector<std::string>> tables_;
};

}  // namespace

DecodedModule decode(const Module& module,
                     const std::function<std::uint64_t(std::size_t)>& allocate) {
    DecodedModule decoded;
    for (const auto& item : module.items) {
        if (const auto* variable = std::get_if<Variable>(&item)) {
            if (!variable->initializer.empty()) {
                throw std::runtime_error("the simulator lacks initializers, as of " +
                                         variable->name);
            }
            decoded.variables[variable->name] = allocate(variable->bytes().value());
        } else if (const auto* function = std::get_if<Function>(&item);
                   function && function->is_defined) {
            decoded.routines[function->name] = Decoder(decoded, allocate).decode(*function);
        }
    }
    return decoded;
}

}  // namespace warpfit::ptx::testing
