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
/// A shortfall shows in a long launch's time with this share, and with half of it in a launch of
/// `half_sensitive_us`. The time of a shorter one is mostly latency.
constexpr double full_sensitivity = 0.75;
constexpr double half_sensitive_us = 20;
/// A multiprocessor with this many threads runs at 1 / sqrt(2) of its full pace.
constexpr double busy_threads = 256;

}  // namespace

double shortfall_of(double blocks, double full_blocks, const BlockFit& fit) noexcept {
    const double sm_count = std::max(1, fit.sm_count);
    const double most = std::ceil(blocks / sm_count);
    // Threads past the edge mostly leave at once, so they cost at most as much as the rest.
    const double imbalance = most * sm_count / std::clamp(full_blocks, blocks / 2, blocks);
    const bool has_waves = fit.resident > 0 && most > fit.resident;
    const double resident = has_waves ? fit.resident : most;
    const double thinness = fit.threads > 0 ? busy_threads / (resident * fit.threads) : 0;
    const double squared = imbalance * imbalance * (1 + thinness * thinness);
    // The blocks of a last wave that is not full run faster, so it counts by its fourth root.
    const double rounded_waves = has_waves ? std::ceil(most / resident) * resident / most : 1;
    return std::log(static_cast<float>(squared * squared * rounded_waves)) / 4;
}

SizeLosses::SizeLosses(std::span<const Standing> standings,
                       const std::function<std::optional<double>(int)>& shortfall) {
    const auto time_of = [](const Standing& of) { return std::max(of.time_us, 1e-6); };
    const double winner_us = standings.empty() ? 0 : time_of(standings.front());
    sensitivity_ = full_sensitivity * winner_us / (winner_us + half_sensitive_us);
    for (const Standing& standing : standings) {
        if (const std::optional<double> short_by = shortfall(standing.config)) {
            // A faster config lost only on energy, by a margin that is taken to be as large.
            const double least = &standing == standings.data() ? 0 : least_loss;
            const double loss = std::max(least, std::abs(std::log(time_of(standing) / winner_us)));
            ranking_.push_back({standing.config, loss - sensitivity_ * *short_by});
        }
    }
    rank();
}

SizeLosses SizeLosses::corrected_by(const SizeLosses& probe, double noise) const {
    SizeLosses corrected = *this;
    std::optional<double> leaders_change;
    for (Loss& loss : corrected.ranking_) {
        if (const Loss* probed = probe.find(loss.config)) {
            leaders_change = leaders_change.value_or(probed->own - loss.own);
            const double change = probed->own - loss.own - *leaders_change;
            loss.own += change - std::clamp(change, -noise, noise);
        }
    }
    if (!leaders_change) {
        return corrected;
    }
    corrected.rank();
    corrected.sensitivity_ = probe.sensitivity_;
    // Losses count from the best config, which may now be another.
    const double shift = ranking_.front().own - corrected.ranking_.front().own;
    for (Loss& loss : corrected.ranking_) {
        loss.own += shift;
    }
    return corrected;
}

void SizeLosses::rank() {
    std::ranges::stable_sort(ranking_, {}, &Loss::own);
    places_.assign(std::bit_ceil(4 * ranking_.size()), -1);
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
    weights_[0] = 1;
    if (neighbours.count > 1) {
        double sum = 0;
        for (std::size_t place = 0; const SizeNeighbour& neighbour : neighbours) {
            sum += weights_[place++] = 1 / (neighbour.squared_distance + 1e-12);
        }
        std::for_each_n(weights_.begin(), neighbours.count, [&](double& each) { each /= sum; });
    }
    for (std::size_t place = 0; place < neighbours.count; ++place) {
        const SizeLosses& losses = all[neighbours.members[place].size];
        nearer_weights_[place] = place == 0 ? 0 : nearer_weights_[place - 1] + weights_[place - 1];
        sensitivity_ += weights_[place] * losses.sensitivity();
        least_own_ = std::min(least_own_, losses.ranking().empty() ? 0 : losses.ranking()[0].own);
    }
}

double Forecast::floor_of(std::size_t place, const SizeLosses::Loss& loss) const noexcept {
    const double nearer = nearer_weights_[place];
    return weights_[place] * loss.own + nearer * (loss.own + untimed_loss) +
           (1 - nearer - weights_[place]) * least_own_;
}

double Forecast::own_loss(std::size_t place, const SizeLosses::Loss& loss) const noexcept {
    double timed_weight = 0;
    double sum = 0;
    double worst = loss.own;
    for (std::size_t other = 0; other < neighbours_.count; ++other) {
        const SizeLosses::Loss* at =
            other == place ? &loss : all_[neighbours_.members[other].size].find(loss.config);
        if (at == nullptr) {
            continue;
        }
        if (other < place) {
            return HUGE_VAL;
        }
        timed_weight += weights_[other];
        sum += weights_[other] * at->own;
        worst = std::max(worst, at->own);
    }
    return sum + (1 - timed_weight) * (worst + untimed_loss);
}

}  // namespace warpfit
