#include "search/guided.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "search/stopping_rule.hpp"
#include "search/surrogate.hpp"

namespace warpfit {
namespace {

/// Without priors, the model starts once this many results are in, two of them with a time.
constexpr std::size_t blind_results = 6;
constexpr std::size_t blind_choices = 16;
/// Only this many of the blind picks are bold, since kernels that want little work for each thread
/// would lose by more.
constexpr int bold_picks = 2;
constexpr std::size_t bold_choices = 64;
/// After this many trials without a gain, the model may be stuck among configs that tie.
constexpr std::size_t stalled_trials = 60;

class GuidedSearch final : public Search {
public:
    GuidedSearch(const Space& space, const SearchOptions& options)
        : random_(options.seed),
          untried_(space),
          stopping_(untried_),
          describer_(untried_, options, random_),
          surrogate_(attempts_, untried_, describer_, random_) {
        for (const Tunable& tunable : space.tunables()) {
            uses_.emplace_back(tunable.values.size());
        }
    }

    std::vector<Point> ask(std::size_t count) override {
        std::vector<Point> asked;
        for (std::optional<Point> point; asked.size() < count && (point = choose());) {
            asked.push_back(attempt_at(*point).point);
        }
        return asked;
    }

    void tell(const Point& point, std::optional<double> time,
              std::optional<CompiledFacts> facts) override {
        if (time && std::isnan(*time)) {  // It cannot be ranked.
            time.reset();
        }
        Attempt& attempt = attempt_at(point);
        attempt = {point, true, time, facts};
        ++told_;
        timed_ += time ? 1 : 0;
        stopping_.record(time);
        if (time && (!fastest_ || *time < fastest_->time)) {
            fastest_ = attempt;
        }
    }

    bool converged() const override { return stopping_.converged(); }
    bool has_listed_space() const override { return untried_.listed().has_value(); }

private:
    Attempt& attempt_at(const Point& point) {
        const auto [entry, is_new] = place_of_.try_emplace(point, attempts_.size());
        if (is_new) {
            attempts_.push_back({point});
            untried_.take(point);
            for (std::size_t axis = 0; axis < point.size(); ++axis) {
                ++uses_[axis][point[axis]];
            }
        }
        return attempts_[entry->second];
    }

    std::optional<Point> choose() {
        for (const Point& opening : describer_.warm_start().openings()) {
            if (untried_.contains(opening)) {
                return opening;
            }
        }
        if (const std::optional<Point> overlooked = choose_overlooked()) {
            return overlooked;
        }
        // Priors guide the first picks, unless all that they suggest fails.
        const bool informed =
            told_ < blind_results ? describer_.warm_start().priors() > 0 : timed_ >= 2;
        if (!informed && describer_.rules().apply() && bold_picks_left_-- > 0) {
            return choose_boldly();
        }
        const std::optional<Point> proposal = informed ? surrogate_.propose(told_) : std::nullopt;
        return proposal ? proposal : choose_blindly();
    }

    /// In a stalled search, a neighbour of the fastest point that has a value next to one of its
    /// own which no attempt has had.
    std::optional<Point> choose_overlooked() {
        if (!fastest_ || stopping_.trials_without_gain() < stalled_trials) {
            return std::nullopt;
        }
        const Point& centre = fastest_->point;
        for (std::size_t axis = 0; axis < centre.size(); ++axis) {
            // Below the first value, the place wraps around to one that is out of range too.
            for (const std::uint32_t value : {centre[axis] - 1, centre[axis] + 1}) {
                if (value >= uses_[axis].size() || uses_[axis][value] != 0) {
                    continue;
                }
                for (const Point& near : untried_.neighbours(centre, random_)) {
                    if (near[axis] == value) {
                        return near;
                    }
                }
            }
        }
        return std::nullopt;
    }

    /// How much more often than their share the values of a point have been tried.
    double overuse(const Point& point) const {
        double sum = 0;
        for (std::size_t axis = 0; axis < point.size(); ++axis) {
            const double fair = static_cast<double>(attempts_.size()) / uses_[axis].size();
            sum += (uses_[axis][point[axis]] - fair) / std::sqrt(1 + fair);
        }
        return sum;
    }

    /// Climbs from the best of some random points to the one that the rules of thumb like most.
    std::optional<Point> choose_boldly() {
        const auto cost = [&](const Point& point) {
            const RulesOfThumb& rules = describer_.rules();
            return describer_.encoding().oddness(point) + rules.misfit(point) -
                   rules.boldness(point) + overuse(point) / 20;
        };
        std::optional<Point> best;
        double least = HUGE_VAL;
        const auto improves = [&](const std::vector<Point>& choices) {
            const double before = least;
            for (const Point& choice : choices) {
                if (const double each = cost(choice); each < least) {
                    best = choice;
                    least = each;
                }
            }
            return least < before;
        };
        for (auto choices = untried_.draw(bold_choices, random_); improves(choices);) {
            choices = untried_.neighbours(best.value(), random_);
        }
        return best;
    }

    /// Among a few random points, prefers powers of two and the values that were tried least.
    std::optional<Point> choose_blindly() {
        const std::vector<Point> choices = untried_.draw(blind_choices, random_);
        const auto chosen = std::ranges::min_element(choices, {}, [&](const Point& point) {
            return describer_.encoding().oddness(point) + overuse(point) / 2;
        });
        return choices.empty() ? std::nullopt : std::optional(*chosen);
    }

    std::mt19937_64 random_;
    Untried untried_;
    StoppingRule stopping_;
    Describer describer_;
    std::vector<Attempt> attempts_;
    Surrogate surrogate_;
    std::unordered_map<Point, std::size_t, PointHash> place_of_;
    std::vector<std::vector<std::uint32_t>> uses_;  ///< Of each value of each tunable.
    std::optional<Attempt> fastest_;
    int bold_picks_left_ = bold_picks;
    std::size_t told_ = 0;
    std::size_t timed_ = 0;
};

}  // namespace

std::unique_ptr<Search> make_guided_search(const Space& space, const SearchOptions& options) {
    return std::make_unique<GuidedSearch>(space, options);
}

}  // namespace warpfit
