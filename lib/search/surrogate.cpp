#include "search/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace warpfit {
namespace {

// The model is rebuilt from a bounded number of attempts: the fastest results, a sample of the
// others, and the latest points that have no result yet. Later attempts are added one by one.
constexpr std::size_t heeded_fastest = 64;
constexpr std::size_t heeded_results = 192;
constexpr std::size_t heeded_outstanding = 64;
constexpr std::size_t attempts_between_rebuilds = 64;
constexpr double growth_between_rebuilds = 1.2;

constexpr std::size_t random_candidates = 1000;
constexpr std::size_t max_pool = 3500;
/// The neighbours of this many of the fastest points are always candidates.
constexpr std::size_t leaders = 4;
constexpr int max_climbs = 2;

// A failure says little about speed, and the optimum often borders on one. So it counts as only a
// little worse than the model expected there, and never as very good.
constexpr float failure_penalty = 0.35F;
constexpr float best_failure_score = 1;

/// Tukey's approximation.
float normal_quantile(double share) {
    return 4.91 * (std::pow(share, 0.14) - std::pow(1 - share, 0.14));
}

/// A score for each attempt that has a time, normally distributed and highest for the fastest. It
/// depends on rank alone, so a config that is a hundred times slower cannot flatten the rest.
std::vector<std::optional<float>> scores_of(const std::vector<const Attempt*>& attempts) {
    std::vector<double> times;
    for (const Attempt* attempt : attempts) {
        if (attempt->time) {
            times.push_back(*attempt->time);
        }
    }
    std::ranges::sort(times);
    std::vector<std::optional<float>> scores(attempts.size());
    for (std::size_t index = 0; index < attempts.size(); ++index) {
        if (const auto time = attempts[index]->time) {
            const auto tied = std::ranges::equal_range(times, *time);
            const double rank = (tied.begin() - times.begin()) + tied.size() / 2.0;
            scores[index] = normal_quantile(1 - rank / (times.size() + 1));
        }
    }
    return scores;
}

float expected_improvement(float lead, float variance) {
    const float deviation = std::sqrt(std::max(variance, 1e-6F));
    const float z = lead / deviation;
    if (z < -4) {  // Keeps hopeless points in order, where the formula would round to nothing.
        return deviation * 1e-4F / (z * z);
    }
    constexpr float root_two = std::numbers::sqrt2_v<float>;
    return deviation * (z * std::erfc(-z / root_two) / 2 +
                        std::exp(-z * z / 2) * std::numbers::inv_sqrtpi_v<float> / root_two);
}

}  // namespace

Surrogate::Surrogate(const std::vector<Attempt>& attempts, Untried& untried, Describer& describer,
                     std::mt19937_64& random)
    : attempts_(attempts),
      untried_(untried),
      describer_(describer),
      random_(random),
      process_(describer.beliefs()) {}

std::optional<Point> Surrogate::propose(std::size_t told) {
    const bool stale = is_stale(told);
    if (stale) {
        rebuild();
        told_at_rebuild_ = told;
    }
    for (; attempts_seen_ < attempts_.size(); ++attempts_seen_) {
        add({attempts_[attempts_seen_].point});
        observe(attempts_seen_);
    }
    if (stale || told != told_at_learning_) {
        learn_results();
        told_at_learning_ = told;
    }
    const auto chosen = most_promising();
    return chosen ? std::optional(pool_[*chosen].point) : std::nullopt;
}

bool Surrogate::is_stale(std::size_t told) const {
    constexpr std::size_t room_needed =
        attempts_between_rebuilds + (leaders + max_climbs) * Untried::max_neighbours;
    return pool_.empty() || told >= told_at_rebuild_ * growth_between_rebuilds + 1 ||
           attempts_.size() > attempts_at_rebuild_ + attempts_between_rebuilds ||
           pool_.size() + room_needed > max_pool;
}

std::vector<std::size_t> Surrogate::choose_attempts() {
    std::vector<std::size_t> chosen;
    std::vector<std::size_t> outstanding;
    for (std::size_t attempt = 0; attempt < attempts_.size(); ++attempt) {
        (attempts_[attempt].told ? chosen : outstanding).push_back(attempt);
    }
    if (chosen.size() > heeded_results) {
        std::ranges::nth_element(chosen, chosen.begin() + heeded_fastest, {}, [&](auto attempt) {
            return attempts_[attempt].time.value_or(std::numeric_limits<double>::infinity());
        });
        std::shuffle(chosen.begin() + heeded_fastest, chosen.end(), random_);
        chosen.resize(heeded_results);
    }
    chosen.insert(chosen.end(),
                  outstanding.end() - std::min(outstanding.size(), heeded_outstanding),
                  outstanding.end());
    return chosen;
}

void Surrogate::rebuild() {
    const std::vector<std::size_t> chosen = choose_attempts();
    std::vector<const Attempt*> heeded;
    std::vector<Point> points;
    for (const std::size_t attempt : chosen) {
        heeded.push_back(&attempts_[attempt]);
        points.push_back(attempts_[attempt].point);
    }
    describer_.learn_facts(heeded, random_);

    const auto scores = scores_of(heeded);
    FeatureRows rows;
    std::vector<float> targets;
    for (std::size_t index = 0; index < heeded.size(); ++index) {
        if (scores[index]) {
            const Description description = describer_.describe(points[index]);
            rows.add(description.features);
            targets.push_back(*scores[index] - description.hunch);
        }
    }
    process_.restart(rows, targets, max_pool, chosen.size() + attempts_between_rebuilds);
    pool_.clear();
    features_ = {};
    place_in_pool_.clear();
    observations_.clear();
    attempts_seen_ = attempts_at_rebuild_ = attempts_.size();

    add(points);
    for (const std::size_t attempt : chosen) {
        observe(attempt);
    }
    points = untried_.draw(random_candidates, random_);
    std::ranges::copy_if(describer_.warm_start().favourites(), std::back_inserter(points),
                         [&](const Point& point) { return untried_.contains(point); });
    add(points);
}

void Surrogate::add(const std::vector<Point>& points) {
    FeatureRows rows;
    for (const Point& point : points) {
        if (place_in_pool_.try_emplace(point, pool_.size()).second) {
            const Description description = describer_.describe(point);
            rows.add(description.features);
            features_.add(description.features);
            pool_.push_back({point, description.hunch});
        }
    }
    if (rows.rows > 0) {
        process_.add_candidates(rows);
    }
}

bool Surrogate::expand(std::size_t candidate) {
    if (std::exchange(pool_[candidate].expanded, true)) {
        return false;
    }
    add(untried_.neighbours(pool_[candidate].point, random_));
    return true;
}

void Surrogate::observe(std::size_t attempt) {
    const std::size_t candidate = place_in_pool_.at(attempts_[attempt].point);
    process_.observe(candidate);
    pool_[candidate].tried = true;
    observations_.push_back({attempt, candidate});
}

void Surrogate::learn_results() {
    std::vector<const Attempt*> heeded;
    heeded.reserve(observations_.size());
    for (const Observation& observation : observations_) {
        heeded.push_back(&attempts_[observation.attempt]);
    }
    std::vector<std::optional<float>> targets = scores_of(heeded);
    std::vector<std::pair<float, std::size_t>> ranking;
    std::vector<std::size_t> failures;
    FeatureRows told;
    std::vector<bool> worked;
    for (std::size_t row = 0; row < heeded.size(); ++row) {
        const std::size_t candidate = observations_[row].candidate;
        if (heeded[row]->told) {
            told.add(features_[candidate]);
            worked.push_back(targets[row].has_value());
        }
        if (targets[row]) {
            ranking.emplace_back(*targets[row], candidate);
            *targets[row] -= pool_[candidate].hunch;
        } else if (heeded[row]->told) {
            failures.push_back(row);
        }
    }
    feasibility_.fit(told, worked);
    process_.set_targets(targets);
    for (const std::size_t row : failures) {
        const std::size_t candidate = observations_[row].candidate;
        targets[row] = std::min(mean(candidate) - failure_penalty, best_failure_score) -
                       pool_[candidate].hunch;
    }
    if (!failures.empty()) {
        process_.set_targets(targets);
    }
    std::ranges::sort(ranking, std::greater());
    best_score_ = ranking.empty() ? 0 : ranking.front().first;
    for (std::size_t place = 0; place < std::min(leaders, ranking.size()); ++place) {
        expand(ranking[place].second);
    }
}

float Surrogate::mean(std::size_t candidate) const {
    return process_.means()[candidate] + pool_[candidate].hunch;
}

// The pool is a sample of the space, so the best of it is improved by climbing to its neighbours.
std::optional<std::size_t> Surrogate::most_promising() {
    std::optional<std::size_t> best;
    float best_promise = -1;
    std::size_t candidate = 0;
    int climbs = 0;
    do {
        const auto variances = process_.variances();
        for (; candidate < pool_.size(); ++candidate) {
            float promise =
                expected_improvement(mean(candidate) - best_score_, variances[candidate]);
            if (!pool_[candidate].tried && promise > best_promise) {
                promise *= feasibility_.chance(features_[candidate]);
                best = promise > best_promise ? candidate : best;
                best_promise = std::max(best_promise, promise);
            }
        }
    } while (best && climbs++ < max_climbs && expand(*best));
    return best;
}

}  // namespace warpfit
