#pragma once

#include <map>
#include <optional>
#include <vector>

#include "spec/space.hpp"

namespace warpfit {

/// The trials at one size, in the order of their first trying.
class TrialSet {
public:
    /// `stored` may hold configs that the spec no longer allows.
    TrialSet(Space space, Config baseline, const std::vector<Trial>& stored);

    const Space& space() const { return space_; }
    /// Those that the spec allows: the default and the points of the space.
    const std::vector<Trial>& trials() const { return trials_; }
    const Trial* find(const Config& config) const;
    bool allows(const Config& config) const;

    /// Adds a trial, or replaces the one with its config.
    void put(Trial trial);
    /// Puts the trials of these configs last, in this order.
    void reorder(const std::vector<Config>& order);

    /// The `ok` trials, fastest first.
    std::vector<Trial> ranking() const;
    const Trial* fastest() const { return fastest_ ? &trials_[*fastest_] : nullptr; }

private:
    void consider_for_fastest(std::size_t place);

    Space space_;
    Config baseline_;
    std::vector<Trial> trials_;
    std::map<Config, std::size_t> places_;
    std::optional<std::size_t> fastest_;
};

}  // namespace warpfit
