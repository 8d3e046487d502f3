#include "optimize/whole_run.hpp"

#include <condition_variable>
#include <thread>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "profile/records.hpp"
#include "run/settings.hpp"
#include "select/bundle.hpp"

namespace warpfit {
namespace {

/// A variant may hang at a launch at which it was not tuned. Sampling takes time too.
std::chrono::duration<double> longest_run(const WholeProgram& program) {
    return std::chrono::duration<double>(10 * program.seconds + 120);
}

int run_within_limit(const WholeProgram& program, const ProgramRun& run,
                     const std::stop_token& stop) {
    std::stop_source end;
    const std::stop_callback pass_on(stop, [&] { end.request_stop(); });
    const std::jthread timer([&](const std::stop_token& finished) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, finished, longest_run(program),
                                               [] { return false; });
        end.request_stop();
    });
    return run_quietly(run, end.get_token());
}

void add_substitutes(ProgramRun& run, const WholeProgram& program,
                     const std::vector<Substitute>& substitutes,
                     const std::filesystem::path& folder) {
    Bundle bundle;
    for (const Substitute& substitute : substitutes) {
        bundle.variants.push_back(as_bundled_variant(encode_substitute(substitute)));
    }
    write_file(folder / "bundle", encode_bundle(bundle), 0600);
    run.variables.insert(program.substitution_variables.begin(),
                         program.substitution_variables.end());
    run.variables[inject::substitutes_variable] = folder / "bundle";
}

}  // namespace

TimedRun timed_run(const WholeProgram& program, const std::vector<Substitute>& substitutes,
                   const std::stop_token& stop) {
    const TemporaryFolder folder;
    ProgramRun run = program.run;
    run.variables["WARPFIT_TASK"] = "profile";
    run.variables["WARPFIT_RECORDS"] = folder.path();
    if (!substitutes.empty()) {
        add_substitutes(run, program, substitutes, folder.path());
    }
    const Stopwatch clock;
    TimedRun timed{.status = run_within_limit(program, run, stop)};
    timed.wall_us = 1e6 * clock.seconds();
    for (const auto& [symbol, groups] : read_launches(folder.path())) {
        for (const LaunchGroup& group : groups) {
            timed.kernels[symbol].time_us += group.time_us;
            timed.kernels[symbol].launches += group.launches;
            timed.gpu_us += group.time_us;
        }
    }
    return timed;
}

std::vector<RunFindings> sampled_run(const WholeProgram& program,
                                     const std::vector<Substitute>& substitutes,
                                     const std::stop_token& stop) {
    const TemporaryFolder folder;
    ProgramRun run = program.run;
    run.variables = {{inject::verify_variable, "1"}, {inject::findings_variable, folder.path()}};
    add_substitutes(run, program, substitutes, folder.path());
    run_within_limit(program, run, stop);
    std::vector<RunFindings> findings;
    for (std::string& bytes : files_ending_in(folder.path(), findings_extension)) {
        findings.push_back(RunFindings::decode(std::move(bytes)));
    }
    return findings;
}

}  // namespace warpfit
