#include "expression/shortcut.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "expression/evaluator.hpp"

namespace warpfit::expression {
namespace {

constexpr std::size_t max_stacked = 16;

}  // namespace

Shortcut::Shortcut(const Node& root) {
    if (!append(root, 0)) {
        steps_.clear();
    }
}

std::optional<Shortcut::Step> Shortcut::operation_of(const Node& node) {
    if (node.kind == Node::Kind::arithmetic) {
        return Step{node.operation == Arithmetic::add        ? Step::Kind::add
                    : node.operation == Arithmetic::multiply ? Step::Kind::multiply
                                                             : Step::Kind::arithmetic,
                    static_cast<int>(node.operation)};
    }
    if (node.kind == Node::Kind::comparison && node.relations[0] != Relation::in &&
        node.relations[0] != Relation::not_in) {
        return Step{Step::Kind::comparison, static_cast<int>(node.relations[0])};
    }
    for (const auto& [name, kind] : {std::pair("min", Step::Kind::least),
                                     {"max", Step::Kind::greatest},
                                     {"ceil_div", Step::Kind::ceil_div}}) {
        if (node.kind == Node::Kind::call && node.function->name == name) {
            return Step{kind};
        }
    }
    return std::nullopt;
}

bool Shortcut::append(const Node& node, std::size_t stacked) {
    const auto is_integer = [](const Node& each) {
        return each.kind == Node::Kind::number && each.number.is_integer();
    };
    if (is_integer(node) || node.kind == Node::Kind::name) {
        steps_.push_back(is_integer(node) ? Step{Step::Kind::number, 0, node.number.integer}
                                          : Step{Step::Kind::name, node.slot});
        return true;
    }
    std::optional<Step> operation = operation_of(node);
    if (!operation || node.children.size() != 2 || stacked + 1 >= max_stacked ||
        !append(node.children[0], stacked)) {
        return false;
    }
    if (is_integer(node.children[1])) {
        operation->number = node.children[1].number.integer;
    } else if (!append(node.children[1], stacked + 1)) {
        return false;
    }
    steps_.push_back(*operation);
    return true;
}

inline bool Shortcut::Step::apply(std::int64_t left, std::int64_t right,
                                  std::int64_t& result) const noexcept {
    switch (kind) {
        case Kind::add:
            return !__builtin_add_overflow(left, right, &result);
        case Kind::multiply:
            return !__builtin_mul_overflow(left, right, &result);
        case Kind::least:
            result = std::min(left, right);
            return true;
        case Kind::greatest:
            result = std::max(left, right);
            return true;
        case Kind::ceil_div:
            if (left <= 0 || right <= 0) {
                return false;
            }
            result = (left - 1) / right + 1;
            return true;
        case Kind::comparison:
            result = satisfies(static_cast<Relation>(which), left <=> right).integer;
            return true;
        default: {
            const Object outcome =
                calculate(static_cast<Arithmetic>(which), whole(left), whole(right));
            result = outcome.is_integer() ? outcome.integer : 0;
            return outcome.is_integer();
        }
    }
}

std::optional<std::int64_t> Shortcut::run(std::span<const Value> values) const noexcept {
    std::array<std::int64_t, max_stacked> stack;
    std::size_t stacked = 0;
    std::int64_t top = 0;
    for (const Step& step : steps_) {
        if (step.kind == Step::Kind::name) {
            if (step.which >= std::ssize(values) ||
                values[step.which].kind != Value::Kind::integer) {
                return std::nullopt;
            }
            stack[stacked++] = std::exchange(top, values[step.which].integer);
        } else if (step.kind == Step::Kind::number) {
            stack[stacked++] = std::exchange(top, *step.number);
        } else if (!step.apply(step.number ? top : stack[--stacked], step.number.value_or(top),
                               top)) {
            return std::nullopt;
        }
    }
    return steps_.empty() ? std::nullopt : std::optional(top);
}

}  // namespace warpfit::expression
