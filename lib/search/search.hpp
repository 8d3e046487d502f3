#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/strategy.hpp"
#include "spec/space.hpp"

namespace warpfit {

/// Results for another size, device or version of the kernel. A config may lack tunables or have
/// others; no time means that it failed.
struct Prior {
    std::vector<std::pair<Config, std::optional<double>>> times;
};

/// What compiling a config told about it.
struct CompiledFacts {
    double occupancy = 0;  ///< From 0 to 1.
    std::int64_t spill_bytes = 0;
};

/// What the formulas of a config tell of its launch on a GPU.
struct LaunchOutline {
    double block_threads = 1;
    double blocks_per_multiprocessor = 1;  ///< Of the whole grid.

    bool operator==(const LaunchOutline&) const = default;
};
/// Gives nothing for a point whose formulas fail.
using Outliner = std::function<std::optional<LaunchOutline>(const Point&)>;

struct SearchOptions {
    Strategy strategy = Strategy::guided;
    std::uint64_t seed = 0;
    std::vector<Prior> priors;  ///< The most relevant first: at most eight are used.
    bool from_the_end = false;  ///< An exhaustive search starts with the last candidates.
    Outliner outline;           ///< With it, a guided search opens by rules of thumb.
};

/// Chooses which configs to try. The same seed and the same calls give the same points. The fewer
/// points are outstanding, the better informed each choice is.
class Search {
public:
    virtual ~Search() = default;

    /// Up to `count` points that were never asked or told; fewer only when none are left. Points
    /// may be outstanding: asked, and not yet told.
    virtual std::vector<Point> ask(std::size_t count) = 0;
    /// The time of a point, or nothing if it failed. It need not have been asked.
    virtual void tell(const Point& point, std::optional<double> time,
                      std::optional<CompiledFacts> facts = std::nullopt) = 0;
    /// Whether gains have dried up, so that a sweep with no budget should stop. Never true for an
    /// exhaustive search or a small space, which end when ask() has nothing left.
    virtual bool converged() const = 0;
    /// False if it samples the space, and so may run out of points before the space does.
    virtual bool has_listed_space() const = 0;
};

/// Throws InputError if the space is too large for an exhaustive search.
std::unique_ptr<Search> make_search(const Space& space, const SearchOptions& options);

}  // namespace warpfit
