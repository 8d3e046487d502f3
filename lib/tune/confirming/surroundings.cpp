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
/// A probe is left out if one run of each config would take longer in all, or if its arguments
/// would take more.
constexpr double most_us = 200e3;
constexpr double most_bytes = 512 << 20;

/// An odd multiple, near `wanted`, of the power of two that divides `extent`, or of a lower one if
/// that is too coarse.
std::int64_t aligned_like(std::int64_t extent, double wanted) {
    const auto whole = static_cast<std::uint64_t>(std::clamp(wanted, 1.0, 0x1p61));
    const auto unit = std::clamp<std::int64_t>(static_cast<std::int64_t>(std::bit_floor(whole) / 8),
                                               1, extent & -extent);
    return (static_cast<std::int64_t>(whole) / unit | 1) * unit;
}

/// With what power of their extents the work grows: as the product of these axes, or as the
/// arguments if that is faster, as for a square matrix that has one axis.
double dimensions_of(const Size& tuned, const std::set<std::string>& axes,
                     const BytesAt& bytes_at) {
    Size halved = tuned;
    for (const std::string& axis : axes) {
        halved[axis] = aligned_like(tuned.at(axis), static_cast<double>(tuned.at(axis)) / 2);
    }
    const double growth = std::round(std::log2(bytes_at(tuned) / bytes_at(halved)));
    return std::fmax(static_cast<double>(axes.size()), std::isfinite(growth) ? growth : 0);
}

}  // namespace

std::vector<SurroundingSize> surrounding_sizes(const Size& tuned, std::span<const Size> sizes,
                                               const BytesAt& bytes_at) {
    std::set<std::string> varied;
    for (const Size& other : sizes) {
        for (const auto& [axis, extent] : other) {
            if (extent != tuned.at(axis)) {
                varied.insert(axis);
            }
        }
    }
    const double dimensions = dimensions_of(tuned, varied, bytes_at);
    std::set<Size> seen = {tuned};
    std::vector<SurroundingSize> found;
    for (const double work : surrounding_work) {
        Size size = tuned;
        for (const std::string& axis : varied) {
            const std::int64_t extent = tuned.at(axis);
            const double wanted = static_cast<double>(extent) * std::pow(work, 1 / dimensions);
            size[axis] = aligned_like(work == 1 ? 1 : extent, wanted);
        }
        const auto is_nearer = [&](const Size& other) {
            return squared_distance(size, other) < squared_distance(size, tuned);
        };
        if (std::ranges::none_of(sizes, is_nearer) && seen.insert(size).second) {
            found.push_back({std::move(size), work});
        }
    }
    return found;
}

bool probes_surroundings(const SweepContext& context) {
    // A CPU's times scatter too much for a few runs to show the gradual effects of size.
    return context.sizes.size() > 1 && context.first_runner().device().is_gpu;
}

void probe_surroundings(const SweepContext& context, const Problem& tuned,
                        std::vector<Trial>& trials, double deadline_s) {
    const Spec& spec = context.spec;
    const DeviceInfo& device = context.first_runner().device();
    const std::span passed(trials.begin(), std::ranges::stable_partition(trials, [](auto& each) {
                                               return each.awkward == AwkwardCheck::passed;
                                           }).begin());
    double all_us = 0;
    for (const Trial& trial : passed) {
        all_us += trial.timing.time_us;
    }
    const auto bytes_at = [&](const Size& size) {
        try {
            return static_cast<double>(check_arguments(spec, size, device));
        } catch (const InputError&) {
            return HUGE_VAL;
        }
    };
    for (const SurroundingSize& near : surrounding_sizes(tuned.size, context.sizes, bytes_at)) {
        const bool affordable = all_us * near.work < most_us && bytes_at(near.size) < most_bytes &&
                                context.clock.seconds() < deadline_s;
        // Where the default config does not work there is nothing to compare, and no more to say.
        if (affordable && has_data(spec, near.size) &&
            is_worth_probing(context, near.size, passed)) {
            probe(context, {near.size, tuned.cache}, passed);
        }
    }
}

}  // namespace warpfit
