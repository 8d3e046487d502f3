#include "draft/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace warpfit::draft {
namespace {

/// Template arguments are rarely longer, and looking further would make `<` quadratic.
constexpr std::size_t max_template_tokens = 256;

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

bool continues_name(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

std::string with_lines_joined(std::string_view text) {
    std::string joined;
    for (const char letter : text) {
        if (letter == '\n' && joined.ends_with('\\')) {
            joined.pop_back();
        } else if (letter != '\r') {
            joined += letter;
        }
    }
    return joined;
}

std::size_t number_length(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && (continues_name(text[at]) || text[at] == '.' || text[at] == '\'' ||
                                ((text[at] == '+' || text[at] == '-') &&
                                 is_one_of(text.substr(at - 1, 1), "e E p P")))) {
        ++at;
    }
    return at;
}

/// A quote that is never closed, as in `#error don't`, ends with its line.
std::size_t quoted_length(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && text[at] != text[0] && text[at] != '\n') {
        at += text[at] == '\\' ? 2 : 1;
    }
    return at < text.size() && text[at] == text[0] ? at + 1 : at;
}

std::size_t raw_string_length(std::string_view text) {
    const std::string end = ")" + std::string(text.substr(2, text.find('(') - 2)) + '"';
    return std::min(text.find(end), text.size()) + end.size();
}

std::pair<Token::Kind, std::size_t> first_token(std::string_view text) {
    if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
        return {Token::Kind::number, number_length(text)};
    }
    if (text.starts_with("R\"")) {
        return {Token::Kind::quoted, raw_string_length(text)};
    }
    if (continues_name(text[0])) {
        return {Token::Kind::name, std::ranges::find_if_not(text, continues_name) - text.begin()};
    }
    if (text[0] == '"' || text[0] == '\'') {
        return {Token::Kind::quoted, quoted_length(text)};
    }
    if (is_one_of(text.substr(0, 3), "<<< <<= >>= ...")) {
        return {Token::Kind::symbol, 3};
    }
    const bool is_pair =
        is_one_of(text.substr(0, 2), ":: -> ++ -- << <= >= == != && || += -= *= /= %= &= |= ^= ##");
    return {Token::Kind::symbol, is_pair ? 2 : 1};
}

int bracket_step(const Token& token) {
    const char first = token.kind == Token::Kind::symbol ? token.text[0] : ' ';
    return (first == '(' || first == '[' || first == '{') -
           (first == ')' || first == ']' || first == '}');
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
    const std::string joined = with_lines_joined(text);
    std::vector<Token> tokens;
    Token next{.starts_line = true};
    for (std::string_view rest = joined; !rest.empty();) {
        std::size_t length = 1;
        if (rest.starts_with("//")) {
            length = rest.find('\n');
        } else if (rest.starts_with("/*")) {
            length = std::min(rest.find("*/", 2), rest.size()) + 2;
            next.after_space = true;
        } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
            next.starts_line = next.starts_line || rest[0] == '\n';
            next.after_space = true;
        } else {
            std::tie(next.kind, length) = first_token(rest);
            next.text = rest.substr(0, length);
            tokens.push_back(std::exchange(next, {}));
        }
        rest.remove_prefix(std::min(length, rest.size()));
    }
    return tokens;
}

std::string_view text_at(Tokens tokens, std::size_t at) {
    return at < tokens.size() ? tokens[at].text : std::string_view();
}

bool is_name_at(Tokens tokens, std::size_t at) {
    return at < tokens.size() && tokens[at].kind == Token::Kind::name;
}

bool is_one_of(std::string_view word, std::string_view words) {
    if (word.empty() || word.find(' ') != std::string_view::npos) {
        return false;
    }
    for (auto at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
            return true;
        }
    }
    return false;
}

bool contains(Tokens tokens, std::string_view text) {
    return std::ranges::find(tokens, text, &Token::text) != tokens.end();
}

Tokens slice(Tokens tokens, std::size_t begin, std::size_t end) {
    end = std::min(end, tokens.size());
    return begin < end ? tokens.subspan(begin, end - begin) : Tokens();
}

std::size_t closing(Tokens tokens, std::size_t open) {
    int depth = 0;
    for (std::size_t at = open; at < tokens.size(); ++at) {
        depth += bracket_step(tokens[at]);
        if (depth <= 0) {
            return at;
        }
    }
    return tokens.size();
}

std::optional<std::size_t> closing_angle(Tokens tokens, std::size_t open) {
    if (text_at(tokens, open) != "<") {
        return std::nullopt;
    }
    tokens = slice(tokens, 0, open + max_template_tokens);
    int depth = 0;
    for (std::size_t at = open; at < tokens.size(); ++at) {
        const std::string& text = tokens[at].text;
        depth += (text == "<") - (text == ">");
        if (depth == 0) {
            return at;
        }
        if (is_one_of(text, "( [")) {
            at = closing(tokens, at);
        } else if (is_one_of(text, "; { } ) ] && || ?")) {
            break;
        }
    }
    return std::nullopt;
}

std::size_t find_outside_brackets(Tokens tokens, std::string_view symbols, std::size_t from) {
    for (std::size_t at = from; at < tokens.size(); ++at) {
        if (tokens[at].kind == Token::Kind::symbol && is_one_of(tokens[at].text, symbols)) {
            return at;
        }
        if (bracket_step(tokens[at]) > 0) {
            at = closing(tokens, at);
        }
    }
    return tokens.size();
}

std::vector<Tokens> split_list(Tokens tokens) {
    std::vector<Tokens> items;
    for (std::size_t begin = 0, at = 0; begin < tokens.size(); ++at) {
        at = find_outside_brackets(tokens, ", <", at);
        if (text_at(tokens, at) == "<") {
            at = closing_angle(tokens, at).value_or(at);
        } else {
            items.push_back(slice(tokens, begin, at));
            begin = at + 1;
        }
    }
    return items;
}

std::optional<BinaryOperator> binary_operator_at(Tokens tokens, std::size_t at) {
    constexpr std::string_view levels[] = {"||",    "&&",        "|",  "^",   "&",
                                           "== !=", "< > <= >=", "<<", "+ -", "* / %"};
    const std::string_view text = text_at(tokens, at);
    if (text == ">" && text_at(tokens, at + 1) == ">") {
        return BinaryOperator{">>", 8, 2};
    }
    for (int level = 0; level < std::ssize(levels); ++level) {
        if (is_one_of(text, levels[level])) {
            return BinaryOperator{text, level + 1};
        }
    }
    return std::nullopt;
}

}  // namespace warpfit::draft
