#include "expression/evaluator.hpp"

#include <algorithm>

namespace warpfit::expression {
namespace {

using Kind = Node::Kind;

bool range_contains(Object range, std::int64_t number) {
    const __int128 offset = __int128{number} - range.items[0].integer;
    const std::int64_t step = range.items[1].integer;
    return offset % step == 0 && offset / step >= 0 && offset / step < range.length();
}

}  // namespace

Object Evaluator::too_many_steps() { return error("more than 1,000,000 steps are needed"); }

Object Evaluator::too_many_items() { return error("a list has more than 65,536 items"); }

std::pmr::memory_resource& Evaluator::arena() {
    if (!arena_) {
        arena_.emplace(buffer_, sizeof buffer_, std::pmr::new_delete_resource());
    }
    return *arena_;
}

Object Evaluator::evaluate_branch(const Node& node) {
    switch (node.kind) {
        case Kind::comparison:
            return comparison(node);
        case Kind::logical_and:
        case Kind::logical_or:
            return logical(node);
        case Kind::logical_not: {
            const Object operand = evaluate(node.children[0]);
            return operand.failed() ? operand : boolean(!operand.truth());
        }
        case Kind::conditional: {
            const Object test = evaluate(node.children[0]);
            return test.failed() ? test : evaluate(node.children[test.truth() ? 1 : 2]);
        }
        case Kind::list:
            return sequence(Object::Kind::list, node);
        case Kind::tuple:
            return sequence(Object::Kind::tuple, node);
        case Kind::index:
            return index(node);
        case Kind::call: {
            const Object arguments = sequence(Object::Kind::tuple, node);
            return arguments.failed() ? arguments : node.function->call(*this, arguments);
        }
        case Kind::comprehension:
            return comprehension(node);
        case Kind::string:
            return string(node.text);
        case Kind::loop_variable:
            return loop_variables_[node.slot];
        default:
            return read(node);
    }
}

Object Evaluator::read(const Node& name) const {
    if (static_cast<std::size_t>(name.slot) >= values_.size()) {
        return error("a name has no value");
    }
    const Value& value = values_[name.slot];
    return value.kind == Value::Kind::real ? real(value.real) : string(value.string);
}

Object Evaluator::arithmetic(const Node& node) {
    const Object left = evaluate(node.children[0]);
    const Object right = left.failed() ? left : evaluate(node.children[1]);
    if (left.is_number() && right.is_number()) {
        return calculate(node.operation, left, right);
    }
    if (right.failed()) {
        return right;
    }
    if (node.operation == Arithmetic::add && left.kind == right.kind &&
        left.kind != Object::Kind::range) {
        return join(left, right);
    }
    if (node.operation == Arithmetic::multiply && (left.is_integer() || right.is_integer())) {
        return left.is_integer() ? repeat(right, left.integer) : repeat(left, right.integer);
    }
    return error("an operator does not apply to these kinds of value");
}

Object Evaluator::join(Object left, Object right) {
    const std::int64_t count = left.length() + right.length();
    if (!left.is_string()) {
        return build(left.kind, count, [&](std::int64_t at) {
            return at < left.size ? left.at(at) : right.at(at - left.size);
        });
    }
    if (!spend(count)) {
        return too_many_steps();
    }
    auto* text = static_cast<char*>(allocate(count));
    std::copy_n(right.text, right.size, std::copy_n(left.text, left.size, text));
    return string({text, static_cast<std::size_t>(count)});
}

Object Evaluator::repeat(Object sequence, std::int64_t times) {
    if (!sequence.is_list_or_tuple()) {
        return error("only a list or a tuple can be repeated");
    }
    return build(sequence.kind, sequence.size * std::clamp<std::int64_t>(times, 0, max_items + 1),
                 [&](std::int64_t at) { return sequence.at(at % sequence.size); });
}

Object Evaluator::comparison(const Node& node) {
    Object left = evaluate(node.children[0]);
    for (std::size_t link = 0; link < node.relations.size(); ++link, ++steps_) {
        const Object right = left.failed() ? left : evaluate(node.children[link + 1]);
        const Object result = right.failed() ? right : holds(node.relations[link], left, right);
        if (result.failed() || result.integer == 0) {
            return result;
        }
        left = right;
    }
    return boolean(true);
}

Object Evaluator::holds(Relation relation, Object left, Object right) {
    if (relation == Relation::in || relation == Relation::not_in) {
        const Object found = contains(right, left);
        return found.failed() || relation == Relation::in ? found : boolean(!found.truth());
    }
    if (left.is_integer() && right.is_integer()) {
        return satisfies(relation, left.integer <=> right.integer);
    }
    if (left.is_number() && right.is_number()) {
        return satisfies(relation, compare_numbers(left, right));
    }
    if (left.is_string() && right.is_string()) {
        return spend(left.size) ? satisfies(relation, left.as_string() <=> right.as_string())
                                : too_many_steps();
    }
    const bool equality = relation == Relation::equal || relation == Relation::unequal;
    if (left.kind == right.kind && (equality || left.is_list_or_tuple())) {
        return compare_sequences(relation, left, right);
    }
    return equality ? boolean(relation == Relation::unequal)
                    : error("these kinds of value cannot be ordered");
}

Object Evaluator::compare_sequences(Relation relation, Object left, Object right) {
    for (std::int64_t at = 0; at < std::min(left.length(), right.length()); ++at) {
        const Object same =
            spend(1) ? holds(Relation::equal, left.at(at), right.at(at)) : too_many_steps();
        if (same.failed() || (!same.truth() && relation == Relation::equal)) {
            return same;
        }
        if (!same.truth()) {
            return relation == Relation::unequal ? boolean(true)
                                                 : holds(relation, left.at(at), right.at(at));
        }
    }
    return satisfies(relation, left.length() <=> right.length());
}

Object Evaluator::contains(Object sequence, Object item) {
    if (sequence.is_string() && item.is_string()) {
        return spend(sequence.length() * item.length())
                   ? boolean(sequence.as_string().find(item.as_string()) != std::string::npos)
                   : too_many_steps();
    }
    if (!sequence.is_sequence()) {
        return error("\"in\" needs a list on its right, or two strings");
    }
    if (sequence.kind == Object::Kind::range && item.is_integer()) {
        return boolean(range_contains(sequence, item.integer));
    }
    for (std::int64_t at = 0; at < sequence.length(); ++at) {
        const Object same =
            spend(1) ? holds(Relation::equal, item, sequence.at(at)) : too_many_steps();
        if (same.failed() || same.truth()) {
            return same;
        }
    }
    return boolean(false);
}

Object Evaluator::logical(const Node& node) {
    Object operand = whole(0);
    for (const Node& child : node.children) {
        ++steps_;
        operand = evaluate(child);
        if (operand.failed() || operand.truth() == (node.kind == Kind::logical_or)) {
            break;
        }
    }
    return operand;
}

Object Evaluator::sequence(Object::Kind kind, const Node& node) {
    return build(kind, std::ssize(node.children),
                 [&](std::int64_t at) { return evaluate(node.children[at]); });
}

Object Evaluator::index(const Node& node) {
    const Object items = evaluate(node.children[0]);
    const Object at = items.failed() ? items : evaluate(node.children[1]);
    if (at.failed()) {
        return at;
    }
    if (!items.is_sequence() || !at.is_integer()) {
        return error("indexing needs a list and an integer");
    }
    if (at.integer < -items.length() || at.integer >= items.length()) {
        return error("an index is out of range");
    }
    return items.at(at.integer < 0 ? at.integer + items.length() : at.integer);
}

Object Evaluator::comprehension(const Node& node) {
    std::pmr::vector<Object> items(&arena());
    const Object outcome = collect(node, 1, items);
    return outcome.failed() ? outcome
                            : build(Object::Kind::list, std::ssize(items),
                                    [&](std::int64_t at) { return items[at]; });
}

/// Runs a comprehension's clauses from `clause` on. Returns the first error, else a value that the
/// caller ignores.
Object Evaluator::collect(const Node& node, std::size_t clause, std::pmr::vector<Object>& items) {
    if (!spend(1)) {
        return too_many_steps();
    }
    if (clause == node.children.size()) {
        items.push_back(evaluate(node.children[0]));
        return std::ssize(items) > max_items ? too_many_items() : items.back();
    }
    const Node& step = node.children[clause];
    if (step.kind != Kind::loop) {
        const Object test = evaluate(step);
        return test.failed() || !test.truth() ? test : collect(node, clause + 1, items);
    }
    Object outcome = evaluate(step.children[0]);
    const Object source = outcome;
    if (!source.is_sequence()) {
        return source.failed() ? source : error("\"for\" needs a list");
    }
    for (std::int64_t at = 0; at < source.length() && !outcome.failed(); ++at) {
        loop_variables_[step.slot] = source.at(at);
        outcome = collect(node, clause + 1, items);
    }
    return outcome;
}

}  // namespace warpfit::expression
