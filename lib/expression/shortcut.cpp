#include "expression/shortcut.hpp"

#include <array>
#include <utility>

namespace warpfit::expression {
namespace {

constexpr std::size_t max_stacked = 16;

}  // namespace

Shortcut::Shortcut(const Node& root) {
    if (!append(root, 0)) {
        steps_.clear();
    }
}

bool Shortcut::append(const Node& node, std::size_t stacked) {
    const auto append_pair = [&](Step last) {
        const bool whole_pair = node.children.size() == 2 && stacked + 1 < max_stacked &&
                                append(node.children[0], stacked) &&
                                append(node.children[1], stacked + 1);
        steps_.push_back(last);
        return whole_pair;
    };
    switch (node.kind) {
        case Node::Kind::number:
            steps_.push_back({Step::Kind::number, node.number.integer});
            return node.number.is_integer();
        case Node::Kind::name:
            steps_.push_back({Step::Kind::name, node.slot});
            return true;
        case Node::Kind::arithmetic:
            return append_pair({node.operation == Arithmetic::add        ? Step::Kind::add
                                : node.operation == Arithmetic::multiply ? Step::Kind::multiply
                                                                         : Step::Kind::arithmetic,
                                static_cast<std::int64_t>(node.operation)});
        case Node::Kind::comparison:
            return node.relations[0] != Relation::in && node.relations[0] != Relation::not_in &&
                   append_pair(
                       {Step::Kind::comparison, static_cast<std::int64_t>(node.relations[0])});
        default:
            return false;
    }
}

std::optional<std::int64_t> Shortcut::run(std::span<const Value> values) const noexcept {
    std::array<std::int64_t, max_stacked> stack;
    std::size_t stacked = 0;
    std::int64_t top = 0;
    for (const auto& [kind, operand] : steps_) {
        bool failed = false;
        if (kind == Step::Kind::number) {
            stack[stacked++] = std::exchange(top, operand);
        } else if (kind == Step::Kind::name) {
            failed = operand >= std::ssize(values) || values[operand].kind != Value::Kind::integer;
            stack[stacked++] = std::exchange(top, failed ? 0 : values[operand].integer);
        } else if (kind == Step::Kind::multiply) {
            failed = __builtin_mul_overflow(stack[--stacked], top, &top);
        } else if (kind == Step::Kind::add) {
            failed = __builtin_add_overflow(stack[--stacked], top, &top);
        } else if (kind == Step::Kind::comparison) {
            top = satisfies(static_cast<Relation>(operand), stack[--stacked] <=> top).integer;
        } else {
            const Object result =
                calculate(static_cast<Arithmetic>(operand), whole(stack[--stacked]), whole(top));
            failed = !result.is_integer();
            top = failed ? 0 : result.integer;
        }
        if (failed) {
            return std::nullopt;
        }
    }
    return steps_.empty() ? std::nullopt : std::optional(top);
}

}  // namespace warpfit::expression
