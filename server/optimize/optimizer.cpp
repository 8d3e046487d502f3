#include "optimize/optimizer.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"
#include "binary/binary.hpp"
#include "optimize/confirmation.hpp"
#include "optimize/kernel_sweep.hpp"
#include "store/substitutes.hpp"

namespace warpfit {
namespace {

constexpr double tuned_share = 0.95;
/// With no --time, a kernel has this long beyond one run of its program.
constexpr double seconds_for_a_kernel = 15;
/// With no --time, the whole program is timed again and again for at most this long.
constexpr double seconds_for_timing = 10;
/// One to sample launches, and a pair to time the program.
constexpr int closing_runs = 3;

bool has_varied_launches(const ProgramKernel& kernel) {
    return kernel.heaviest_share < kernel.share ||
           std::ranges::any_of(
               kernel.varied,
               [](const std::string& bytes) {
                   return bytes.find_first_not_of('\0') != std::string::npos;
               });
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
                            .launches_vary = has_varied_launches(kernel),
                            .reason = chosen ? "" : why_not});
        covered += kernel.share;
    }
    return outcomes;
}

void sweep_chosen(Store& store, const OptimizeRequest& request,
                  const std::vector<ProgramKernel>& kernels, std::vector<OptimizedKernel>& outcomes,
                  const OptimizeProgress& progress, const std::stop_token& stop) {
    const double run_s = request.program.seconds;
    const double all_s = request.time_s.value_or(0);
    const double search_s = std::max(all_s / 2, all_s - closing_runs * run_s);
    const Stopwatch clock;
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        OptimizedKernel& outcome = outcomes[index];
        if (!outcome.chosen) {
            continue;
        }
        const auto kernels_left = std::count_if(&outcome, outcomes.data() + outcomes.size(),
                                                std::mem_fn(&OptimizedKernel::chosen));
        const double time_s = request.time_s ? (search_s - clock.seconds()) / kernels_left
                                             : run_s + seconds_for_a_kernel;
        if (stop.stop_requested() || time_s <= 0) {
            outcome.reason = stop.stop_requested() ? "stopped" : "--time ran out";
            continue;
        }
        const auto show = [&](const SweepProgress& now) { progress.on_sweep(outcome, now); };
        sweep_kernel(store, {kernels[index], request.program.run, request.tolerance, time_s, show},
                     outcome, stop);
    }
}

/// The store gets no value of the program's but those that its winner is guarded on.
std::vector<StoredSubstitute> substitutes_to_store(const OptimizedKernel& kernel) {
    const auto has_values = [](const Finalist& finalist) {
        return !finalist.substitute.rule.variant.fixed_scalars.empty();
    };
    std::vector<StoredSubstitute> kept;
    for (const Finalist& finalist : kernel.finalists) {
        if (!has_values(finalist) || (kernel.config && has_values(kernel.finalists.front()))) {
            kept.push_back({.config = finalist.config,
                            .confirmed = finalist.config == kernel.config,
                            .content = encode_substitute(finalist.substitute)});
        }
    }
    return kept;
}

/// Reports and `history` must name what `run` launches, which may not be the sweep's winner.
void store_outcome(Store& store, const OptimizedKernel& kernel) {
    Transaction transaction(store);
    const Series series = store.find_series(*kernel.series).value();
    Verdict verdict = series.verdict.value();
    const Config served = kernel.config.value_or(verdict.baseline);
    if (served != verdict.winner) {
        verdict.winner = served;
        verdict.notes.push_back(kernel.config
                                    ? "Of the configs that tie, the winner has the fewest changes."
                                    : "The program keeps its own kernel: " + kernel.reason + ".");
        store.conclude(series.id, store.finalists(series.id), verdict,
                       store.verdict_history(series.id).at(0).label);
    }
    put_substitutes(store, series.key.kernel_hash, series.key.device_key,
                    substitutes_to_store(kernel));
    transaction.commit();
}

}  // namespace

OptimizedProgram optimize_program(Store& store, const OptimizeRequest& request,
                                  const std::vector<ProgramKernel>& kernels,
                                  const OptimizeProgress& progress, const std::stop_token& stop) {
    const Stopwatch clock;
    OptimizedProgram result{.kernels = choose(kernels, request.kernel)};
    sweep_chosen(store, request, kernels, result.kernels, progress, stop);
    const double spare_s = request.time_s ? *request.time_s - clock.seconds() : seconds_for_timing;
    result.timing =
        confirm_winners(result.kernels, request.program, spare_s, progress.announce, stop);
    for (const OptimizedKernel& kernel : result.kernels) {
        if (kernel.series && !stop.stop_requested()) {
            store_outcome(store, kernel);
        }
    }
    return result;
}

}  // namespace warpfit
