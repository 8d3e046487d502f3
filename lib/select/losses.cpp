#include "select/losses.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpfit {
namespace {

/// A winner that only tied may not be the fastest, so all others count as losing at least this
/// much, and it is still chosen near its size.
constexpr double least_loss = 0.005;
/// Where a config was never timed, its loss counts as its worst known one plus this: about 30%.
constexpr double untimed_loss = 0.26;
/// The slope of log(time) against log(load) that is assumed where the neighbours do not show it. It
/// is small, since the time of a small launch is mostly latency.
constexpr double usual_slope = 0.1;
/// The variance of log(load) among the neighbours at which their own slope weighs as much as
/// usual_slope.
constexpr double telling_variance = 0.05;

}  // namespace

double imbalance_of(double blocks, int sm_count) noexcept {
    const double each = blocks / std::max(1, sm_count);
    return std::log(std::ceil(each) / each);
}

SizeLosses::SizeLosses(const TunedSize& size,
                       const std::function<std::optional<double>(int)>& imbalance) {
    double log_work = 0;
    for (const std::int64_t extent : size.extents) {
        log_work += std::log(static_cast<double>(extent));
    }
    const auto log_time_of = [](const Standing& of) {
        return std::log(std::max(of.time_us, 1e-6));
    };
    for (const Standing& standing : size.standings) {
        if (const std::optional<double> uneven = imbalance(standing.config)) {
            const Standing& winner = size.standings.front();
            const double log_time = log_time_of(standing);
            const double loss =
                &standing == &winner ? 0 : std::max(least_loss, log_time - log_time_of(winner));
            ranking_.push_back({standing.config, loss, *uneven, log_work + *uneven, log_time});
            worst_imbalance_ = std::max(worst_imbalance_, *uneven);
        }
    }
    std::ranges::stable_sort(ranking_, {}, &Loss::value);
    places_.resize(std::bit_ceil(4 * ranking_.size()), -1);
    for (std::int32_t place = 0; const Loss& loss : ranking_) {
        places_[slot_of(loss.config)] = place++;
    }
}

inline std::size_t SizeLosses::slot_of(int config) const noexcept {
    const std::size_t mask = places_.size() - 1;
    std::size_t slot = config & mask;
    while (places_[slot] >= 0 && ranking_[places_[slot]].config != config) {
        slot = (slot + 1) & mask;
    }
    return slot;
}

const SizeLosses::Loss* SizeLosses::find(int config) const noexcept {
    const std::int32_t place = places_[slot_of(config)];
    return place < 0 ? nullptr : &ranking_[place];
}

Forecast::Forecast(std::span<const SizeLosses> all, const SizeNeighbours& neighbours) noexcept
    : all_(all), neighbours_(neighbours) {
    double sum = 0;
    for (std::size_t place = 0; const SizeNeighbour& neighbour : neighbours) {
        sum += weights_[place++] = 1 / (neighbour.squared_distance + 1e-12);
        most_relief_ = std::max(most_relief_, all[neighbour.size].worst_imbalance());
    }
    for (std::size_t place = 0; place < neighbours.count; ++place) {
        weights_[place] /= sum;
        nearer_weights_[place] = place == 0 ? 0 : nearer_weights_[place - 1] + weights_[place - 1];
    }
    most_relief_ *= neighbours.count == 1 ? usual_slope : 1;
}

double Forecast::floor_of(std::size_t place, const SizeLosses::Loss& loss) const noexcept {
    return weights_[place] * loss.value + nearer_weights_[place] * (loss.value + untimed_loss) -
           most_relief_;
}

std::optional<Forecast::Line> Forecast::line_of(std::size_t place,
                                                const SizeLosses::Loss& loss) const noexcept {
    if (neighbours_.count == 1) {
        return Line{loss.value - usual_slope * loss.imbalance, usual_slope};
    }
    double timed =
        0;  // The weight of the neighbours that have the config. The sums below are weighted.
    double value = 0;
    double imbalance = 0;
    double load = 0;
    double time = 0;
    double load_by_load = 0;
    double load_by_time = 0;
    double worst = 0;
    for (std::size_t other = 0; other < neighbours_.count; ++other) {
        const SizeLosses::Loss* at =
            other == place ? &loss : all_[neighbours_.members[other].size].find(loss.config);
        if (at == nullptr) {
            continue;
        }
        if (other < place) {
            return std::nullopt;
        }
        const double weight = weights_[other];
        timed += weight;
        value += weight * at->value;
        imbalance += weight * at->imbalance;
        load += weight * at->log_load;
        time += weight * at->log_time;
        load_by_load += weight * at->log_load * at->log_load;
        load_by_time += weight * at->log_load * at->log_time;
        worst = std::max(worst, at->value);
    }
    const double share = 1 / timed;
    const double variance = (load_by_load - load * load * share) * share;
    const double covariance = (load_by_time - load * time * share) * share;
    const double slope = std::clamp(
        (covariance + telling_variance * usual_slope) / (variance + telling_variance), 0.0, 1.0);
    return Line{value + (1 - timed) * (worst + untimed_loss) - slope * imbalance * share, slope};
}

}  // namespace warpfit
