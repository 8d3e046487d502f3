#pragma once

#include <cstddef>
#include <memory_resource>
#include <optional>
#include <span>

#include "expression/expression.hpp"
#include "expression/syntax.hpp"

namespace warpfit::expression {

constexpr std::int64_t max_items = 65536;
constexpr std::int64_t max_steps = 1'000'000;

/// One evaluation of a syntax tree. The lists and strings that it returns live as long as it does.
class Evaluator {
public:
    explicit Evaluator(std::span<const Value> values) noexcept : values_(values) {}

    Object evaluate(const Node& node) {
        if (node.kind == Node::Kind::number) {
            return node.number;
        }
        if (node.kind == Node::Kind::name && std::size_t(node.slot) < values_.size() &&
            values_[node.slot].kind == Value::Kind::integer) {
            return whole(values_[node.slot].integer);
        }
        ++steps_;
        return node.kind == Node::Kind::arithmetic ? arithmetic(node) : evaluate_branch(node);
    }

    /// Counts steps of work; false once there have been too many.
    bool spend(std::int64_t steps) {
        steps_ += steps > max_steps ? max_steps + 1 : steps;
        return steps_ <= max_steps;
    }
    static Object too_many_steps();

    /// A list or tuple of `item(0)` to `item(count - 1)`, or the first error among them.
    template <class Item>
    Object build(Object::Kind kind, std::int64_t count, Item item) {
        if (count > max_items || !spend(count)) {
            return count > max_items ? too_many_items() : too_many_steps();
        }
        auto* items = static_cast<Object*>(allocate(count * sizeof(Object)));
        for (std::int64_t index = 0; index < count; ++index) {
            items[index] = item(index);
            if (items[index].failed()) {
                return items[index];
            }
        }
        return {.kind = kind, .size = static_cast<std::uint32_t>(count), .items = items};
    }

    /// 1 or 0, or an error.
    Object holds(Relation relation, Object left, Object right);

private:
    static Object too_many_items();
    void* allocate(std::size_t bytes) { return arena().allocate(bytes, alignof(Object)); }
    std::pmr::memory_resource& arena();

    Object evaluate_branch(const Node& node);
    Object read(const Node& name) const;
    Object arithmetic(const Node& node);
    Object join(Object left, Object right);
    Object repeat(Object sequence, std::int64_t times);
    Object comparison(const Node& node);
    Object contains(Object sequence, Object item);
    Object compare_sequences(Relation relation, Object left, Object right);
    Object logical(const Node& node);
    Object sequence(Object::Kind kind, const Node& node);
    Object index(const Node& node);
    Object comprehension(const Node& node);
    Object collect(const Node& node, std::size_t clause, std::pmr::vector<Object>& items);

    std::span<const Value> values_;
    std::int64_t steps_ = 0;
    Object loop_variables_[max_loop_variables];
    // Most expressions build no list, and the short lists of the rest fit on the stack.
    std::optional<std::pmr::monotonic_buffer_resource> arena_;
    alignas(Object) std::byte buffer_[4096];
};

/// One of Python's built-in functions.
struct Function {
    std::string_view name;
    std::size_t least;  ///< Arguments.
    std::size_t most;
    Object (*call)(Evaluator& evaluator, Object arguments);
};

std::span<const Function> functions();

}  // namespace warpfit::expression
