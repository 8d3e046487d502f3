#include "tune/confirming/surroundings.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "core/size_distance.hpp"
#include "measure/host_data.hpp"
#include "tune/confirming/probe.hpp"

namespace warpfit {
namespace {

/// The volumes over the tuned size's, the most useful first. 1 stands for the ragged twin.
constexpr std::array surrounding_work = {0.4, 2.5, 1.0, 1 / 6.0, 6.0};
/// A size within this squared distance of a timed one would tell nothing new.
constexpr double least_squared_distance = 0.4;
/// A probe is left out if one run of each config would take longer in all, or if its arguments
/// would take more.
constexpr double most_us = 50e3;
constexpr double most_bytes = 512 << 20;

/// An odd multiple, near `wanted`, of the power of two that divides `extent`, or of a lower one if
/// that is too coarse.
std::int64_t aligned_like(std::int64_t extent, double wanted) {
    const auto whole = static_cast<std::uint64_t>(std::clamp(wanted, 1.0, 0x1p61));
    const auto unit = std::clamp<std::int64_t>(
        static_cast<std::int64_t>(std::bit_floor(whole) / 16), 1, extent & -extent);
    return (static_cast<std::int64_t>(whole) / unit | 1) * unit;
}

bool is_ragged(const Size& size) {
    return std::ranges::any_of(size,
                               [](const auto& axis) { return is_ragged_extent(axis.second); });
}

/// As the forecast reckons it.
double squared_distance_with_alignment(const Size& a, const Size& b) {
    return squared_distance(a, b) + (is_ragged(a) != is_ragged(b) ? ragged_squared_distance : 0);
}

}  // namespace

std::vector<SurroundingSize> surrounding_sizes(const Size& tuned, std::span<const Size> sizes,
                                               std::vector<Size> probed) {
    std::set<std::string> varied;
    for (const Size& other : sizes) {
        for (const auto& [axis, extent] : other) {
            if (extent != tuned.at(axis)) {
                varied.insert(axis);
            }
        }
    }
    probed.push_back(tuned);
    std::vector<SurroundingSize> found;
    for (const double work : surrounding_work) {
        Size size = tuned;
        for (const std::string& axis : varied) {
            const std::int64_t extent = tuned.at(axis);
            const double scale = std::pow(work, 1 / static_cast<double>(varied.size()));
            size[axis] = work == 1 ? aligned_like(1, static_cast<double>(extent))
                                   : aligned_like(extent, static_cast<double>(extent) * scale);
        }
        const auto is_nearer = [&](const Size& other) {
            return squared_distance(size, other) < squared_distance(size, tuned);
        };
        const auto is_very_near = [&](const Size& other) {
            return squared_distance_with_alignment(size, other) < least_squared_distance;
        };
        if (std::ranges::none_of(sizes, is_nearer) && std::ranges::none_of(probed, is_very_near)) {
            probed.push_back(size);
            found.push_back({std::move(size), work});
        }
    }
    return found;
}

void probe_surroundings(const SweepContext& context, const Problem& tuned,
                        const std::vector<Size>& probed, std::vector<Trial>& trials,
                        double deadline_s) {
    const Spec& spec = context.spec;
    const DeviceInfo& device = context.first_runner().device();
    // A CPU's times scatter too much for a few runs to show the gradual effects of size.
    if (!device.is_gpu) {
        return;
    }
    const std::span passed(trials.begin(), std::ranges::stable_partition(trials, [](auto& each) {
                                               return each.awkward == AwkwardCheck::passed;
                                           }).begin());
    double all_us = 0;
    for (const Trial& trial : passed) {
        all_us += trial.timing.time_us;
    }
    const auto bytes = static_cast<double>(check_arguments(spec, tuned.size, device));
    for (const SurroundingSize& near : surrounding_sizes(tuned.size, context.sizes, probed)) {
        const bool affordable = all_us * near.work < most_us && bytes * near.work < most_bytes &&
                                context.clock.seconds() < deadline_s;
        // Where the default config does not work there is nothing to compare, and no more to say.
        if (affordable && has_data(spec, near.size) &&
            is_worth_probing(context, near.size, passed)) {
            probe(context, {near.size, tuned.cache}, passed);
        }
    }
}

}  // namespace warpfit
