#pragma once

#include <optional>
#include <span>
#include <vector>

#include "expression/expression.hpp"
#include "expression/syntax.hpp"

namespace warpfit::expression {

/// Arithmetic on integers, and comparisons of two, as a flat list of steps. Most constraints are no
/// more than that, and run several times faster so than through their tree.
class Shortcut {
public:
    explicit Shortcut(const Node& root);

    /// Nothing if the Evaluator must decide: for any other expression, value or outcome.
    std::optional<std::int64_t> run(std::span<const Value> values) const noexcept;

private:
    struct Step {
        enum class Kind { number, name, add, multiply, arithmetic, comparison };

        Kind kind;
        std::int64_t operand = 0;  ///< A number, a slot, an Arithmetic or a Relation.
    };

    bool append(const Node& node, std::size_t stacked);

    std::vector<Step> steps_;
};

}  // namespace warpfit::expression
