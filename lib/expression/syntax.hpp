#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expression/object.hpp"

namespace warpfit::expression {

constexpr std::size_t max_length = 16384;
constexpr int max_depth = 100;
constexpr int max_loop_variables = 8;

struct Token {
    enum class Kind { number, string, name, symbol, end };

    Kind kind = Kind::end;  ///< Keywords are symbols.
    std::string text;       ///< A string's is its value.
    Object number = whole(0);
    std::size_t column = 0;
};

/// The last token is the end. Throws InputError.
std::vector<Token> tokenize(std::string_view text);
bool is_keyword(std::string_view word);

/// Throws an InputError that ends in ` in "TEXT"` and the hint.
[[noreturn]] void refuse(std::string_view cause, std::string_view text, std::string_view hint = "");

enum class Relation { equal, unequal, less, at_most, greater, at_least, in, not_in };

/// For any relation but `in` and `not_in`.
template <class Ordering>
Object satisfies(Relation relation, Ordering order) {
    switch (relation) {
        case Relation::equal:
            return boolean(order == 0);
        case Relation::unequal:
            return boolean(order != 0);
        case Relation::less:
            return boolean(order < 0);
        case Relation::at_most:
            return boolean(order <= 0);
        case Relation::greater:
            return boolean(order > 0);
        default:
            return boolean(order >= 0);
    }
}

struct Function;

struct Node {
    enum class Kind {
        number,
        name,           ///< Reads `values[slot]`.
        loop_variable,  ///< Reads the variable of the enclosing loop with this slot.
        string,
        arithmetic,
        comparison,  ///< A chain, with a relation between each two children.
        logical_and,
        logical_or,
        logical_not,
        conditional,  ///< Condition, then, else.
        list,
        tuple,
        index,
        call,
        comprehension,  ///< The item, then its loops and conditions.
        loop
    };

    Kind kind = Kind::number;
    Arithmetic operation = Arithmetic::add;
    int slot = 0;
    int depth = 1;
    Object number = whole(0);
    std::vector<Node> children;
    std::vector<Relation> relations;
    const Function* function = nullptr;
    std::string text;  ///< A name, or a string's value.
};

/// The syntax tree, with no slots assigned yet. Throws InputError.
Node parse_tree(std::string_view text);

}  // namespace warpfit::expression
