#include "search/warm_start.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace warpfit {
namespace {

constexpr std::size_t max_priors = 8;
constexpr std::size_t max_openings = 3;
constexpr std::size_t favourites_per_prior = 48;
constexpr std::size_t max_training_points = 512;
/// Scales the speed that is estimated for a point which a prior lacks, so that the point ranks
/// below an equally fast one that the prior measured.
constexpr float trust_in_estimates = 0.95F;

/// Finds the point of this space that is most like a config of another.
class Translator {
public:
    explicit Translator(const std::vector<Tunable>& tunables)
        : tunables_(tunables), nearest_(tunables.size()) {}

    /// A tunable that the config lacks gets a random value. Nothing if it lacks them all.
    std::optional<Point> translate(const Config& config, std::mt19937_64& random) {
        if (std::ranges::none_of(tunables_,
                                 [&](const Tunable& each) { return config.contains(each.name); })) {
            return std::nullopt;
        }
        Point point(tunables_.size());
        bool related = false;
        for (std::size_t axis = 0; axis < point.size(); ++axis) {
            const auto given = config.find(tunables_[axis].name);
            const auto index = given == config.end() ? std::nullopt : nearest(axis, given->second);
            point[axis] = index ? *index : random() % tunables_[axis].values.size();
            related = related || index;
        }
        return related ? std::optional(point) : std::nullopt;
    }

private:
    std::optional<std::uint32_t> nearest(std::size_t axis, const Scalar& value) {
        const auto [entry, is_new] = nearest_[axis].try_emplace(value);
        const std::vector<Scalar>& values = tunables_[axis].values;
        double least = std::numeric_limits<double>::infinity();
        for (std::uint32_t index = 0; is_new && index < values.size(); ++index) {
            const auto given = number_of(value);
            const auto offered = number_of(values[index]);
            const double gap = given && offered         ? std::abs(*given - *offered)
                               : value == values[index] ? 0
                                                        : least;
            if (gap < least) {
                least = gap;
                entry->second = index;
            }
        }
        return entry->second;
    }

    const std::vector<Tunable>& tunables_;
    std::vector<std::map<Scalar, std::optional<std::uint32_t>>> nearest_;
};

using Ranking = std::vector<std::pair<Point, float>>;

/// A prior's configs as points with their speeds, fastest first. Empty if none has a time.
Ranking rank(const Prior& prior, const std::vector<Tunable>& tunables, std::mt19937_64& random) {
    if (std::ranges::none_of(prior.times,
                             [](const auto& entry) { return entry.second.has_value(); })) {
        return {};
    }
    Translator translator(tunables);
    Ranking ranking;
    for (const auto& [config, time] : prior.times) {
        if (auto point = translator.translate(config, random)) {
            ranking.emplace_back(std::move(*point), time && *time > 1e-30 ? 1 / *time : 0);
        }
    }
    std::ranges::stable_sort(ranking, std::greater(), &Ranking::value_type::second);
    const float fastest = ranking.empty() ? 0 : ranking.front().second;
    if (fastest == 0) {
        return {};
    }
    for (auto& entry : ranking) {
        entry.second /= fastest;
    }
    return ranking;
}

Forest fit_estimates(const Ranking& ranking, const Encoding& encoding, std::mt19937_64& random) {
    FeatureRows rows;
    std::vector<float> speeds;
    const std::size_t stride = 1 + (ranking.size() - 1) / max_training_points;
    for (std::size_t place = 0; place < ranking.size(); place += stride) {
        rows.add(encoding.features(ranking[place].first));
        speeds.push_back(ranking[place].second);
    }
    return {rows, speeds, random};
}

}  // namespace

WarmStart::WarmStart(const Untried& untried, const Encoding& encoding,
                     const std::vector<Prior>& priors, std::mt19937_64& random) {
    for (const Prior& prior : priors) {
        if (sources_.size() < max_priors) {
            add(untried, encoding, prior, random);
        }
    }
    choose_openings(encoding);
}

void WarmStart::add(const Untried& untried, const Encoding& encoding, const Prior& prior,
                    std::mt19937_64& random) {
    const Ranking ranking = rank(prior, untried.space().tunables(), random);
    if (ranking.empty()) {
        return;
    }
    Source& source = sources_.emplace_back(Source{{}, fit_estimates(ranking, encoding, random)});
    const std::size_t enough = favourites_.size() + favourites_per_prior;
    for (const auto& [point, speed] : ranking) {
        if (source.speeds.emplace(point, speed).second && favourites_.size() < enough &&
            speed > 0 && untried.contains(point)) {
            favourites_.push_back(point);
        }
    }
}

void WarmStart::add_speeds(const Point& point, std::vector<float>& features) const {
    for (const Source& source : sources_) {
        const auto known = source.speeds.find(point);
        features.push_back(known != source.speeds.end()
                               ? known->second
                               : trust_in_estimates * source.estimates.estimate(features));
    }
}

void WarmStart::choose_openings(const Encoding& encoding) {
    FeatureRows speeds;
    for (const Point& point : favourites_) {
        std::vector<float> features = encoding.features(point);
        add_speeds(point, features);
        speeds.add(std::span(features).last(priors()));
    }
    std::vector<float> covered(priors());
    while (openings_.size() < max_openings) {
        std::optional<std::size_t> best;
        float best_gain = 0.01F;
        for (std::size_t row = 0; row < speeds.rows; ++row) {
            float gain = 0;
            for (std::size_t prior = 0; prior < priors(); ++prior) {
                gain += std::max(0.0F, speeds[row][prior] - covered[prior]);
            }
            if (gain > best_gain) {
                best = row;
                best_gain = gain;
            }
        }
        if (!best) {
            return;
        }
        openings_.push_back(favourites_[*best]);
        std::ranges::transform(covered, speeds[*best], covered.begin(), std::ranges::max);
    }
}

}  // namespace warpfit
