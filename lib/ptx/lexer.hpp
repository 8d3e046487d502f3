#pragma once

#include <string>
#include <string_view>

namespace warpfit::ptx {

struct Token {
    enum class Kind {
        name,    ///< `ld`, `%r1`, `$L__BB0_1`.
        dotted,  ///< `.global`, `.L2::128B`.
        number,
        string,
        punctuation,  ///< One character.
        end,
    };

    Kind kind = Kind::end;
    std::string_view text;
    int line = 1;
    bool follows_space = false;  ///< White space or a comment stands before it.
};

/// Cuts PTX into tokens, one at a time, and drops comments.
class Lexer {
public:
    /// Errors start with `origin`. Both views must outlive the lexer.
    Lexer(std::string_view text, std::string_view origin);

    const Token& peek() const { return next_; }
    Token take();

    /// Throws an InputError that names the line of the next token.
    [[noreturn]] void fail(std::string_view problem) const;

private:
    void advance();
    void skip_space();
    std::size_t word_end(std::size_t from) const;
    std::size_t number_end() const;
    std::size_t string_end() const;

    std::string_view rest_;
    std::string_view origin_;
    Token next_;
};

}  // namespace warpfit::ptx
