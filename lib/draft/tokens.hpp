#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpfit::draft {

/// A token of C++ or OpenCL C. `>>` is two tokens, since it may close two template lists.
struct Token {
    enum class Kind { name, number, quoted, symbol };

    Kind kind = Kind::symbol;
    std::string text;
    bool starts_line = false;
    bool after_space = false;
    /// For a number that is the whole value of a macro, the macro's name.
    std::string macro;
};
using Tokens = std::span<const Token>;

/// Drops comments and joins continued lines. Any text has tokens.
std::vector<Token> tokenize(std::string_view text);

/// The text of the token at `at`; empty past the end.
std::string_view text_at(Tokens tokens, std::size_t at);
bool is_name_at(Tokens tokens, std::size_t at);
/// Whether `word` is among the blank-separated `words`.
bool is_one_of(std::string_view word, std::string_view words);
bool contains(Tokens tokens, std::string_view text);

/// The tokens from `begin` up to `end`, either of which may lie past the last.
Tokens slice(Tokens tokens, std::size_t begin, std::size_t end = std::dynamic_extent);
/// Where the `(`, `[` or `{` at `open` closes; the end if it never does.
std::size_t closing(Tokens tokens, std::size_t open);
/// Where the `<` at `open` closes, if it can start a list of template arguments.
std::optional<std::size_t> closing_angle(Tokens tokens, std::size_t open);
/// The first of the blank-separated `symbols` from `from` on that is in no brackets, or the end.
std::size_t find_outside_brackets(Tokens tokens, std::string_view symbols, std::size_t from = 0);
/// The items of a list with commas, which may hold template arguments.
std::vector<Tokens> split_list(Tokens tokens);

struct BinaryOperator {
    std::string_view text;
    int precedence = 0;      ///< From 1 for `||` to 10 for `*`.
    std::size_t length = 1;  ///< In tokens.
};
std::optional<BinaryOperator> binary_operator_at(Tokens tokens, std::size_t at);

/// Recursion over users' source stops at this depth.
constexpr int max_nesting = 64;

/// Counts one level of recursion for as long as it lives.
class Nesting {
public:
    explicit Nesting(int& depth) : depth_(++depth) {}
    Nesting(const Nesting&) = delete;
    ~Nesting() { --depth_; }

    bool too_deep() const { return depth_ > max_nesting; }

private:
    int& depth_;
};

}  // namespace warpfit::draft
