#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/launch.hpp"
#include "expression/expression.hpp"

namespace warpfit {

/// Works out a launch from the values of the names in its formulas.
class LaunchFunction {
public:
    /// Where each of a launch's formulas stands among them all.
    enum Place {
        grid = 0,
        block = 3,
        cluster = 6,
        global = 9,
        shared_bytes = 12,
        carveout,
        cooperative,
        places
    };
    using Numbers = std::array<std::int64_t, places>;

    /// Nothing if the carve-out is no percentage.
    static std::optional<Launch> assemble(const Numbers& numbers) noexcept;

    LaunchFunction() = default;
    /// There is a formula for each place.
    LaunchFunction(std::span<const Expression> constraints, std::span<const Expression> formulas);

    /// See Expression::with_values().
    LaunchFunction with_values(std::span<const std::optional<Value>> known) const;

    /// The launch, if the constraints hold and the formulas can be evaluated. Allocates nothing.
    std::optional<Launch> try_launch(std::span<const Value> values) const noexcept;
    /// The blocks in its grid, whether or not the constraints hold; 0 if that has no value.
    double try_blocks(std::span<const Value> values) const noexcept;

private:
    void add_constraint(Expression constraint);
    void add_formula(int place, Expression formula);

    std::vector<Expression> constraints_;
    /// Most formulas are plain numbers, which launch time need not evaluate.
    Numbers constants_{};                              ///< 1 for the others.
    std::vector<std::pair<int, Expression>> varying_;  ///< In the order of their places.
};

}  // namespace warpfit
