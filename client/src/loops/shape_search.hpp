#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "loops/shape_space.hpp"

namespace warpfit::loops {

/// Finds a loop's best shape from single timings that come back late, in any order. It looks at a
/// spread of shapes, then around the fastest, and then races the leaders against each other.
class ShapeSearch {
public:
    static constexpr int max_trials = 94;
    /// Trials whose times are still to come.
    static constexpr int max_in_flight = 16;
    /// Exploring ends once it has lost this many launches' time against the occupancy API's shape.
    static constexpr double max_lost_launches = 20;

    /// Throws InputError if no shape fits.
    explicit ShapeSearch(const LoopProblem& problem);

    /// Resumes from an earlier run's progress. Call it before the first `ask`.
    void resume(const LoopShape& shape, int trials, const LoopProblem& problem);

    /// The candidate to time next; none while the choice depends on times that are still to come.
    std::optional<std::size_t> ask();
    /// `cost` is the time for each index; none if the launch or its timing failed.
    void tell(std::size_t candidate, std::optional<double> cost);

    const LoopShape& shape(std::size_t candidate) const { return candidates_[candidate].shape; }
    /// The best so far; at first, the occupancy API's.
    const LoopShape& best() const { return shape(best_); }
    LoopProgress progress() const;
    int trials() const { return trials_; }

private:
    struct Candidate {
        LoopShape shape;
        Position position;
        std::vector<double> costs;  ///< Sorted.
        bool asked = false;
        // What its timed neighbours suggest, with weights that fall with their distance.
        double weights = 0;
        double weighted_log_costs = 0;
        float nearest = 1e9F;

        double cost() const;
    };

    std::optional<std::size_t> most_promising() const;
    bool may_explore() const;
    double lost_launches() const;
    void inform_neighbours(const Candidate& timed);
    std::vector<std::size_t> leaders(std::vector<std::size_t> among, std::size_t count) const;
    void advance_race();
    void plan_first(std::size_t candidate);

    std::vector<Candidate> candidates_;
    std::vector<std::size_t> planned_;  ///< To be asked for, from the back.
    std::vector<std::size_t> timed_;
    std::vector<std::size_t> racers_;
    std::size_t best_ = 0;
    std::size_t heat_ = 0;
    int trials_ = 0;
    int in_flight_ = 0;
    bool settled_ = false;
};

}  // namespace warpfit::loops
