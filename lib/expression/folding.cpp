#include "expression/folding.hpp"

#include <algorithm>
#include <utility>

#include "expression/evaluator.hpp"

namespace warpfit::expression {
namespace {

Node literal_of(const Value& value) {
    if (value.kind == Value::Kind::string) {
        return {.kind = Node::Kind::string, .text = std::string(value.string)};
    }
    return {.number = value.kind == Value::Kind::real ? real(value.real) : whole(value.integer)};
}

bool is_literal(const Node& node) {
    return node.kind == Node::Kind::number || node.kind == Node::Kind::string;
}

/// An `and` or `or` starts at its first operand that is not known, unless a known one decides it.
Node without_known_start(Node node) {
    const bool deciding = node.kind == Node::Kind::logical_or;
    std::vector<Node>& operands = node.children;
    const auto is_known = [&] { return operands.front().kind == Node::Kind::number; };
    while (operands.size() > 1 && is_known() && operands.front().number.truth() != deciding) {
        operands.erase(operands.begin());
    }
    return operands.size() == 1 || is_known() ? std::move(operands.front()) : std::move(node);
}

void fold(Node& node, std::span<const std::optional<Value>> known) {
    if (node.kind == Node::Kind::name) {
        if (const std::optional<Value>& value = known[node.slot]) {
            node = literal_of(*value);
        } else {
            node.slot -= static_cast<int>(std::ranges::count_if(
                known.first(node.slot), [](const auto& each) { return each.has_value(); }));
        }
        return;
    }
    for (Node& child : node.children) {
        fold(child, known);
    }
    if (node.kind == Node::Kind::logical_and || node.kind == Node::Kind::logical_or) {
        node = without_known_start(std::move(node));
    } else if (node.kind != Node::Kind::loop && !node.children.empty() &&
               std::ranges::all_of(node.children, is_literal)) {
        // An error stays in the tree, since an evaluation may never reach it.
        if (const Object result = Evaluator({}).evaluate(node); result.is_number()) {
            node = {.number = result};
        }
    }
}

void add_uses(const Node& node, std::set<int>& uses) {
    if (node.kind == Node::Kind::name) {
        uses.insert(node.slot);
    }
    for (const Node& child : node.children) {
        add_uses(child, uses);
    }
}

}  // namespace

Node fold_constants(Node node, std::span<const std::optional<Value>> known, std::set<int>& uses) {
    fold(node, known);
    add_uses(node, uses);
    return node;
}

}  // namespace warpfit::expression
