#include "optimize/kernel_sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/hash.hpp"
#include "base/mapped_file.hpp"
#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "binary/binary.hpp"
#include "compile/compile_pool.hpp"
#include "live/rewrite_space.hpp"
#include "measure/statistics.hpp"
#include "substitute/kernel_code.hpp"
#include "sweep/stored_sweep.hpp"
#include "tune/sweep.hpp"

namespace warpfit {
namespace {

constexpr std::int64_t configs_for_a_kernel = 160;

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

/// Of the finalists that tie with the winner or lose by less than 1%, the one with the fewest
/// changes.
const Trial& simplest_winner(const LiveJob& job, const SizeResult& result) {
    const Trial* simplest =
        &*std::ranges::find(result.trials, result.verdict->winner, &Trial::config);
    const auto changes = [&](const Trial& trial) {
        return changes_of(variant_of(job, trial.config), job.launch).size();
    };
    const double near_us = 1.01 * simplest->timing.time_us;
    for (const Trial& trial : result.trials) {
        const bool is_near = trial.tied || (trial.finalist && trial.timing.time_us <= near_us);
        simplest = is_near && changes(trial) < changes(*simplest) ? &trial : simplest;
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
    outcome.series = result.key;
    outcome.contended = std::ranges::any_of(
        result.trials, [](const Trial& trial) { return trial.finalist && trial.contended; });
    const Trial& original = *std::ranges::find(result.trials, result.baseline, &Trial::config);
    const Trial& winner = simplest_winner(job, result);
    if (!original.finalist) {
        outcome.reason = "the original could not be timed beside its variants: " + original.reason;
    } else if (clearly_faster(winner.timing, original.timing, least_gain)) {
        outcome.tuned_launch_gain = original.timing.time_us / winner.timing.time_us;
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

/// All that the kernel's substitutes have in common. They serve only the launch that was tuned.
Substitute blank_substitute(const ProgramKernel& kernel, const LiveJob& job,
                            const ptx::Kernel& analysed, const OptimizedKernel& outcome) {
    const MappedFile image(kernel.image);
    const ptx::Extent grid = extent_of(job.launch.grid);
    return {.name = outcome.series_name,
            .symbol = job.symbol,
            .device_key = outcome.series->device_key,
            .code_hash = kernel_code_hash(image.bytes(), analysed),
            .module_hash = content_hash(image.bytes()),
            .launches = {{extent_of(job.launch.block),
                          static_cast<std::uint32_t>(job.launch.shared_bytes), grid, grid}},
            .tolerance = job.tolerance,
            .uses_doubles = job.uses_doubles};
}

void take_finalists(OptimizedKernel& outcome, const Substitute& blank, const LiveJob& job,
                    const ptx::Kernel& analysed, const SizeResult& result, CompilePool& compilers) {
    for (const Trial& trial : result.trials) {
        if (!trial.finalist || !trial.timed() || trial.config == result.baseline) {
            continue;
        }
        // The variants are in the cache on disk. Only the very binary that was checked may be run.
        const auto& variant = compilers.compile(trial.config).get().compiled.variant;
        if (variant && variant->hash == trial.binary_hash) {
            Finalist finalist{trial.config, blank};
            finalist.substitute.cubin = variant->binary;
            finalist.substitute.rule = make_variant(analysed, variant_of(job, trial.config)).rule;
            auto& all = outcome.finalists;
            all.insert(trial.config == outcome.config ? all.begin() : all.end(),
                       std::move(finalist));
        }
    }
    if (outcome.config &&
        (outcome.finalists.empty() || outcome.finalists.front().config != outcome.config)) {
        outcome.keep_original("its winner no longer compiles to the code that was checked");
    }
}

void sweep_launch(Store& store, const KernelSweep& request, const LiveJob& job,
                  const ptx::Kernel& analysed, OptimizedKernel& outcome,
                  const std::stop_token& stop) {
    const ProgramKernel& kernel = request.kernel;
    const TemporaryFolder folder;
    const WorkerCommand workers{.live_job = folder.path() / "job"};
    write_live_job(workers.live_job, job);
    const Spec spec =
        rewrite_spec(series_name(job.program.command.at(0), job.symbol), job, analysed);
    const double launch_s = 1e-6 * kernel.heaviest.time_us / kernel.heaviest.launches;
    const SweepRequest sweep{.device = fmt::format("cuda:{}", kernel.device),
                             .budget = configs_for_a_kernel,
                             .time_s = request.time_s,
                             .timeout_s = std::max(SweepRequest().timeout_s, 20 * launch_s),
                             .timer = Timer::events};
    const Stopwatch clock;
    const SweepResult result =
        run_stored_sweep(store, spec, sweep, request.on_progress, stop, std::nullopt, workers,
                         {.simpler = std::bind_front(with_one_change_undone, std::cref(spec))});
    outcome.series_name = spec.name;
    take_result(outcome, job, result, clock.seconds() > search_share_of_time * request.time_s);
    if (outcome.series) {
        CompilePool compilers(spec, target_of(result.device), toolchain_of(result.device), {},
                              workers);
        take_finalists(outcome, blank_substitute(kernel, job, analysed, outcome), job, analysed,
                       result.results.front(), compilers);
    }
}

}  // namespace

void sweep_kernel(Store& store, const KernelSweep& request, OptimizedKernel& outcome,
                  const std::stop_token& stop) {
    try {
        auto [job, analysed] = job_for(request.kernel);
        job.program = request.program;
        job.tolerance = request.tolerance;
        try {
            sweep_launch(store, request, job, analysed, outcome, stop);
        } catch (const InputError&) {
            // Later launches may have nothing left to change, or a shape that differs in each run.
            if (job.launch == request.kernel.first) {
                throw;
            }
            job.launch = request.kernel.first;
            sweep_launch(store, request, job, analysed, outcome, stop);
        }
    } catch (const InputError& obstacle) {
        outcome.keep_original(obstacle.what());
    }
}

}  // namespace warpfit
