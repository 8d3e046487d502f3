#pragma once

#include <optional>
#include <span>
#include <vector>

#include "expression/expression.hpp"
#include "expression/syntax.hpp"

namespace warpfit::expression {

/// Arithmetic on integers, and comparisons of two, as a flat list of steps. Most constraints and
/// grids are no more than that, and run several times faster so than through their tree.
class Shortcut {
public:
    explicit Shortcut(const Node& root);

    /// Nothing if the Evaluator must decide: for any other expression, value or outcome.
    std::optional<std::int64_t> run(std::span<const Value> values) const noexcept;

private:
    struct Step {
        enum class Kind {
            number,
            name,
            add,
            multiply,
            least,
            greatest,
            ceil_div,
            arithmetic,
            comparison
        };

        Kind kind;
        int which = 0;  ///< A slot, an Arithmetic or a Relation.
        /// A right operand that is a plain number is here, and not on the stack.
        std::optional<std::int64_t> number;

        /// False if the Evaluator must decide.
        bool apply(std::int64_t left, std::int64_t right, std::int64_t& result) const noexcept;
    };

    static std::optional<Step> operation_of(const Node& node);
    bool append(const Node& node, std::size_t stacked);

    std::vector<Step> steps_;
};

}  // namespace warpfit::expression
