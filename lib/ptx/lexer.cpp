#include "ptx/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace warpfit::ptx {
namespace {

constexpr std::size_t longest_token = 1 << 20;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           is_digit(letter) || letter == '_' || letter == '$';
}

}  // namespace

Lexer::Lexer(std::string_view text, std::string_view origin) : rest_(text), origin_(origin) {
    advance();
}

Token Lexer::take() {
    const Token taken = next_;
    advance();
    return taken;
}

void Lexer::fail(std::string_view problem) const {
    throw InputError(fmt::format("{}: line {}: {}", origin_, next_.line, problem));
}

void Lexer::skip_space() {
    while (!rest_.empty()) {
        const char first = rest_[0];
        std::size_t length = 1;
        if (first == '\n') {
            ++next_.line;
        } else if (first == '/' && rest_.starts_with("//")) {
            length = std::min(rest_.find('\n'), rest_.size());
        } else if (first == '/' && rest_.starts_with("/*")) {
            length = rest_.find("*/", 2);
            if (length == std::string_view::npos) {
                fail("a comment is never closed");
            }
            length += 2;
            next_.line += static_cast<int>(std::ranges::count(rest_.substr(0, length), '\n'));
        } else if (first != ' ' && first != '\t' && first != '\r' && first != '\f') {
            return;
        }
        rest_.remove_prefix(length);
    }
}

std::size_t Lexer::word_end(std::size_t from) const {
    const char* const letters = rest_.data();
    const std::size_t size = rest_.size();
    while (from < size && is_word_letter(letters[from])) {
        ++from;
    }
    return from;
}

std::size_t Lexer::number_end() const {
    std::size_t end = word_end(0);
    if (rest_.substr(end).starts_with('.')) {
        end = word_end(end + 1);
    }
    // The sign of a decimal exponent, as in 1.5e-3. In 0x1e-3 the minus is an operator.
    const bool has_exponent = (rest_[end - 1] == 'e' || rest_[end - 1] == 'E') &&
                              rest_.find_first_not_of("0123456789.") == end - 1;
    if (has_exponent && end < rest_.size() && (rest_[end] == '+' || rest_[end] == '-')) {
        end = word_end(end + 1);
    }
    return end;
}

std::size_t Lexer::string_end() const {
    const std::size_t end = rest_.find_first_of("\"\n", 1);
    if (end == std::string_view::npos || rest_[end] == '\n') {
        fail("a string is never closed");
    }
    return end + 1;
}

void Lexer::advance() {
    const std::size_t before = rest_.size();
    skip_space();
    next_.follows_space = rest_.size() != before;
    if (rest_.empty()) {
        next_.kind = Token::Kind::end;
        next_.text = {};
        return;
    }
    const char first = rest_[0];
    const bool word_follows = rest_.size() > 1 && is_word_letter(rest_[1]);
    std::size_t length = 1;
    if (is_digit(first)) {
        next_.kind = Token::Kind::number;
        length = number_end();
    } else if (is_word_letter(first) || (first == '%' && word_follows)) {
        next_.kind = Token::Kind::name;
        length = word_end(1);
    } else if (first == '.' && word_follows) {
        next_.kind = Token::Kind::dotted;
        length = word_end(1);
        while (rest_.substr(length).starts_with("::")) {
            length = word_end(length + 2);
        }
    } else if (first == '"') {
        next_.kind = Token::Kind::string;
        length = string_end();
    } else if (std::string_view(",;:{}[]()<>=+-*/%!~&|^?@").find(first) != std::string_view::npos) {
        next_.kind = Token::Kind::punctuation;
    } else if (first == '#') {
        fail("PTX with preprocessor lines must go through the C preprocessor first");
    } else {
        fail(fmt::format("the byte 0x{:02x} is not PTX", static_cast<unsigned char>(first)));
    }
    if (length > longest_token) {
        fail(fmt::format("a word is longer than {} characters", longest_token));
    }
    next_.text = rest_.substr(0, length);
    rest_.remove_prefix(length);
}

}  // namespace warpfit::ptx
