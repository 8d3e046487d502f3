#include "optimize/optimizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/hash.hpp"
#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "binary/binary.hpp"
#include "live/rewrite_space.hpp"
#include "measure/statistics.hpp"
#include "sweep/stored_sweep.hpp"
#include "tune/sweep.hpp"

namespace warpfit {
namespace {

constexpr double tuned_share = 0.95;
constexpr double least_gain = 0.02;
constexpr std::int64_t configs_for_a_kernel = 160;
/// With no --time, a kernel has this long beyond one run of its program.
constexpr double seconds_for_a_kernel = 15;

/// `app.relax.3f09a1`, whose end tells overloads and a template's instances apart.
std::string series_name(const std::string& program, const std::string& symbol) {
    std::string function = demangle(symbol);
    for (const std::string_view noise : {"void ", "(anonymous namespace)::"}) {
        function.erase(0, function.starts_with(noise) ? noise.size() : 0);
    }
    function.erase(std::min(function.find_first_of("<("), function.size()));
    std::string name =
        fmt::format("{:.40}.{:.60}.{:.6}", std::filesystem::path(program).stem().string(), function,
                    content_hash(symbol));
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '_');
    return name.erase(0, name.find_first_not_of('.'));
}

/// Of the winner and the configs that tie with it, the one with the fewest changes.
const Trial& simplest_winner(const LiveJob& job, const SizeResult& result) {
    const Trial* simplest =
        &*std::ranges::find(result.trials, result.verdict->winner, &Trial::config);
    const auto changes = [&](const Trial& trial) {
        return changes_of(variant_of(job, trial.config), job.launch).size();
    };
    for (const Trial& trial : result.trials) {
        simplest = trial.tied && changes(trial) < changes(*simplest) ? &trial : simplest;
    }
    return *simplest;
}

void take_result(OptimizedKernel& outcome, const LiveJob& job, const SweepResult& sweep,
                 bool ran_out_of_time) {
    if (sweep.results.empty() || !sweep.results.front().verdict) {
        outcome.reason = sweep.stopped ? "stopped" : sweep.error;
        return;
    }
    const SizeResult& result = sweep.results.front();
    const Trial& original = *std::ranges::find(result.trials, result.baseline, &Trial::config);
    const Trial& winner = simplest_winner(job, result);
    if (!original.finalist) {
        outcome.reason = "the original could not be timed beside its variants: " + original.reason;
    } else if (clearly_faster(winner.timing, original.timing, least_gain)) {
        outcome.gain = original.timing.time_us / winner.timing.time_us;
        outcome.config = winner.config;
        outcome.changes = changes_of(variant_of(job, winner.config), job.launch);
    } else {
        const auto timed = std::ranges::count_if(result.trials, &Trial::timed) - 1;
        outcome.reason = fmt::format(
            "{} {} variant{}",
            ran_out_of_time ? "time ran out with no gain, after" : "nothing to gain among", timed,
            timed == 1 ? "" : "s");
    }
}

std::vector<OptimizedKernel> choose(const std::vector<ProgramKernel>& kernels,
                                    const std::string& pattern) {
    std::vector<OptimizedKernel> outcomes;
    for (double covered = 0; const ProgramKernel& kernel : kernels) {
        const bool chosen = pattern.empty()
                                ? covered < tuned_share
                                : kernel.symbol == pattern ||
                                      demangle(kernel.symbol).find(pattern) != std::string::npos;
        const char* why_not =
            pattern.empty() ? "it takes too little of the GPU time" : "--kernel does not name it";
        outcomes.push_back({.symbol = kernel.symbol,
                            .share = kernel.share,
                            .chosen = chosen,
                            .launch = kernel.heaviest.launch,
                            .launch_share = kernel.heaviest_share,
                            .reason = chosen ? "" : why_not});
        covered += kernel.share;
    }
    return outcomes;
}

}  // namespace

std::vector<OptimizedKernel> optimize_kernels(Store& store, const OptimizeRequest& request,
                                              const std::vector<ProgramKernel>& kernels,
                                              const OptimizeProgress& on_progress,
                                              const std::stop_token& stop) {
    std::vector<OptimizedKernel> outcomes = choose(kernels, request.kernel);
    const TemporaryFolder folder;
    const WorkerCommand workers{.live_job = folder.path() / "job"};
    const Stopwatch clock;
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        const ProgramKernel& kernel = kernels[index];
        OptimizedKernel& outcome = outcomes[index];
        if (!outcome.chosen) {
            continue;
        }
        const auto kernels_left = std::count_if(&outcome, outcomes.data() + outcomes.size(),
                                                std::mem_fn(&OptimizedKernel::chosen));
        const double time_s = request.time_s ? (*request.time_s - clock.seconds()) / kernels_left
                                             : request.program_s + seconds_for_a_kernel;
        if (stop.stop_requested() || time_s <= 0) {
            outcome.reason = stop.stop_requested() ? "stopped" : "--time ran out";
            continue;
        }
        try {
            auto [job, analysed] = job_for(kernel);
            job.program = request.program;
            job.tolerance = request.tolerance;
            write_live_job(workers.live_job, job);
            const Spec spec =
                rewrite_spec(series_name(job.program.command.at(0), job.symbol), job, analysed);
            const double launch_s = 1e-6 * kernel.heaviest.time_us / kernel.heaviest.launches;
            const SweepRequest sweep{.device = fmt::format("cuda:{}", kernel.device),
                                     .budget = configs_for_a_kernel,
                                     .time_s = time_s,
                                     .timeout_s = std::max(SweepRequest().timeout_s, 20 * launch_s),
                                     .timer = Timer::events};
            const auto show = [&](const SweepProgress& now) { on_progress(outcome, now); };
            const Stopwatch sweep_clock;
            const SweepResult result =
                run_stored_sweep(store, spec, sweep, show, stop, std::nullopt, workers);
            take_result(outcome, job, result,
                        sweep_clock.seconds() > search_share_of_time * time_s);
            outcome.series_name = spec.name;
        } catch (const InputError& obstacle) {
            outcome.reason = obstacle.what();
        }
    }
    return outcomes;
}

double overall_gain(const std::vector<OptimizedKernel>& kernels) {
    double time_left = 1;
    for (const OptimizedKernel& kernel : kernels) {
        time_left -= kernel.launch_share * (1 - 1 / kernel.gain);
    }
    return 1 / time_left;
}

}  // namespace warpfit
