#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "expression/syntax.hpp"

namespace warpfit::expression {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
    return letter == '_' || (letter > 0 && std::isalnum(letter) != 0);
}

class Tokenizer {
public:
    explicit Tokenizer(std::string_view text) : text_(text) {}

    Token next() {
        at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
        const std::size_t column = at_ + 1;
        Token token;
        if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
            token = number();
        } else if (is_word_letter(peek())) {
            token = word();
        } else if (peek() == '"' || peek() == '\'') {
            token = quoted();
        } else if (at_ < text_.size()) {
            token = symbol();
        }
        token.column = column;
        return token;
    }

private:
    char peek(std::size_t ahead = 0) const {
        return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
    }

    Token number() {
        const std::size_t start = at_;
        const auto prefix = std::string_view("xXoObB").find(peek(1));
        const int base = peek() == '0' && prefix < 6 ? std::array{16, 8, 2}[prefix / 2] : 10;
        while (is_word_letter(peek()) || peek() == '.') {
            const bool exponent = base == 10 && (peek() == 'e' || peek() == 'E');
            at_ += exponent && (peek(1) == '+' || peek(1) == '-') ? 2 : 1;
        }
        const std::string written(text_.substr(start, at_ - start));
        std::string digits = written.substr(base == 10 ? 0 : 2);
        std::erase(digits, '_');
        const char* const end = digits.data() + digits.size();
        const bool is_real = base == 10 && digits.find_first_of(".eE") != std::string::npos;
        Object value = is_real ? real(0) : whole(0);
        const auto read = is_real ? std::from_chars(digits.data(), end, value.real)
                                  : std::from_chars(digits.data(), end, value.integer, base);
        if (read.ec == std::errc::result_out_of_range) {
            refuse(fmt::format("the number {:.40} does not fit in 64 bits", written), text_);
        }
        const bool octal_in_c = !is_real && base == 10 && digits[0] == '0' && value.integer != 0;
        if (read.ec != std::errc() || read.ptr != end || octal_in_c) {
            refuse(fmt::format("bad number {:.40}", written), text_);
        }
        return {Token::Kind::number, written, value};
    }

    Token word() {
        if (text_.substr(at_).starts_with("math.")) {
            at_ += 5;
        }
        std::string name;
        for (; is_word_letter(peek()); ++at_) {
            name += peek();
        }
        return {is_keyword(name) ? Token::Kind::symbol : Token::Kind::name, name};
    }

    Token quoted() {
        const char quote = text_[at_++];
        std::string value;
        for (; peek() != quote; ++at_) {
            if (at_ >= text_.size() || peek() == '\n') {
                refuse("a string is not closed", text_);
            }
            if (peek() == '\\') {
                ++at_;
                if (peek() != '\\' && peek() != '"' && peek() != '\'') {
                    refuse("only a quote or a backslash may be escaped", text_);
                }
            }
            value += peek();
        }
        ++at_;
        return {Token::Kind::string, value};
    }

    Token symbol() {
        const std::string_view rest = text_.substr(at_);
        for (const std::string_view known :
             {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"}) {
            if (rest.starts_with(known)) {
                at_ += 2;
                return {Token::Kind::symbol, std::string(known)};
            }
        }
        if (std::isgraph(static_cast<unsigned char>(rest[0])) == 0) {
            refuse(fmt::format("unexpected character at column {}", at_ + 1), text_);
        }
        return {Token::Kind::symbol, std::string(1, text_[at_++])};
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

}  // namespace

bool is_keyword(std::string_view word) {
    constexpr std::array<std::string_view, 12> keywords = {
        "and", "or", "not", "in", "if", "else", "for", "is", "lambda", "True", "False", "None"};
    return std::ranges::find(keywords, word) != keywords.end();
}

void refuse(std::string_view cause, std::string_view text, std::string_view hint) {
    constexpr std::size_t shown = 200;
    throw InputError(fmt::format("{} in \"{}{}\"{}", cause, printable(text.substr(0, shown)),
                                 text.size() > shown ? "..." : "", hint));
}

std::vector<Token> tokenize(std::string_view text) {
    if (text.size() > max_length) {
        refuse(fmt::format("more than {} characters", max_length), text);
    }
    Tokenizer tokenizer(text);
    std::vector<Token> tokens = {tokenizer.next()};
    while (tokens.back().kind != Token::Kind::end) {
        tokens.push_back(tokenizer.next());
    }
    return tokens;
}

}  // namespace warpfit::expression
