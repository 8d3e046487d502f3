#include "optimize/confirmation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/stopwatch.hpp"

namespace warpfit {
namespace {

constexpr int most_pairs = 3;
/// A class of launches is served unless the variant loses by more than events can resolve.
constexpr double tolerated_loss = 1.02;

using Winners = std::vector<OptimizedKernel*>;

Winners winners_among(std::vector<OptimizedKernel>& kernels) {
    Winners winners;
    for (OptimizedKernel& kernel : kernels) {
        if (kernel.config) {
            winners.push_back(&kernel);
        }
    }
    return winners;
}

std::vector<Substitute> substitutes_of(const Winners& winners) {
    std::vector<Substitute> substitutes;
    for (const OptimizedKernel* winner : winners) {
        substitutes.push_back(winner->finalists.front().substitute);
    }
    return substitutes;
}

void take_findings(OptimizedKernel& kernel, const RunFindings& findings) {
    if (!findings.difference.empty()) {
        kernel.keep_original("its winner gave another output at another launch: " +
                             findings.difference);
        return;
    }
    std::vector<LaunchRange>& ranges = kernel.finalists.front().substitute.launches;
    for (const LaunchClass& each : findings.classes) {
        if (each.original_us > 0 && each.variant_us <= tolerated_loss * each.original_us &&
            std::ranges::count(ranges, each.range) == 0) {
            ranges.push_back(each.range);
        }
    }
}

void sample_launches(const Winners& winners, const WholeProgram& program,
                     const std::stop_token& stop) {
    for (const RunFindings& findings : sampled_run(program, substitutes_of(winners), stop)) {
        for (OptimizedKernel* winner : winners) {
            if (winner->series_name == findings.name && winner->config) {
                take_findings(*winner, findings);
            }
        }
    }
}

struct Pair {
    TimedRun optimized;
    TimedRun original;
};

/// The original runs last, so the files that the program leaves are its own, and whole.
std::vector<Pair> time_pairs(const Winners& winners, const WholeProgram& program, double spare_s,
                             const std::stop_token& stop) {
    std::vector<Pair> pairs;
    const Stopwatch clock;
    do {
        pairs.push_back(
            {timed_run(program, substitutes_of(winners), stop), timed_run(program, {}, stop)});
    } while (pairs.size() < most_pairs && pairs.back().optimized.status == program.status &&
             clock.seconds() * static_cast<double>(pairs.size() + 1) <
                 spare_s * static_cast<double>(pairs.size()));
    return pairs;
}

/// Of an even number, the mean of the middle two.
template <class Figure>
double median_over(const std::vector<Pair>& pairs, const Figure& figure) {
    std::vector<double> figures;
    std::ranges::transform(pairs, std::back_inserter(figures), figure);
    std::ranges::sort(figures);
    return (figures[(figures.size() - 1) / 2] + figures[figures.size() / 2]) / 2;
}

/// A program may launch a kernel more often in one run than in another, so means are compared. It
/// is 0 if a run has no such launch.
double gain_in(const Pair& pair, const std::string& symbol) {
    const auto mean_us = [&](const TimedRun& run) {
        const auto found = run.kernels.find(symbol);
        return found == run.kernels.end()
                   ? 0
                   : found->second.time_us / static_cast<double>(found->second.launches);
    };
    return mean_us(pair.optimized) > 0 ? mean_us(pair.original) / mean_us(pair.optimized) : 0;
}

ProgramTiming timing_of(const std::vector<Pair>& pairs) {
    return {static_cast<int>(pairs.size()),
            median_over(pairs, [](const Pair& pair) { return pair.original.gpu_us; }),
            median_over(pairs, [](const Pair& pair) { return pair.optimized.gpu_us; }),
            median_over(pairs, [](const Pair& pair) { return pair.original.wall_us; }),
            median_over(pairs, [](const Pair& pair) { return pair.optimized.wall_us; })};
}

/// Withdraws the winners that do not gain. Returns whether all of them do.
bool judge(const Winners& winners, const std::vector<Pair>& pairs, const WholeProgram& program) {
    const int status = pairs.back().optimized.status;
    bool all_gain = true;
    for (OptimizedKernel* winner : winners) {
        const auto gain = [&](const Pair& pair) { return gain_in(pair, winner->symbol); };
        winner->gain = median_over(pairs, gain);
        if (status != program.status) {
            winner->keep_original(fmt::format(
                "with its variants the program ended with status {}, and at first with {}", status,
                program.status));
        } else if (winner->gain < 1 + least_gain ||
                   std::ranges::any_of(pairs, [&](const Pair& pair) { return gain(pair) <= 1; })) {
            winner->keep_original(fmt::format(
                "{:.2f}x at the tuned launch, but no certain gain ({:.2f}x) in the whole program",
                winner->tuned_launch_gain, winner->gain));
        }
        all_gain &= winner->config.has_value();
    }
    return all_gain;
}

}  // namespace

std::optional<ProgramTiming> confirm_winners(
    std::vector<OptimizedKernel>& kernels, const WholeProgram& program, double spare_s,
    const std::function<void(const std::string&)>& announce, const std::stop_token& stop) {
    const Stopwatch clock;
    Winners varying = winners_among(kernels);
    std::erase_if(varying, [](const OptimizedKernel* winner) { return !winner->launches_vary; });
    if (!varying.empty()) {
        announce("Checking the winners at the program's other launches");
        sample_launches(varying, program, stop);
    }
    // A withdrawn winner changes the program's times, so the rest are timed again without it.
    for (Winners winners; !(winners = winners_among(kernels)).empty();) {
        announce("Timing the whole program with and without its variants");
        const std::vector<Pair> pairs =
            time_pairs(winners, program, spare_s - clock.seconds(), stop);
        if (!stop.stop_requested() && !judge(winners, pairs, program)) {
            continue;
        }
        const ProgramTiming timing = timing_of(pairs);
        if (!stop.stop_requested() && timing.optimized_gpu_us < timing.original_gpu_us) {
            return timing;
        }
        for (OptimizedKernel* winner : winners) {
            winner->keep_original(
                stop.stop_requested()
                    ? "stopped"
                    : fmt::format("it gains {:.2f}x, but the program's GPU time did not fall",
                                  winner->gain));
        }
    }
    return std::nullopt;
}

}  // namespace warpfit
