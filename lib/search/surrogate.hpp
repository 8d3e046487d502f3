#pragma once

#include <cstddef>
#include <optional>
#include <random>
#include <unordered_map>
#include <vector>

#include "search/attempt.hpp"
#include "search/describer.hpp"
#include "search/feasibility.hpp"
#include "search/gaussian_process.hpp"
#include "search/untried.hpp"

namespace warpfit {

/// A model of the attempts so far, kept over a pool of candidates. Both the attempts that it uses
/// and the pool are bounded, so a proposal costs the same in any space and after any history.
class Surrogate {
public:
    /// It follows `attempts`, which may grow and be told, but not shrink.
    Surrogate(const std::vector<Attempt>& attempts, Untried& untried, Describer& describer,
              std::mt19937_64& random);

    /// The untried point of the greatest expected improvement, if the pool has one. `told` counts
    /// the results so far.
    std::optional<Point> propose(std::size_t told);

private:
    struct Candidate {
        Point point;
        float hunch = 0;
        bool tried = false;
        bool expanded = false;  ///< Its neighbours are in the pool.
    };
    struct Observation {
        std::size_t attempt = 0;
        std::size_t candidate = 0;
    };

    bool is_stale(std::size_t told) const;
    std::vector<std::size_t> choose_attempts();
    void rebuild();
    void add(const std::vector<Point>& points);
    bool expand(std::size_t candidate);
    void observe(std::size_t attempt);
    void learn_results();
    float mean(std::size_t candidate) const;
    std::optional<std::size_t> most_promising();

    const std::vector<Attempt>& attempts_;
    Untried& untried_;
    Describer& describer_;
    std::mt19937_64& random_;
    GaussianProcess process_;
    Feasibility feasibility_;

    std::vector<Candidate> pool_;
    FeatureRows features_;  ///< Of the pool.
    std::unordered_map<Point, std::size_t, PointHash> place_in_pool_;
    std::vector<Observation> observations_;
    std::size_t attempts_seen_ = 0;
    std::size_t attempts_at_rebuild_ = 0;
    std::size_t told_at_rebuild_ = 0;
    std::size_t told_at_learning_ = 0;
    float best_score_ = 0;
};

}  // namespace warpfit
