#include "ptx/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "ptx/lexer.hpp"

namespace warpfit::ptx {
namespace {

constexpr int deepest_scope = 64;
constexpr int deepest_operand = 4;
constexpr std::size_t longest_expression = 1024;
constexpr std::size_t most_qualifiers = 16;

bool is_linkage(std::string_view word) {
    return word == ".visible" || word == ".extern" || word == ".weak" || word == ".common";
}

bool is_state_space(std::string_view word) {
    return word == ".reg" || word == ".param" || word == ".local" || word == ".shared" ||
           word == ".global" || word == ".const" || word == ".tex";
}

int nesting_change(const Token& token) {
    if (token.kind != Token::Kind::punctuation) {
        return 0;
    }
    const char mark = token.text[0];
    return (mark == '(' || mark == '[' || mark == '{') -
           (mark == ')' || mark == ']' || mark == '}');
}

void append_token(std::string& text, const Token& token) {
    text.append(token.follows_space && !text.empty() ? " " : "").append(token.text);
}

/// The operand `[!]name[.component][+offset]`, if that is what the tokens are.
std::optional<Operand> as_name(std::span<const Token> tokens) {
    Operand name{.negated = tokens[0].text == "!"};
    tokens = tokens.subspan(name.negated ? 1 : 0);
    if (tokens.empty() || tokens[0].kind != Token::Kind::name) {
        return std::nullopt;
    }
    name.text = tokens[0].text;
    tokens = tokens.subspan(1);
    if (!tokens.empty() && tokens[0].kind == Token::Kind::dotted) {
        name.component = tokens[0].text.substr(1);
        tokens = tokens.subspan(1);
    }
    if (tokens.empty()) {
        return name;
    }
    std::string offset;
    for (const Token& token : tokens.subspan(tokens[0].text == "+" ? 1 : 0)) {
        offset += token.text;
    }
    const bool has_sign = tokens[0].text == "+" || tokens[0].text == "-";
    const auto value = parse_integer(offset);
    if (!has_sign || !value || tokens.back().kind != Token::Kind::number) {
        return std::nullopt;
    }
    name.offset = *value;
    name.adds_zero = *value == 0;
    return name;
}

Operand as_expression(std::span<const Token> tokens) {
    Operand expression{.kind = Operand::Kind::expression};
    for (const Token& token : tokens) {
        append_token(expression.text, token);
        if (token.kind == Token::Kind::name) {
            expression.items.push_back({.text = std::string(token.text)});
        }
    }
    return expression;
}

/// An operand that is not in brackets or braces.
Operand plain_operand(std::span<const Token> tokens) {
    if (auto name = as_name(tokens)) {
        return std::move(*name);
    }
    const bool negative = tokens.size() == 2 && tokens[0].text == "-";
    if (tokens.back().kind == Token::Kind::number && (tokens.size() == 1 || negative)) {
        return {.kind = Operand::Kind::number,
                .text = std::string(negative ? "-" : "").append(tokens.back().text)};
    }
    if (tokens.size() == 3 && tokens[0].kind == Token::Kind::name && tokens[1].text == "|" &&
        tokens[2].kind == Token::Kind::name) {
        return {.kind = Operand::Kind::pair, .items = as_expression(tokens).items};
    }
    return as_expression(tokens);
}

class Parser {
public:
    Parser(std::string_view text, std::string_view origin, const ParserLimits& limits)
        : lexer_(text, origin), most_parts_(limits.parts) {}

    Module module() {
        if (lexer_.peek().text != ".version") {
            fail_expecting(".version, with which PTX starts");
        }
        Module parsed;
        while (!at(Token::Kind::end)) {
            module_item(parsed);
        }
        if (parsed.directive("target").empty()) {
            lexer_.fail("the PTX has no .target");
        }
        return parsed;
    }

    /// Reads up to a closing brace that it did not open, or the end.
    std::vector<Statement> statements() {
        std::vector<Statement> body;
        int depth = 0;
        while (!at(Token::Kind::end) && (depth > 0 || lexer_.peek().text != "}")) {
            count_parts(2);
            if (accept("{")) {
                if (++depth > deepest_scope) {
                    lexer_.fail(fmt::format("braces are nested more than {} deep", deepest_scope));
                }
                body.emplace_back(OpenScope{});
            } else if (accept("}")) {
                --depth;
                body.emplace_back(CloseScope{});
            } else if (at(Token::Kind::dotted)) {
                body_directive(body);
            } else if (!accept(";")) {
                label_or_instruction(body);
            }
        }
        return body;
    }

private:
    bool at(Token::Kind kind) const { return lexer_.peek().kind == kind; }

    bool accept(std::string_view text) {
        if (lexer_.peek().text != text) {
            return false;
        }
        lexer_.take();
        return true;
    }

    [[noreturn]] void fail_expecting(std::string_view wanted) const {
        const std::string_view found = lexer_.peek().text;
        lexer_.fail(fmt::format(
            "expected {}, but {}", wanted,
            found.empty() ? "the text ends" : "found \"" + printable(found.substr(0, 40)) + '"'));
    }

    void expect(std::string_view text) {
        if (!accept(text)) {
            fail_expecting(fmt::format("\"{}\"", text));
        }
    }

    std::string take(Token::Kind kind, std::string_view wanted) {
        if (!at(kind)) {
            fail_expecting(wanted);
        }
        count_parts(1);
        return std::string(lexer_.take().text.substr(kind == Token::Kind::dotted ? 1 : 0));
    }

    void count_parts(std::size_t parts) {
        parts_ += parts;
        if (parts_ > most_parts_) {
            lexer_.fail(
                fmt::format("the PTX has more than {} statements and operands", most_parts_));
        }
    }

    /// Whether the next token ends a piece of text inside which `depth` brackets are open.
    bool ends_piece(int& depth, bool comma_ends) const {
        const Token& next = lexer_.peek();
        if (next.kind == Token::Kind::end || next.text == ";") {
            if (depth > 0) {
                fail_expecting("a closing bracket");
            }
            return true;
        }
        depth += nesting_change(next);
        return depth < 0 || (depth == 0 && comma_ends && next.text == ",");
    }

    /// The text up to a semicolon, a bracket that it did not open or, if asked, a comma.
    std::string text_piece(bool comma_ends = false) {
        std::string text;
        for (int depth = 0; !ends_piece(depth, comma_ends);) {
            append_token(text, lexer_.take());
        }
        return text;
    }

    std::string parenthesis() {
        expect("(");
        std::string text = '(' + text_piece() + ')';
        expect(")");
        return text;
    }

    void module_item(Module& parsed) {
        count_parts(2);
        const std::string linkage = optional_linkage();
        const std::string_view word = lexer_.peek().text;
        if (word == ".entry" || word == ".func") {
            parsed.items.emplace_back(function(linkage));
        } else if (is_state_space(word)) {
            declarations(linkage, parsed.items);
        } else if (!linkage.empty()) {
            fail_expecting("a function or a variable");
        } else if (word == ".section") {
            parsed.items.emplace_back(section());
        } else if (word == ".version" || word == ".target" || word == ".address_size" ||
                   word == ".file" || word == ".loc") {
            parsed.items.emplace_back(open_directive());
        } else {
            parsed.items.emplace_back(closed_directive());
        }
    }

    std::string optional_linkage() {
        return is_linkage(lexer_.peek().text) ? take(Token::Kind::dotted, "") : "";
    }

    /// A directive that ends in a semicolon.
    Directive closed_directive() {
        Directive directive{.name = take(Token::Kind::dotted, "a directive")};
        directive.text = text_piece() + ';';
        expect(";");
        return directive;
    }

    /// A directive without a semicolon, whose items stand between commas.
    Directive open_directive() {
        Directive directive{.name = take(Token::Kind::dotted, "a directive")};
        if (directive.name == "target") {
            do {
                copy_token(Token::Kind::name, "a target", directive);
            } while (copy_token_if(",", directive));
            return directive;
        }
        const bool needs_number = directive.name == "loc" || directive.name == "file";
        if (!needs_number && !at(Token::Kind::number)) {
            return directive;
        }
        do {
            if (copy_token_if("function_name", directive)) {
                copy_token(at(Token::Kind::dotted) ? Token::Kind::dotted : Token::Kind::name,
                           "a label", directive);
                if (!copy_token_if("+", directive)) {
                    continue;
                }
            }
            copy_token_if("inlined_at", directive);
            do {
                copy_token(Token::Kind::number, "a number", directive);
            } while (at(Token::Kind::number));
            if (at(Token::Kind::string)) {
                append_token(directive.text, lexer_.take());
            }
        } while (copy_token_if(",", directive));
        return directive;
    }

    void copy_token(Token::Kind kind, std::string_view wanted, Directive& directive) {
        if (!at(kind)) {
            fail_expecting(wanted);
        }
        append_token(directive.text, lexer_.take());
    }

    bool copy_token_if(std::string_view text, Directive& directive) {
        if (lexer_.peek().text != text) {
            return false;
        }
        append_token(directive.text, lexer_.take());
        return true;
    }

    /// Debug information, whose lines are kept.
    Directive section() {
        Directive directive{.name = take(Token::Kind::dotted, "")};
        directive.text = '.' + take(Token::Kind::dotted, "a section's name") + "\n{";
        expect("{");
        for (int line = 0; !accept("}");) {
            if (at(Token::Kind::end)) {
                fail_expecting("\"}\"");
            }
            Token token = lexer_.take();
            if (std::exchange(line, token.line) != token.line) {
                directive.text += '\n';
                token.follows_space = false;
            }
            append_token(directive.text, token);
        }
        directive.text += "\n}";
        return directive;
    }

    /// A declaration up to its first name.
    Variable variable_type(const std::string& linkage) {
        if (!is_state_space(lexer_.peek().text)) {
            fail_expecting("a state space such as .param");
        }
        Variable variable{.linkage = linkage, .space = take(Token::Kind::dotted, "")};
        std::size_t characters = 0;
        do {
            std::string qualifier = take(Token::Kind::dotted, "a type");
            if (qualifier == "align") {
                qualifier += ' ' + take(Token::Kind::number, "an alignment");
            } else if (qualifier == "attribute") {
                qualifier += parenthesis();
            }
            // Every name of a declaration gets a copy of its qualifiers.
            characters += qualifier.size();
            if (variable.qualifiers.size() == most_qualifiers || characters > 256) {
                lexer_.fail("a declaration's type is too long");
            }
            variable.qualifiers.push_back(std::move(qualifier));
        } while (at(Token::Kind::dotted));
        return variable;
    }

    Variable declarator(Variable variable) {
        count_parts(2 + variable.qualifiers.size());
        variable.name = take(Token::Kind::name, "a name");
        if (accept("<")) {
            variable.count = parse_integer(lexer_.peek().text);
            if (!variable.count || *variable.count < 0) {
                fail_expecting("a number of registers");
            }
            lexer_.take();
            expect(">");
        }
        while (accept("[")) {
            count_parts(1);
            variable.dimensions.push_back(text_piece());
            expect("]");
        }
        if (accept("=")) {
            variable.initializer = text_piece(true);
        }
        return variable;
    }

    template <class Items>
    void declarations(const std::string& linkage, Items& items) {
        const Variable type = variable_type(linkage);
        do {
            items.emplace_back(declarator(type));
        } while (accept(","));
        expect(";");
    }

    std::vector<Variable> optional_parameters() {
        std::vector<Variable> parameters;
        if (accept("(") && !accept(")")) {
            do {
                parameters.push_back(declarator(variable_type("")));
            } while (accept(","));
            expect(")");
        }
        return parameters;
    }

    Function function(const std::string& linkage) {
        Function parsed{.linkage = linkage, .is_kernel = lexer_.take().text == ".entry"};
        if (accept(".attribute")) {
            parsed.attribute = parenthesis();
        }
        if (!parsed.is_kernel) {
            parsed.results = optional_parameters();
        }
        parsed.name = take(Token::Kind::name, "a function's name");
        parsed.parameters = optional_parameters();
        while (at(Token::Kind::dotted)) {
            parsed.directives.push_back(lexer_.peek().text == ".pragma" ? closed_directive()
                                                                        : open_directive());
        }
        if (!accept(";")) {
            expect("{");
            parsed.is_defined = true;
            parsed.body = statements();
            expect("}");
        }
        return parsed;
    }

    void body_directive(std::vector<Statement>& body) {
        const std::string linkage = optional_linkage();
        const std::string_view word = lexer_.peek().text;
        if (is_state_space(word) || !linkage.empty()) {
            declarations(linkage, body);
        } else {
            body.emplace_back(word == ".loc" || word == ".file" ? open_directive()
                                                                : closed_directive());
        }
    }

    Statement labelled(std::string name) {
        if (accept(".branchtargets")) {
            BranchTable table{.name = std::move(name)};
            do {
                count_parts(1);
                table.targets.push_back(text_piece(true));
            } while (accept(","));
            expect(";");
            return table;
        }
        if (lexer_.peek().text == ".callprototype" || lexer_.peek().text == ".calltargets") {
            Directive directive = closed_directive();
            directive.label = std::move(name);
            return directive;
        }
        return Label{std::move(name)};
    }

    void label_or_instruction(std::vector<Statement>& body) {
        Instruction instruction{.line = lexer_.peek().line};
        if (accept("@")) {
            instruction.guard_negated = accept("!");
            instruction.guard = take(Token::Kind::name, "a predicate");
        }
        instruction.opcode = take(Token::Kind::name, "an instruction");
        if (instruction.guard.empty() && accept(":")) {
            body.push_back(labelled(std::move(instruction.opcode)));
            return;
        }
        while (at(Token::Kind::dotted)) {
            instruction.modifiers.push_back(take(Token::Kind::dotted, ""));
        }
        instruction.operands = operands(";", instruction.opcode == "call", 0);
        body.emplace_back(std::move(instruction));
    }

    std::vector<Operand> operands(std::string_view closing, bool of_call, int depth) {
        if (depth > deepest_operand) {
            lexer_.fail("an operand's brackets are nested too deeply");
        }
        std::vector<Operand> parsed;
        if (!accept(closing)) {
            do {
                parsed.push_back(operand(of_call, depth));
            } while (accept(","));
            expect(closing);
        }
        return parsed;
    }

    Operand operand(bool of_call, int depth) {
        count_parts(1);
        if (of_call && accept("(")) {
            return {.kind = Operand::Kind::list, .items = operands(")", false, depth + 1)};
        }
        if (accept("[")) {
            Operand address{.kind = Operand::Kind::address,
                            .items = operands("]", false, depth + 1)};
            address.component = accept(".unified") ? "unified" : "";
            return address;
        }
        if (accept("{")) {
            Operand vector{.kind = Operand::Kind::vector, .items = operands("}", false, depth + 1)};
            if (!accept("|")) {
                return vector;
            }
            Operand pair{.kind = Operand::Kind::pair};
            pair.items.push_back(std::move(vector));
            pair.items.push_back({.text = take(Token::Kind::name, "a predicate")});
            return pair;
        }
        Operand plain = plain_operand(operand_tokens());
        count_parts(plain.items.size());
        return plain;
    }

    std::span<const Token> operand_tokens() {
        tokens_.clear();
        for (int depth = 0; !ends_piece(depth, true);) {
            // Two words in a row mean that a comma or semicolon is missing.
            const bool is_word = at(Token::Kind::name) || at(Token::Kind::number);
            if (is_word && !tokens_.empty() && tokens_.back().kind != Token::Kind::punctuation) {
                fail_expecting("\",\" or \";\"");
            }
            if (tokens_.size() == longest_expression) {
                lexer_.fail("an operand is too long");
            }
            tokens_.push_back(lexer_.take());
        }
        if (tokens_.empty()) {
            fail_expecting("an operand");
        }
        return tokens_;
    }

    Lexer lexer_;
    std::size_t most_parts_;
    std::size_t parts_ = 0;
    std::vector<Token> tokens_;
};

}  // namespace

Module parse_module(std::string_view text, std::string_view origin, const ParserLimits& limits) {
    if (text.size() > limits.text_bytes) {
        throw InputError(fmt::format("{}: the PTX has {} bytes, and at most {} are read", origin,
                                     text.size(), limits.text_bytes));
    }
    // PTX that was embedded in a program ends in a terminator and padding.
    text = without_bom(text.substr(0, text.find_last_not_of('\0') + 1));
    return Parser(text, origin, limits).module();
}

std::vector<Statement> parse_statements(std::string_view text) {
    return Parser(text, "generated PTX", {}).statements();
}

}  // namespace warpfit::ptx
