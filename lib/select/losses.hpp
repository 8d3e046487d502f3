#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/size_distance.hpp"
#include "select/plan_table.hpp"

/// A config's loss is the logarithm of its time over the winner's. Its shortfall is the logarithm
/// of how much longer its grid would take than one that fills the device evenly. What remains of
/// the loss without the shortfall, its own loss, is taken to be the same at nearby sizes.
namespace warpfit {

/// How the blocks of a config fit on a device.
struct BlockFit {
    int sm_count = 1;
    int resident = 0;    ///< Blocks that a multiprocessor runs at once; 0 if that is not known.
    double threads = 0;  ///< Of a block; 0 if not known, and on a CPU, which needs few.
};

/// At least 0. `full_blocks` would do the work if none reached past the edge of the problem.
double shortfall_of(double blocks, double full_blocks, const BlockFit& fit) noexcept;

/// The own loss of each config that may serve other sizes, at one tuned or probed size.
class SizeLosses {
public:
    struct Loss {
        int config;
        double own;
    };

    /// `shortfall` gives that of a config at this size, or nothing to leave the config out.
    /// The first of `standings` counts as the winner.
    SizeLosses(std::span<const Standing> standings,
               const std::function<std::optional<double>(int)>& shortfall);

    /// The losses at a probe of this size. A config's moves by what it gains or loses there on the
    /// best of the probed configs, less `noise`. One that was not probed keeps its distance.
    SizeLosses corrected_by(const SizeLosses& probe, double noise) const;

    /// The least loss first.
    std::span<const Loss> ranking() const noexcept { return ranking_; }
    const Loss* find(int config) const noexcept;
    /// The share of a shortfall that shows in the time.
    double sensitivity() const noexcept { return sensitivity_; }

private:
    void rank();
    std::size_t slot_of(int config) const noexcept;

    std::vector<Loss> ranking_;
    std::vector<std::int32_t> places_;  ///< A hash table of places in the ranking; -1 is free.
    double sensitivity_ = 0;
};

/// What the results at the neighbours of an untuned size let one expect there: a config loses
/// `own_loss() + sensitivity() * shortfall`. The neighbours' weights fall with the square of their
/// distance. Allocates nothing.
class Forecast {
public:
    /// `neighbours` index `all`. Both outlive the forecast.
    Forecast(std::span<const SizeLosses> all, const SizeNeighbours& neighbours) noexcept;

    double sensitivity() const noexcept { return sensitivity_; }
    /// For a config in the ranking of the neighbour at this `place` among them. Infinity if a
    /// nearer neighbour has the config too.
    double own_loss(std::size_t place, const SizeLosses::Loss& loss) const noexcept;
    /// Neither this nor a later config in that ranking has a lower own_loss().
    double floor_of(std::size_t place, const SizeLosses::Loss& loss) const noexcept;

private:
    std::span<const SizeLosses> all_;
    const SizeNeighbours& neighbours_;
    std::array<double, SizeNeighbours::most> weights_;         ///< They add up to 1.
    std::array<double, SizeNeighbours::most> nearer_weights_;  ///< The sums of those before each.
    double least_own_ = 0;                                     ///< No neighbour has a lower loss.
    double sensitivity_ = 0;
};

}  // namespace warpfit
