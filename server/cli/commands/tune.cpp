#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "command.hpp"
#include "formats/any_spec.hpp"
#include "interrupt.hpp"
#include "options/open_store.hpp"
#include "options/size_range.hpp"
#include "plans/stored_bundle.hpp"
#include "protocol/sweep_json.hpp"
#include "remote.hpp"
#include "sweep/stored_sweep.hpp"
#include "text/progress_bar.hpp"
#include "text/sweep_text.hpp"
#include "tune/dry_run.hpp"

namespace warpfit::cli {
namespace {

class TuneCommand : public Command {
public:
    Usage usage() override {
        return {
            "tune",
            "Find a kernel's fastest config, and store every trial",
            "warpfit tune kernels/stencil\n"
            "warpfit tune kernels/triad --size n=1e3..1e8 --budget 40\n"
            "warpfit tune kernels/gemm --dry-run --arch gfx90a",
            {{"SPEC", &spec_, "A kernel.json, its folder, or a T1 spec", "", true},
             {"--device", &request_.device, "Default: all GPUs like the first, else the CPU", "ID"},
             {"--size", &sizes_, "May repeat, and hold ranges such as n=1e3..1e8", "AXIS=N,..."},
             {"--budget", &request_.budget,
              "Try this many configs at each size, counting stored ones", "N"},
             {"--time", &request_.time_s, "End the sweep after about this long", "SECONDS"},
             {"--timeout", &request_.timeout_s, "Give up on one run after this long (default 10)",
              "SECONDS"},
             {"--exhaustive", &exhaustive_, "Try every config"},
             {"--strategy", &request_.strategy, "guided (the default), random or exhaustive",
              "NAME"},
             {"--seed", &seed_, "Make the search's choices repeatable", "N"},
             {"--cache", &cache_, "Time with a warm or a cold L2 cache (default: the spec's)",
              "MODE"},
             {"--timer", &timer_, "cupti or events (default: CUPTI where it works)", "NAME"},
             {"--objective", &request_.objective, "time (the default) or energy", "NAME"},
             {"--counters", &request_.counters, "Explain the winner with hardware counters"},
             {"--priority", &priority_, "With --server: from -100 to 100; higher starts sooner",
              "N"},
             {"--dry-run", &dry_run_, "Only compile for --arch, and say what could launch"},
             {"--arch", &arch_, "For --dry-run: sm_80, gfx90a, ...", "ARCH"}}};
    }

    int run(const Globals& globals) override {
        complete_request();
        const Spec spec = load_any_spec(spec_);
        ProgressBar bar;
        const SweepResult result =
            sweep(globals, spec, [&](const SweepProgress& now) { bar.show(now); });
        bar.clear();
        bar.show_notes(result.notes);
        fmt::print("{}", globals.json ? dump_json(result) + "\n"
                         : dry_run_   ? dry_run_text(result)
                                      : sweep_text(spec, result));
        std::fflush(stdout);
        if (result.stopped) {
            throw Failure(
                dry_run_ ? "stopped"
                         : "stopped; the finished trials are kept, and the same command resumes");
        }
        if (!result.error.empty()) {
            throw Failure(result.error);
        }
        return 0;
    }

private:
    void complete_request() {
        if (dry_run_ == arch_.empty()) {
            throw InputError("--dry-run and --arch go together, as in --dry-run --arch sm_80");
        }
        if (seed_.value_or(0) < 0) {
            throw InputError("--seed must not be negative");
        }
        if (request_.budget == 0 || request_.budget.value_or(1) < 0) {
            throw InputError("--budget must be at least 1");
        }
        for (const std::string& text : sizes_) {
            const std::vector<Size> sizes = parse_size_range(text);
            request_.sizes.insert(request_.sizes.end(), sizes.begin(), sizes.end());
        }
        request_.strategy = exhaustive_ ? "exhaustive" : lower_case(request_.strategy);
        request_.objective = lower_case(request_.objective);
        request_.seed = seed_;
        request_.cache = cache_ ? std::optional(parse_cache_mode(*cache_)) : std::nullopt;
        request_.timer = timer_ ? std::optional(parse_timer(*timer_)) : std::nullopt;
        check_sweep_request(request_);
    }

    SweepResult sweep(const Globals& globals, const Spec& spec,
                      const std::function<void(const SweepProgress&)>& on_progress) const {
        const std::stop_token stop = stop_on_interrupt();
        if (dry_run_) {
            return dry_run(spec, request_, arch_, on_progress, stop);
        }
        if (!globals.server.empty()) {
            return run_remote_sweep(globals, spec, request_, priority_, on_progress, stop);
        }
        Store store = open_store(globals);
        SweepResult result = run_stored_sweep(store, spec, request_, on_progress, stop);
        if (!spec.captured && std::ranges::any_of(result.results, [](const SizeResult& each) {
                return each.verdict.has_value();
            })) {
            fill_client_cache(store, spec.name);
        }
        return result;
    }

    std::string spec_;
    SweepRequest request_;
    std::vector<std::string> sizes_;
    bool exhaustive_ = false;
    std::optional<std::int64_t> seed_;
    std::optional<std::string> cache_;
    std::optional<std::string> timer_;
    std::int64_t priority_ = 0;
    bool dry_run_ = false;
    std::string arch_;
};

const Registration<TuneCommand> tune_registration;

}  // namespace
}  // namespace warpfit::cli
