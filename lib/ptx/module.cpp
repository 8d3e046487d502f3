#include "ptx/module.hpp"

#include <algorithm>
#include <charconv>

namespace warpfit::ptx {

std::string Operand::full_name() const { return component.empty() ? text : text + '.' + component; }

std::optional<std::int64_t> Operand::integer() const {
    return kind == Kind::number ? parse_integer(text) : std::nullopt;
}

bool Instruction::has(std::string_view modifier) const {
    return std::ranges::find(modifiers, modifier) != modifiers.end();
}

std::string Instruction::full_name() const {
    std::string name = opcode;
    for (const std::string& modifier : modifiers) {
        name.append(".").append(modifier);
    }
    return name;
}

int Variable::element_bits() const {
    for (const std::string& qualifier : qualifiers) {
        if (const int bits = type_bits(qualifier)) {
            return bits;
        }
    }
    return 0;
}

std::optional<std::int64_t> Variable::bytes() const {
    std::int64_t total = element_bits() / 8;
    for (const std::string& qualifier : qualifiers) {
        total *= qualifier == "v2" ? 2 : qualifier == "v4" ? 4 : 1;
    }
    for (const std::string& dimension : dimensions) {
        const auto length = parse_integer(dimension);
        if (!length || __builtin_mul_overflow(total, *length, &total)) {
            return std::nullopt;
        }
    }
    return total > 0 ? std::optional(total) : std::nullopt;
}

const Directive* Function::directive(std::string_view wanted) const {
    const auto found = std::ranges::find(directives, wanted, &Directive::name);
    return found == directives.end() ? nullptr : &*found;
}

std::string_view Module::directive(std::string_view name) const {
    for (const auto& item : items) {
        if (const auto* found = std::get_if<Directive>(&item); found && found->name == name) {
            return found->text;
        }
    }
    return {};
}

int type_bits(std::string_view type) {
    if (type == "f16x2" || type == "bf16x2") {
        return 32;
    }
    if (type == "bf16") {
        return 16;
    }
    if (type.empty() || std::string_view("bsuf").find(type[0]) == std::string_view::npos) {
        return 0;
    }
    type.remove_prefix(1);
    for (const auto& [digits, bits] :
         {std::pair{"8", 8}, {"16", 16}, {"32", 32}, {"64", 64}, {"128", 128}}) {
        if (type == digits) {
            return bits;
        }
    }
    return 0;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    text.remove_suffix(text.ends_with('U') ? 1 : 0);
    int base = text.starts_with('0') ? 8 : 10;
    if (text.starts_with("0x") || text.starts_with("0X")) {
        base = 16;
    } else if (text.starts_with("0b") || text.starts_with("0B")) {
        base = 2;
    }
    text.remove_prefix(base == 16 || base == 2 ? 2 : 0);
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
    if (error != std::errc{} || end != text.end()) {
        return std::nullopt;
    }
    return static_cast<std::int64_t>(negative ? 0 - value : value);
}

}  // namespace warpfit::ptx
