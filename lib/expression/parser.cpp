#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "expression/evaluator.hpp"
#include "expression/syntax.hpp"

namespace warpfit::expression {
namespace {

using Kind = Node::Kind;

struct Operator {
    std::string_view symbol;
    Arithmetic operation;
    int precedence;
};

constexpr Operator operators[] = {
    {"|", Arithmetic::bit_or, 0},       {"^", Arithmetic::bit_xor, 1},
    {"&", Arithmetic::bit_and, 2},      {"<<", Arithmetic::shift_left, 3},
    {">>", Arithmetic::shift_right, 3}, {"+", Arithmetic::add, 4},
    {"-", Arithmetic::subtract, 4},     {"*", Arithmetic::multiply, 5},
    {"/", Arithmetic::divide, 5},       {"//", Arithmetic::floor_divide, 5},
    {"%", Arithmetic::modulo, 5}};

constexpr std::pair<std::string_view, Relation> relations[] = {
    {"==", Relation::equal},   {"!=", Relation::unequal}, {"<", Relation::less},
    {"<=", Relation::at_most}, {">", Relation::greater},  {">=", Relation::at_least},
    {"in", Relation::in}};

constexpr std::pair<std::string_view, std::string_view> hints[] = {
    {"&&", "; write \"and\""},
    {"||", "; write \"or\""},
    {"!", "; write \"not\""},
    {"=", "; write \"==\""},
    {"?", "; write \"a if condition else b\""},
    {"{", "; write a list, as in [1, 2]"}};

Node number(Object value) { return {.kind = Kind::number, .number = value}; }

/// Recursive descent, with one function for each level of Python's grammar.
class Parser {
public:
    explicit Parser(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

    Node whole_text() {
        Node root = items(Kind::tuple, "");
        if (peek().kind != Token::Kind::end) {
            unexpected();
        }
        return root;
    }

private:
    const Token& peek() const { return tokens_[at_]; }

    /// The empty symbol stands for the end of the text.
    bool sees(std::string_view symbol) const {
        return peek().kind >= Token::Kind::symbol && peek().text == symbol;
    }

    bool take(std::string_view symbol) {
        const bool seen = sees(symbol);
        at_ += seen ? 1 : 0;
        return seen;
    }

    void expect(std::string_view symbol) {
        if (!take(symbol)) {
            unexpected(fmt::format("; expected \"{}\"", symbol));
        }
    }

    [[noreturn]] void unexpected(std::string_view hint = "") const {
        if (peek().kind == Token::Kind::end) {
            refuse("unexpected end", text_, hint);
        }
        for (const auto& [symbol, advice] : hints) {
            hint = sees(symbol) ? advice : hint;
        }
        refuse(fmt::format("unexpected \"{:.40}\" at column {}", peek().text, peek().column), text_,
               hint);
    }

    void check_depth(int depth) const {
        if (depth > max_depth) {
            refuse(fmt::format("more than {} levels of nesting", max_depth), text_);
        }
    }

    void adopt(Node& parent, Node child) const {
        parent.depth = std::max(parent.depth, child.depth + 1);
        check_depth(parent.depth);
        parent.children.push_back(std::move(child));
    }

    template <class... Children>
    Node branch(Kind kind, Children... children) const {
        Node node{.kind = kind};
        (adopt(node, std::move(children)), ...);
        return node;
    }

    Node combine(Arithmetic operation, Node left, Node right) const {
        Node node = branch(Kind::arithmetic, std::move(left), std::move(right));
        node.operation = operation;
        return node;
    }

    /// Every cycle in the grammar passes through here, which bounds the stack.
    Node nested(Node (Parser::*rule)()) {
        check_depth(++nesting_);
        Node node = (this->*rule)();
        --nesting_;
        return node;
    }

    Node conditional() {
        Node then = disjunction();
        if (!take("if")) {
            return then;
        }
        Node condition = disjunction();
        expect("else");
        return branch(Kind::conditional, std::move(condition), std::move(then),
                      nested(&Parser::conditional));
    }

    Node series(Kind kind, std::string_view keyword, Node (Parser::*operand)()) {
        Node first = (this->*operand)();
        if (!sees(keyword)) {
            return first;
        }
        Node node = branch(kind, std::move(first));
        while (take(keyword)) {
            adopt(node, (this->*operand)());
        }
        return node;
    }

    Node disjunction() { return series(Kind::logical_or, "or", &Parser::conjunction); }
    Node conjunction() { return series(Kind::logical_and, "and", &Parser::negation); }
    Node negation() {
        return take("not") ? branch(Kind::logical_not, nested(&Parser::negation)) : comparison();
    }

    std::optional<Relation> take_relation() {
        for (const auto& [symbol, relation] : relations) {
            if (take(symbol)) {
                return relation;
            }
        }
        if (take("not")) {
            expect("in");
            return Relation::not_in;
        }
        return std::nullopt;
    }

    Node comparison() {
        Node first = arithmetic(0);
        std::optional<Relation> relation = take_relation();
        if (!relation) {
            return first;
        }
        Node chain = branch(Kind::comparison, std::move(first));
        for (; relation; relation = take_relation()) {
            chain.relations.push_back(*relation);
            adopt(chain, arithmetic(0));
        }
        return chain;
    }

    Node arithmetic(int least_precedence) {
        Node left = unary();
        while (true) {
            const auto* found = std::ranges::find_if(
                operators, [&](const Operator& known) { return sees(known.symbol); });
            if (found == std::end(operators) || found->precedence < least_precedence) {
                return left;
            }
            ++at_;
            left = combine(found->operation, std::move(left), arithmetic(found->precedence + 1));
        }
    }

    Node unary() {
        if (take("-")) {
            return combine(Arithmetic::subtract, number(whole(0)), nested(&Parser::unary));
        }
        if (take("+")) {
            return combine(Arithmetic::subtract, nested(&Parser::unary), number(whole(0)));
        }
        if (take("~")) {
            return combine(Arithmetic::bit_xor, nested(&Parser::unary), number(whole(-1)));
        }
        Node base = atom();
        while (take("[")) {
            base = branch(Kind::index, std::move(base), nested(&Parser::conditional));
            expect("]");
        }
        return take("**") ? combine(Arithmetic::power, std::move(base), nested(&Parser::unary))
                          : base;
    }

    Node atom() {
        const Token& token = peek();
        if (token.kind < Token::Kind::symbol) {
            ++at_;
            if (token.kind == Token::Kind::number) {
                return number(token.number);
            }
            if (token.kind == Token::Kind::string) {
                return {.kind = Kind::string, .text = token.text};
            }
            return take("(") ? call(token.text) : Node{.kind = Kind::name, .text = token.text};
        }
        if (take("True") || take("False")) {
            return number(whole(token.text == "True" ? 1 : 0));
        }
        if (!take("(") && !take("[")) {
            unexpected();
        }
        const std::string_view closing = token.text == "(" ? ")" : "]";
        Node node = items(closing == ")" ? Kind::tuple : Kind::list, closing);
        expect(closing);
        return node;
    }

    /// What stands between brackets: items with commas, a comprehension, or a plain expression.
    Node items(Kind kind, std::string_view closing) {
        Node node{.kind = kind};
        while (!sees(closing) || (closing.empty() && node.children.empty())) {
            Node item = nested(&Parser::conditional);
            if (node.children.empty() && !closing.empty() && sees("for")) {
                item = comprehension(std::move(item));
                return kind == Kind::call ? branch(kind, std::move(item)) : item;
            }
            if (node.children.empty() && kind == Kind::tuple && !sees(",")) {
                return item;
            }
            adopt(node, std::move(item));
            if (!take(",")) {
                break;
            }
        }
        return node;
    }

    Node comprehension(Node item) {
        Node node = branch(Kind::comprehension, std::move(item));
        while (sees("for") || sees("if")) {
            check_depth(static_cast<int>(node.children.size()));
            if (take("if")) {
                adopt(node, nested(&Parser::disjunction));
                continue;
            }
            const Token& variable = tokens_[++at_];
            if (variable.kind != Token::Kind::name) {
                unexpected("; expected a name");
            }
            ++at_;
            expect("in");
            adopt(node, branch(Kind::loop, nested(&Parser::disjunction)));
            node.children.back().text = variable.text;
        }
        return node;
    }

    Node call(const std::string& name) {
        const auto found = std::ranges::find(functions(), name, &Function::name);
        if (found == functions().end()) {
            std::vector<std::string> known;
            for (const Function& function : functions()) {
                known.emplace_back(function.name);
            }
            refuse(fmt::format("unknown function \"{}\"", name), text_, did_you_mean(name, known));
        }
        Node node = items(Kind::call, ")");
        expect(")");
        node.function = &*found;
        if (node.children.size() < found->least || node.children.size() > found->most) {
            refuse(fmt::format("too {} arguments for {}()",
                               node.children.size() < found->least ? "few" : "many", name),
                   text_);
        }
        return node;
    }

    std::string_view text_;
    std::vector<Token> tokens_;
    std::size_t at_ = 0;
    int nesting_ = 0;
};

}  // namespace

Node parse_tree(std::string_view text) { return Parser(text).whole_text(); }

}  // namespace warpfit::expression
