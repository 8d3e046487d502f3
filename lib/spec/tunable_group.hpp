#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "expression/expression.hpp"

namespace warpfit {

/// Tunables that constraints tie together. The groups of a space are independent of each other,
/// so each is searched alone. A row is a candidate's index for each of the group's tunables.
class TunableGroup {
public:
    struct Level {
        std::size_t tunable = 0;  ///< Its place in the space.
        int slot = 0;             ///< Its place among the expressions' names.
        std::vector<Value> candidates;
        /// Those whose last tunable this is, so that each prunes as early as it can.
        std::vector<Expression> constraints;
    };

    struct Listing {
        std::uint64_t count = 0;
        std::vector<std::uint32_t> rows;  ///< End to end, in lexicographic order.
    };

    /// `values` holds those of the sizes and of the device's facts.
    TunableGroup(std::vector<Level> levels, std::vector<Value> values)
        : levels_(std::move(levels)), values_(std::move(values)) {}

    const std::vector<Level>& levels() const { return levels_; }

    /// Nothing if there are more than `limit` valid rows, or if `checks` candidates have been
    /// checked before the end.
    std::optional<Listing> list(std::uint64_t limit, std::int64_t checks) const;
    std::optional<std::uint64_t> count(std::int64_t checks) const;
    /// An unbiased estimate of the count, from random descents.
    double estimate(std::int64_t checks) const;
    /// A valid row: uniform, unless valid rows are very rare.
    std::optional<std::vector<std::uint32_t>> sample(std::mt19937_64& random) const;
    /// Nothing if sample() finds valid rows with ease. Otherwise up to `limit` rows: those reached
    /// from the group's part of `known`, a whole point, and from lucky samples, by changing two or
    /// three tunables at a time.
    std::optional<Listing> list_rare(std::span<const std::uint32_t> known, std::uint64_t limit,
                                     std::int64_t checks) const;
    /// Whether the group's part of a whole point meets its constraints.
    bool allows(std::span<const std::uint32_t> point) const;

private:
    std::vector<Level> levels_;
    std::vector<Value> values_;
};

}  // namespace warpfit
