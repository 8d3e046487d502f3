#include "draft/constants.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace warpfit::draft {
namespace {

using Result = std::optional<Constant>;

Result checked(double value, bool is_real) {
    return std::abs(value) <= 0x1p53
               ? Result({.value = is_real ? value : std::trunc(value), .is_real = is_real})
               : std::nullopt;
}

Result combine(std::string_view sign, const Constant& a, const Constant& b) {
    const double x = a.value;
    const double y = b.value;
    const std::pair<std::string_view, double> arithmetic[] = {
        {"+", x + y}, {"-", x - y}, {"*", x * y}, {"/", y != 0 ? x / y : NAN}};
    for (const auto& [text, value] : arithmetic) {
        if (text == sign) {
            return checked(value, a.is_real || b.is_real);
        }
    }
    const std::pair<std::string_view, double> integral[] = {{"%", std::fmod(x, y)},
                                                            {"<<", x * std::exp2(y)},
                                                            {">>", x * std::exp2(-y)},
                                                            {"&", a.whole() & b.whole()},
                                                            {"|", a.whole() | b.whole()},
                                                            {"^", a.whole() ^ b.whole()},
                                                            {"&&", x != 0 && y != 0},
                                                            {"||", x != 0 || y != 0},
                                                            {"==", x == y},
                                                            {"!=", x != y},
                                                            {"<", x < y},
                                                            {">", x > y},
                                                            {"<=", x <= y},
                                                            {">=", x >= y}};
    return checked(std::ranges::find(integral, sign, [](auto& row) { return row.first; })->second,
                   false);
}

bool names_number_type(std::string_view word) {
    return is_one_of(word,
                     "const unsigned signed int long short char float double uint size_t "
                     "int32_t uint32_t int64_t uint64_t");
}

class ConstantReader {
public:
    ConstantReader(Tokens tokens, const ConstantLookup& lookup)
        : tokens_(tokens), lookup_(lookup) {}

    Result read() {
        Result result = conditional();
        return at_ == tokens_.size() ? result : std::nullopt;
    }

private:
    bool take(std::string_view text) {
        const bool found = text_at(tokens_, at_) == text;
        at_ += found ? 1 : 0;
        return found;
    }

    Result conditional() {
        const Nesting nesting(depth_);
        Result condition = binary(1);
        if (!condition || !take("?")) {
            return condition;
        }
        const Result yes = conditional();
        const Result no = yes && take(":") ? conditional() : std::nullopt;
        return no && condition->value != 0 ? yes : no;
    }

    Result binary(int least_precedence) {
        Result left = operand();
        for (auto sign = binary_operator_at(tokens_, at_);
             left && sign && sign->precedence >= least_precedence;
             sign = binary_operator_at(tokens_, at_)) {
            at_ += sign->length;
            const Result right = binary(sign->precedence + 1);
            left = right ? combine(sign->text, *left, *right) : std::nullopt;
        }
        return left;
    }

    Result operand() {
        const Nesting nesting(depth_);
        if (at_ >= tokens_.size() || nesting.too_deep()) {
            return std::nullopt;
        }
        const Token& first = tokens_[at_++];
        if (is_one_of(first.text, "+ - !")) {
            const Result inner = operand();
            return inner ? combine(first.text == "!" ? "==" : first.text, {}, *inner) : inner;
        }
        if (first.text == "(" && names_number_type(text_at(tokens_, at_))) {
            return cast_ending_at(closing(tokens_, at_ - 1));
        }
        if (first.text == "static_cast") {
            return cast_ending_at(closing_angle(tokens_, at_).value_or(tokens_.size()));
        }
        if (first.text == "(") {
            const Result inner = conditional();
            return take(")") ? inner : std::nullopt;
        }
        return first.kind == Token::Kind::name ? named(first.text) : number_of(first);
    }

    Result cast_ending_at(std::size_t end) {
        const Tokens type = slice(tokens_, at_, end);
        at_ = end + 1;
        const Result inner = operand();
        return inner ? checked(inner->value, contains(type, "float") || contains(type, "double"))
                     : inner;
    }

    Result named(std::string name) {
        if (name == "true" || name == "false") {
            return Constant{.value = name == "true" ? 1.0 : 0.0};
        }
        while (take("::")) {
            name = text_at(tokens_, at_++);
        }
        while (take(".")) {
            name.append(".").append(text_at(tokens_, at_++));
        }
        return lookup_(name);
    }

    Tokens tokens_;
    const ConstantLookup& lookup_;
    std::size_t at_ = 0;
    int depth_ = 0;
};

}  // namespace

std::optional<Constant> number_of(const Token& token) {
    if (token.kind != Token::Kind::number) {
        return std::nullopt;
    }
    std::string digits = token.text;
    std::erase(digits, '\'');
    const bool is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    const bool is_real = digits.find_first_of(is_hexadecimal ? ".pP" : ".eE") != std::string::npos;
    Result number =
        checked(is_real ? std::strtod(digits.c_str(), nullptr)
                        : static_cast<double>(std::strtoull(digits.c_str(), nullptr, 0)),
                is_real);
    if (number) {
        number->macro = token.macro;
    }
    return number;
}

std::optional<Constant> evaluate_constant(Tokens expression, const ConstantLookup& lookup) {
    return ConstantReader(expression, lookup).read();
}

}  // namespace warpfit::draft
