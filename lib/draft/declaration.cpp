#include "draft/declaration.hpp"

#include <algorithm>
#include <utility>

namespace warpfit::draft {
namespace {

/// The end of `a::b<c>::d`.
std::size_t end_of_type_name(Tokens tokens, std::size_t at) {
    at += text_at(tokens, at) == "::" ? 1 : 0;
    while (is_name_at(tokens, at)) {
        at = closing_angle(tokens, at + 1).value_or(at) + 1;
        if (text_at(tokens, at) != "::") {
            break;
        }
        ++at;
    }
    return at;
}

/// The end of `struct Name : Base {...}`, in which only the first word is certain.
std::size_t end_of_tagged_type(Tokens tokens, std::size_t at) {
    while (is_one_of(text_at(tokens, at), "struct class union enum")) {
        ++at;
    }
    at = end_of_type_name(tokens,
                          text_at(tokens, at) == "alignas" ? closing(tokens, at + 1) + 1 : at);
    if (is_one_of(text_at(tokens, at), "final : {")) {
        at = closing(tokens, find_outside_brackets(tokens, "{", at)) + 1;
    }
    return at;
}

/// 0 if the tokens start with no type.
std::size_t end_of_specifiers(Tokens tokens) {
    bool has_type = false;
    std::size_t at = 0;
    while (is_name_at(tokens, at) || (!has_type && text_at(tokens, at) == "::")) {
        const std::string& word = tokens[at].text;
        if (is_qualifier(word) || is_fundamental(word)) {
            has_type = has_type || is_fundamental(word);
            ++at;
        } else if (std::exchange(has_type, true)) {
            break;
        } else if (is_one_of(word, "struct class union enum")) {
            at = end_of_tagged_type(tokens, at);
        } else {
            at = word == "decltype" ? closing(tokens, at + 1) + 1 : end_of_type_name(tokens, at);
        }
    }
    return has_type ? std::min(at, tokens.size()) : 0;
}

std::size_t read_pointers_and_name(Tokens tokens, std::size_t at, Declaration& declaration) {
    for (; is_one_of(text_at(tokens, at), "* & &&") || is_qualifier(text_at(tokens, at)); ++at) {
        declaration.pointers += tokens[at].text == "*" ? 1 : 0;
        declaration.is_reference = declaration.is_reference || tokens[at].text[0] == '&';
    }
    if (is_name_at(tokens, at)) {
        declaration.name = tokens[at++].text;
    }
    return at;
}

bool read_declarator(Tokens tokens, Declaration& declaration) {
    std::size_t at = read_pointers_and_name(tokens, 0, declaration);
    if (declaration.name.empty() && text_at(tokens, at) == "(") {
        if (!is_one_of(text_at(tokens, at + 1), "* &")) {
            return false;
        }
        at = read_pointers_and_name(tokens, at + 1, declaration) + 1;
        declaration.points_to_array = text_at(tokens, at) == "[";
        declaration.is_function = text_at(tokens, at) == "(";
        if (!declaration.points_to_array) {
            return declaration.is_function;
        }
    }
    for (; text_at(tokens, at) == "["; at = closing(tokens, at) + 1) {
        declaration.lengths.push_back(slice(tokens, at + 1, closing(tokens, at)));
    }
    const std::string_view next = text_at(tokens, at);
    declaration.is_bit_field = next == ":";
    if (next == "=") {
        declaration.initializer = slice(tokens, at + 1);
    } else if (next == "(" || next == "{") {
        declaration.initializer = slice(tokens, at + 1, closing(tokens, at));
    }
    return next.empty() || is_one_of(next, "= ( { :");
}

}  // namespace

bool is_qualifier(std::string_view word) {
    return is_one_of(word,
                     "const constexpr volatile static extern inline register mutable typedef "
                     "typename restrict __restrict __restrict__ __device__ __host__ __shared__ "
                     "__constant__ __managed__ __grid_constant__ __global __local __constant "
                     "__private __read_only __write_only __read_write");
}

bool is_fundamental(std::string_view word) {
    return is_one_of(word, "void bool char short int long float double signed unsigned auto");
}

std::vector<Declaration> read_declarations(Tokens statement) {
    const std::size_t end = end_of_specifiers(statement);
    if (end == 0) {
        return {};
    }
    std::vector<Tokens> declarators = split_list(slice(statement, end));
    declarators.resize(std::max<std::size_t>(1, declarators.size()));
    std::vector<Declaration> declarations;
    for (const Tokens declarator : declarators) {
        if (!read_declarator(declarator, declarations.emplace_back(slice(statement, 0, end)))) {
            return {};
        }
    }
    return declarations;
}

}  // namespace warpfit::draft
