#include "select/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace warpfit {
namespace {

/// A config's loss is log(its time / the winner's time). A winner that only tied may not be the
/// fastest, so all others count as losing at least this much, and it is still chosen near its size.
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

double imbalance_of(const Dim3& grid, int sm_count) noexcept {
    const double each = static_cast<double>(grid.x) * static_cast<double>(grid.y) *
                        static_cast<double>(grid.z) / std::max(1, sm_count);
    return std::log(std::ceil(each) / each);
}

SizeMap::SizeMap(std::span<const TunedSize> sizes,
                 const std::function<double(int, ExtentSpan)>& imbalance)
    : sizes_(sizes), axes_(sizes.empty() ? 0 : sizes.front().extents.size()) {
    for (const TunedSize& size : sizes) {
        const Point& point = points_.emplace_back(locate(size.extents));
        const double log_work = std::numbers::ln2 * std::reduce(point.begin(), point.end());
        std::vector<Loss>& losses = losses_.emplace_back();
        for (const Standing& standing : size.standings) {
            const double log_time = std::log(std::max(standing.time_us, 1e-6));
            const double loss =
                losses.empty() ? 0 : std::max(least_loss, log_time - losses.front().log_time);
            const double uneven = imbalance ? imbalance(standing.config, size.extents) : 0;
            losses.push_back({standing.config, loss, uneven, log_work + uneven, log_time});
        }
        std::ranges::sort(losses, {}, &Loss::config);
    }
}

const TunedSize* SizeMap::find(ExtentSpan extents) const noexcept {
    const auto found = std::ranges::find_if(
        sizes_, [&](const TunedSize& size) { return std::ranges::equal(size.extents, extents); });
    return found == sizes_.end() ? nullptr : &*found;
}

SizeMap::Point SizeMap::locate(ExtentSpan extents) noexcept {
    Point point{};
    std::ranges::transform(extents, point.begin(), size_coordinate);
    return point;
}

double SizeMap::distance(const Point& point, std::size_t size) const noexcept {
    return squared_distance(std::span(point).first(axes_), points_[size]);
}

SizeNeighbours SizeMap::around(const Point& point) const noexcept {
    return neighbouring_sizes(
        sizes_.size(),
        [&](std::size_t size) {
            return sizes_[size].standings.empty() ? HUGE_VAL : distance(point, size);
        },
        [&](std::size_t near, std::size_t far) { return distance(points_[near], far); });
}

const SizeMap::Loss* SizeMap::loss(std::size_t size, int config) const noexcept {
    const auto found = std::ranges::lower_bound(losses_[size], config, {}, &Loss::config);
    return found == losses_[size].end() || found->config != config ? nullptr : &*found;
}

double SizeMap::expected_loss(const SizeNeighbours& neighbours, int config,
                              double imbalance) const noexcept {
    std::array<std::pair<double, const Loss*>, std::tuple_size_v<decltype(neighbours.members)>>
        room;
    std::size_t count = 0;
    double worst = 0;
    double all_weight = 0;
    double timed_weight = 0;
    for (const SizeNeighbour& neighbour : neighbours) {
        const double weight = 1 / (neighbour.squared_distance + 1e-12);
        all_weight += weight;
        if (const Loss* known = loss(neighbour.size, config)) {
            room[count++] = {weight, known};
            timed_weight += weight;
            worst = std::max(worst, known->value);
        }
    }
    const auto mean = [&](const auto& of) {
        double sum = 0;
        for (const auto& [weight, known] : std::span(room).first(count)) {
            sum += weight / timed_weight * std::invoke(of, *known);
        }
        return sum;
    };

    const double load = mean(&Loss::log_load);
    const double variance =
        mean([&](const Loss& at) { return (at.log_load - load) * at.log_load; });
    const double covariance =
        mean([&](const Loss& at) { return (at.log_load - load) * at.log_time; });
    const double slope = std::clamp(
        (covariance + telling_variance * usual_slope) / (variance + telling_variance), 0.0, 1.0);
    return std::lerp(worst + untimed_loss, mean(&Loss::value), timed_weight / all_weight) +
           slope * (imbalance - mean(&Loss::imbalance));
}

}  // namespace warpfit
