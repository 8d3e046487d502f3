#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "check/dry_run.hpp"
#include "command.hpp"
#include "formats/any_spec.hpp"
#include "interrupt.hpp"
#include "options/kernel_name.hpp"
#include "options/open_store.hpp"
#include "plans/stored_bundle.hpp"
#include "protocol/size_range.hpp"
#include "protocol/sweep_json.hpp"
#include "remote.hpp"
#include "report/last_version.hpp"
#include "store/versions.hpp"
#include "sweep/stored_sweep.hpp"
#include "text/progress_bar.hpp"
#include "text/sweep_text.hpp"
#include "tune/sweep.hpp"

namespace warpfit::cli {
namespace {

std::string outcome_json(const SweepOutcome& outcome) {
    Json json = outcome.result;
    add_last_versions(json, outcome.last_versions);
    return dump_json(json);
}

std::string outcome_text(const Spec& spec, const SweepOutcome& outcome) {
    std::vector<std::string> remarks;
    for (const Json& compared : outcome.last_versions) {
        remarks.push_back(compared.is_null() ? "" : compared.at("text").get<std::string>());
    }
    return sweep_text(spec, outcome.result, remarks);
}

std::string draft_note(const Spec& spec, const SweepResult& result) {
    if (is_draft(result.results.front().key)) {
        return fmt::format(
            "Version {:.8} is served already, so this draft is kept apart from its "
            "results; tune without --draft to change them.",
            spec.hash);
    }
    return fmt::format("This is a draft; `warpfit register {}@{:.8}` serves it to others.",
                       spec.name, spec.hash);
}

class TuneCommand : public Command {
public:
    Usage usage() override {
        return {
            "tune",
            "Find a kernel's fastest config, and store every trial",
            "warpfit tune kernels/stencil\n"
            "warpfit tune kernels/triad --size n=1e3..1e8 --budget 40\n"
            "warpfit tune kernels/* --time 60\n"
            "warpfit tune kernels/gemm --dry-run --arch gfx90a",
            {{"SPEC", &specs_, "A kernel.json, its folder, or a T1 spec; several are tuned in turn",
              "", true},
             {"--device", &request_.device, "Default: all GPUs like the first, else the CPU", "ID"},
             {"--size", &sizes_, "May repeat, and hold ranges such as n=1e3..1e8", "AXIS=N,..."},
             {"--budget", &request_.budget,
              "Try this many configs at each size, counting stored ones", "N"},
             {"--time", &request_.time_s, "End the sweep after about this long", "SECONDS"},
             {"--timeout", &request_.timeout_s, "Give up on one run after this long (default 10)",
              "SECONDS"},
             {"--exhaustive", &exhaustive_, "Try every config"},
             {"--retry-failed", &request_.retry_failed,
              "Try the configs again that failed in earlier sweeps"},
             {"--strategy", &strategy_, "guided (the default), random or exhaustive", "NAME"},
             {"--seed", &seed_, "Make the search's choices repeatable", "N"},
             {"--cache", &cache_, "Time with a warm or a cold L2 cache (default: the spec's)",
              "MODE"},
             {"--timer", &timer_, "cupti or events (default: CUPTI where it works)", "NAME"},
             {"--objective", &objective_, "time (the default) or energy", "NAME"},
             {"--counters", &request_.counters, "Explain the winner with hardware counters"},
             {"--draft", &draft_, "Store and report it, but change nothing that others are served"},
             note_option(note_),
             {"--priority", &priority_, "With --server: from -100 to 100; higher starts sooner",
              "N"},
             {"--dry-run", &dry_run_, "Only compile for --arch, and say what could launch"},
             {"--arch", &arch_, "For --dry-run: sm_80, gfx90a, ...", "ARCH"}}};
    }

    int run(const Globals& globals) override {
        complete_request();
        if (!dry_run_ && globals.server.empty() && !environment_variable("WARPFIT_URL").empty()) {
            fmt::print(stderr,
                       "warpfit: WARPFIT_URL is set, but this tunes locally, into {}; add --server "
                       "\"$WARPFIT_URL\" to tune on that daemon\n",
                       printable(store_file(globals).string()));
        }
        if (specs_.size() > 1) {
            tune_each(globals, load_specs());
            return 0;
        }
        const SweepOutcome outcome = tune(globals, load_any_spec(specs_[0]));
        const SweepResult& result = outcome.result;
        fmt::print("{}", globals.json ? outcome_json(outcome) + "\n" : "");
        std::fflush(stdout);
        throw_if_stopped(result.stopped);
        if (!result.error.empty()) {
            throw Failure(result.error);
        }
        return 0;
    }

private:
    std::vector<Spec> load_specs() const {
        std::vector<Spec> specs;
        for (const std::string& path : specs_) {
            Spec spec = load_any_spec(path);
            const auto namesake = std::ranges::find(specs, spec.name, &Spec::name);
            if (namesake != specs.end() && namesake->hash != spec.hash) {
                throw InputError(fmt::format("{}: name: {} is named {} too", spec.files.origin,
                                             namesake->files.origin, spec.name));
            }
            try {
                sizes_to_sweep(spec, request_);
            } catch (const InputError& error) {
                throw InputError(spec.files.origin + ": " + error.what());
            }
            specs.push_back(std::move(spec));
        }
        return specs;
    }

    /// A kernel's failure is reported at once, and decides the exit status after the others ran.
    void tune_each(const Globals& globals, const std::vector<Spec>& specs) const {
        std::vector<std::string> documents;
        std::vector<std::string> failed;
        bool bad_input = false;
        bool stopped = false;
        for (auto spec = specs.begin(); spec != specs.end() && !stopped; ++spec) {
            SweepResult result{.kernel = spec->name};
            fmt::print("{}", globals.json || spec == specs.begin() ? "" : "\n");
            try {
                SweepOutcome outcome = tune(globals, *spec);
                documents.push_back(globals.json ? outcome_json(outcome) : "");
                result = std::move(outcome.result);
            } catch (const std::runtime_error& error) {
                bad_input = bad_input || dynamic_cast<const InputError*>(&error) != nullptr;
                result.error = error.what();
                documents.push_back(
                    dump_json(Json{{"kernel", result.kernel}, {"error", result.error}}));
            }
            if (!result.error.empty()) {
                failed.push_back(spec->name);
                fmt::print(stderr, "warpfit: {}: {}\n", spec->name, printable(result.error));
            }
            stopped = result.stopped || stop_on_interrupt().stop_requested();
        }
        if (globals.json) {
            fmt::print("{{\"sweeps\": [{}]}}\n", fmt::join(documents, ", "));
        }
        throw_if_stopped(stopped);
        const std::string summary = fmt::format("{} of {} kernels failed: {}", failed.size(),
                                                specs.size(), fmt::join(failed, ", "));
        if (bad_input) {
            throw InputError(summary);
        }
        if (!failed.empty()) {
            throw Failure(summary);
        }
    }

    /// Shows the progress, the notes and, unless JSON is wanted, the result.
    SweepOutcome tune(const Globals& globals, const Spec& spec) const {
        ProgressBar bar;
        SweepOutcome outcome =
            sweep(globals, spec, [&](const SweepProgress& now) { bar.show(now); });
        SweepResult& result = outcome.result;
        if (draft_ && !dry_run_ && !spec.captured && !result.results.empty()) {
            result.notes.push_back(draft_note(spec, result));
        }
        bar.clear();
        bar.show_notes(result.notes);
        if (!globals.json) {
            fmt::print("{}", dry_run_ ? dry_run_text(result) : outcome_text(spec, outcome));
            std::fflush(stdout);
        }
        return outcome;
    }

    void throw_if_stopped(bool stopped) const {
        if (stopped) {
            throw Failure(
                dry_run_ ? "stopped"
                         : "stopped; the finished trials are kept, and the same command resumes");
        }
    }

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
        request_.strategy = exhaustive_ ? Strategy::exhaustive : parse_strategy(strategy_);
        request_.objective = parse_objective(objective_);
        request_.seed = seed_;
        request_.cache = cache_ ? std::optional(parse_cache_mode(*cache_)) : std::nullopt;
        request_.timer = timer_ ? std::optional(parse_timer(*timer_)) : std::nullopt;
        check_sweep_request(request_);
    }

    SweepOutcome sweep(const Globals& globals, const Spec& spec,
                       const std::function<void(const SweepProgress&)>& on_progress) const {
        const std::stop_token stop = stop_on_interrupt();
        if (dry_run_) {
            return {dry_run(spec, request_, arch_, on_progress, stop)};
        }
        const Label label = own_label(spec_folder(spec.files.origin), note_);
        if (!globals.server.empty()) {
            return run_remote_sweep(globals, spec, request_, {priority_, draft_, label},
                                    on_progress, stop);
        }
        Store store = open_store_to_write(globals);
        SweepResult result = run_stored_sweep(store, spec, request_, on_progress, stop,
                                              SweepOrder{std::nullopt, draft_, label});
        if (!spec.captured && std::ranges::any_of(result.results, [](const SizeResult& each) {
                return each.verdict.has_value();
            })) {
            fill_client_cache(store, spec.name, spec.hash);
        }
        Json last_versions = last_versions_of(store, result);
        return {std::move(result), std::move(last_versions)};
    }

    std::vector<std::string> specs_;
    SweepRequest request_;
    std::vector<std::string> sizes_;
    bool exhaustive_ = false;
    std::string strategy_ = "guided";
    std::string objective_ = "time";
    std::optional<std::int64_t> seed_;
    std::optional<std::string> cache_;
    std::optional<std::string> timer_;
    std::int64_t priority_ = 0;
    bool draft_ = false;
    std::string note_;
    bool dry_run_ = false;
    std::string arch_;
};

const Registration<TuneCommand> tune_registration;

}  // namespace
}  // namespace warpfit::cli
