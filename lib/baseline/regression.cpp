#include "baseline/regression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace warpfit {
namespace {

constexpr std::size_t sessions_for_a_baseline = 3;
constexpr int sessions_to_confirm = 3;
/// While others use the device, a time up to this many times the limit proves nothing.
constexpr double contention_factor = 2;
/// A baseline holds occupancy in four digits.
constexpr double occupancy_rounding = 0.0005;

bool is_cpu(const std::string& device) { return device.starts_with("opencl/cpu/"); }

/// The part of the noise that does not grow with the kernel: the timer's steps, and the launch.
double fixed_noise_us(Timer timer, const std::string& device) {
    return is_cpu(device) ? 50 : timer == Timer::cupti ? 0.5 : timer == Timer::events ? 3 : 10;
}

}  // namespace

bool same_timing(const BaselineTime& a, const BaselineTime& b) {
    return a.timer == b.timer && a.cache == b.cache;
}

double least_noise(const std::string& device) { return is_cpu(device) ? 0.2 : 0.02; }

double noise_limit_us(const BaselineTime& time, const std::string& device) {
    return time.time_us * (1 + time.noise) + fixed_noise_us(time.timer, device);
}

BaselineTime time_for_baseline(BaselineTime how, const std::string& device, const TimeAgain& time) {
    std::array<double, sessions_for_a_baseline> medians{};
    std::ranges::generate(medians, [&] { return time(false).median_us; });
    std::ranges::sort(medians);
    how.time_us = medians[medians.size() / 2];
    const double spread = medians.back() / how.time_us - 1;
    how.noise = std::max(least_noise(device), std::ceil(100 * spread) / 100);
    return how;
}

void judge_time(CheckCase& checked, double max_slowdown, const TimeAgain& time) {
    const BaselineTime& expected = checked.expected.value().time.value();
    BaselineTime& found = checked.found.time.value();
    const double limit_us = noise_limit_us(expected, checked.found.device) * (1 + max_slowdown);
    TimingSession best = time(false);
    found.time_us = best.median_us;
    if (!same_timing(expected, found)) {
        checked.failures.push_back(
            {FailureCause::no_baseline,
             fmt::format("it is timed by {} with a {} cache, and the baseline by {} with a {} one, "
                         "so they cannot be compared",
                         to_string(found.timer), to_string(found.cache), to_string(expected.timer),
                         to_string(expected.cache))});
        return;
    }
    bool contended = best.contended;
    for (int session = 0; session < sessions_to_confirm && best.fastest_us > limit_us; ++session) {
        const TimingSession again = time(true);
        contended = contended || again.contended;
        best = again.fastest_us < best.fastest_us ? again : best;
    }
    found.time_us = best.median_us;
    if (best.fastest_us <= limit_us) {
        return;
    }
    const std::string slowdown = fmt::format(
        "{:.2f}x slower than the baseline: {:.2f} us against {:.2f} us, where {:.2f} us is allowed",
        found.time_us / expected.time_us, found.time_us, expected.time_us, limit_us);
    if (contended && best.fastest_us <= contention_factor * limit_us) {
        checked.notes.push_back(
            slowdown + "; that proves nothing, since another process was using the device");
    } else {
        checked.failures.push_back({FailureCause::slower, slowdown});
    }
}

void judge_resources(CheckCase& checked, const std::optional<ResourceUse>& of_expected_config) {
    if (!checked.expected || !checked.expected->resources || !checked.found.resources) {
        return;
    }
    const ResourceUse& expected = *checked.expected->resources;
    const ResourceUse& found = *checked.found.resources;
    const ResourceUse alike = of_expected_config.value_or(found);
    if (std::min(found.spill_bytes, alike.spill_bytes) > expected.spill_bytes) {
        checked.failures.push_back(
            {FailureCause::spills,
             fmt::format("each thread spills {} bytes, against {} in the baseline",
                         found.spill_bytes, expected.spill_bytes)});
    }
    if (std::max(found.occupancy, alike.occupancy) + occupancy_rounding < expected.occupancy) {
        checked.failures.push_back(
            {FailureCause::occupancy,
             fmt::format("occupancy is {:.3g}%, against {:.3g}% in the baseline",
                         100 * found.occupancy, 100 * expected.occupancy)});
    }
}

void judge_coverage(std::vector<CheckCase>& cases) {
    const bool covers_any =
        std::ranges::any_of(cases, [](const CheckCase& each) { return each.expected.has_value(); });
    for (CheckCase& checked : cases) {
        if (checked.expected || checked.skipped || !checked.failures.empty()) {
            continue;
        }
        if (covers_any) {
            checked.notes.emplace_back("it is not in the baseline; --save-baseline adds it");
        } else {
            checked.failures.push_back({FailureCause::no_baseline,
                                        "neither it nor anything else that was checked is in the "
                                        "baseline; --save-baseline adds it"});
        }
    }
}

}  // namespace warpfit
