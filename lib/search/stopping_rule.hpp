#pragma once

#include <cstddef>
#include <optional>

#include "search/untried.hpp"

namespace warpfit {

/// Says when gains have dried up: after a long run of trials that together gained under 1%.
class StoppingRule {
public:
    explicit StoppingRule(const Untried& untried);

    void record(std::optional<double> time);
    std::size_t trials_without_gain() const { return trials_ - trials_at_last_gain_; }
    /// Never true for a small space, which is cheap to finish.
    bool converged() const;

private:
    bool small_;
    std::size_t patience_;
    std::size_t trials_ = 0;
    std::size_t trials_at_last_gain_ = 0;
    std::optional<double> time_at_last_gain_;
};

}  // namespace warpfit
