#include "tune/searching/exploration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <random>
#include <set>

#include "base/hash.hpp"
#include "tune/running/trial_facts.hpp"
#include "tune/searching/budget.hpp"
#include "tune/searching/occupancy_pick.hpp"
#include "tune/searching/outliner.hpp"
#include "tune/searching/pruning_thresholds.hpp"
#include "tune/searching/runner_threads.hpp"

namespace warpfit {
namespace {

using namespace std::chrono_literals;

/// In a space of up to this many configs none is pruned, since that would save little.
constexpr std::int64_t unpruned_space = 8;
/// The valid configs of a larger space are not counted, since that would delay the first trial.
constexpr std::uint64_t max_counted = 2'000'000;
/// Display drivers end a kernel after 2 s or so.
constexpr double watchdog_warning_us = 0.2e6;
/// For this long after its last choice, a guided search waits for the configs that only need
/// timing.
constexpr double patience_s = 0.05;
constexpr std::size_t left_for_each_core = 4;

class Exploration {
public:
    Exploration(const SweepContext& context, SizeSweep& at_size, const ExploreOptions& options)
        : context_(context),
          spec_(context.spec),
          device_(context.first_runner().device()),
          at_size_(at_size),
          trial_set_(at_size.trial_set),
          options_(options),
          budget_(spec_, options.budget),
          thresholds_(spec_),
          runner_threads_(context.runners, spec_, at_size.problem, *events_, context.hooks.time) {}

    std::vector<Config> run() {
        std::exception_ptr error;
        try {
            begin();
            while (!done() && !can_leave_compiles()) {
                if (auto event = events_->pop(100ms)) {
                    std::visit([&](auto& what) { handle(what); }, *event);
                }
                top_up();
                report();
            }
        } catch (const std::exception&) {
            error = std::current_exception();
        }
        const bool leaves = !error && !done();
        end(leaves);
        if (error) {
            std::rethrow_exception(error);
        }
        std::erase_if(started_,
                      [&](const Config& each) { return !leaves || !pending_.contains(each); });
        return std::move(started_);
    }

private:
    void begin() {
        const Space& space = trial_set_.space();
        space_size_ = static_cast<std::int64_t>(std::min<std::uint64_t>(
            space.total() <= max_counted ? space.count().valid : space.total(), INT64_MAX));
        if (options_.search) {
            const SweepRequest& request = context_.request;
            // Larger values of defines mostly take longer to compile. They go first, or the other
            // cores would idle while the last of them finish.
            const SearchOptions wanted{
                .strategy = request.strategy,
                .seed = request.seed.value_or(std::random_device()()),
                .priors = context_.storage.priors(at_size_.key),
                .from_the_end = define_sets(spec_, 2) == 2,
                .outline = outliner_of(spec_, space, at_size_.key.size, device_)};
            const auto& own_search = context_.hooks.make_search;
            search_ = own_search ? own_search(space, wanted) : make_search(space, wanted);
        }
        for (const Trial& trial : trial_set_.trials()) {
            learn(trial);
        }
        resumed_ = std::ssize(trial_set_.trials());
        start(spec_.default_config);
        // A stored failure has been paid for, so trying it again needs no budget.
        for (const Config& config : std::exchange(at_size_.to_retry, {})) {
            if (trial_set_.allows(config)) {
                start(config);
            }
        }
        for (const Config& config : options_.wanted) {
            if (trial_set_.allows(config) && budget_left() > 0) {
                start(config);
            }
        }
        top_up();
    }

    bool out_of_time() const { return context_.clock.seconds() > options_.deadline_s; }

    bool done() const {
        const bool has_default = trial_set_.find(spec_.default_config) != nullptr;
        return prepared_ && (pending_.empty() || (out_of_time() && has_default));
    }

    /// The compiles that are left should last about as long as the finals, and be too few to be
    /// likely to hold the winner.
    bool can_leave_compiles() const {
        const std::size_t most =
            std::min(left_for_each_core * context_.compilers.width(), started_.size() / 5);
        return options_.leaves_last_compiles && exhausted_ && prepared_ &&
               trial_set_.find(spec_.default_config) != nullptr && pending_.size() <= most &&
               2 * compiling_.size() > most;
    }

    /// Keeps the trials that were running, whatever ended the exploration.
    void end(bool leaves_compiles) {
        runner_threads_.finish();
        if (!leaves_compiles) {
            context_.compilers.drop_waiting();
        }
        while (auto event = events_->pop(0ms)) {
            if (auto* trial = std::get_if<Trial>(&*event)) {
                handle(*trial);
            }
        }
        trial_set_.reorder(started_);
    }

    std::int64_t budget_left() const { return budget_.left() - std::ssize(pending_); }

    /// How many configs may be compiling or running at once. More keep the cores busy, but the
    /// guided search chooses each without the results of the others.
    std::int64_t window() const {
        const auto cores = static_cast<std::int64_t>(context_.compilers.width());
        const std::int64_t runners = std::ssize(context_.runners);
        const auto compilable = static_cast<std::int64_t>(define_sets(spec_, cores));
        if (!device_.is_gpu) {
            return compilable;
        }
        if (context_.request.strategy != Strategy::guided) {
            return 4 * (cores + runners);
        }
        return std::min(compilable + 2 * runners,
                        std::max(2 * runners, options_.budget.value_or(INT64_MAX) / 5));
    }

    /// On a CPU device, compiling would slow the kernel that is being timed, so a whole batch is
    /// compiled, and then all of it is run. On a GPU, timing is mostly much quicker than compiling,
    /// so a choice is worth delaying for the results that are about to come.
    bool awaits_device() const {
        return pending_.size() > compiling_.size() &&
               (!device_.is_gpu || (context_.request.strategy == Strategy::guided &&
                                    context_.clock.seconds() < asked_at_s_ + patience_s));
    }

    void top_up() {
        if (!search_ || out_of_time() || awaits_device()) {
            return;
        }
        const bool pick_to_come = !prepared_ && device_.device_class.backend != Backend::opencl;
        while (!exhausted_ && (options_.budget || !search_->converged())) {
            const std::int64_t room =
                std::min(window() - std::ssize(pending_), budget_left() - (pick_to_come ? 1 : 0));
            if (room <= 0) {
                break;
            }
            const std::vector<Point> points = search_->ask(room);
            asked_at_s_ = context_.clock.seconds();
            exhausted_ = std::ssize(points) < room;
            if (exhausted_ && !search_->has_listed_space()) {
                context_.note(
                    "The search found no more configs that meet the constraints, though the space "
                    "may hold some. Shorter lists of candidates would let it list them all.");
            }
            for (const Point& point : points) {
                if (const Config config = trial_set_.space().config(point); is_in_shard(config)) {
                    start(config);
                }
            }
        }
    }

    /// With enough sets of defines, shards divide those instead of the configs, so that each
    /// variant is compiled only once.
    bool is_in_shard(const Config& config) const {
        const SweepRequest& request = context_.request;
        if (request.shard_count == 1) {
            return true;
        }
        const std::size_t enough = 16 * static_cast<std::size_t>(request.shard_count);
        const Config part =
            define_sets(spec_, enough) == enough ? spec_.rules.defines_of(config) : config;
        const auto number = std::stoll(content_hash(to_string(part)).substr(0, 15), nullptr, 16);
        return number % request.shard_count == request.shard;
    }

    void start(const Config& config) {
        if (trial_set_.find(config) != nullptr || !pending_.insert(config).second) {
            return;
        }
        started_.push_back(config);
        if (auto refused = refuse_before_compiling(spec_, device_, at_size_.key.size, config)) {
            events_->push(std::move(*refused));
            return;
        }
        compiling_.push_back(config);
        context_.compilers.compile(config, [events = events_, config](const auto& build) {
            events->push(CompiledConfig{config, build});
        });
    }

    void handle(const Reference& reference) {
        if (std::exchange(prepared_, true)) {
            return;
        }
        at_size_.check_notes.clear();
        if (!compares_output(spec_)) {
            at_size_.check_notes.emplace_back(
                "No output is compared, so nothing shows that a config is right. The winner is "
                "served only if you pin it, with `warpfit pin`.");
        } else if (!reference.unchanged.empty()) {
            at_size_.check_notes.push_back(fmt::format(
                "The default config never writes to {}, or leaves it unchanged, so that output "
                "proves nothing.",
                fmt::join(reference.unchanged, ", ")));
        }
        std::ranges::for_each(at_size_.check_notes, context_.note);
        if (device_.watchdog && reference.time_us > watchdog_warning_us) {
            context_.note(fmt::format(
                "{} drives a display, whose watchdog ends kernels after a few seconds. The default "
                "config takes {:.1f} s, so slower ones may be recorded as crashed.",
                device_.id, reference.time_us / 1e6));
        }
        at_size_.occupancy_pick = occupancy_pick(spec_, trial_set_.space(), at_size_.key.size,
                                                 facts_of(device_), reference.suggested_block);
        if (at_size_.occupancy_pick && budget_left() > 0 && !context_.hooks.make_search) {
            start(*at_size_.occupancy_pick);
        }
        for (Trial& trial : std::exchange(held_back_, {})) {
            handle(trial);
        }
    }

    void handle(CompiledConfig& compiled) {
        compiled_.emplace(compiled.config, std::move(compiled.build));
        if (!device_.is_gpu && compiled_.size() < compiling_.size()) {
            return;
        }
        std::erase_if(compiling_, [&](const Config& config) {
            auto ready = compiled_.extract(config);
            if (ready) {
                note_compile_time(config, ready.mapped().get());
                const bool prunes = space_size_ > unpruned_space && config != spec_.default_config;
                runner_threads_.measure(
                    {config, ready.mapped(), prunes ? thresholds_.of(config) : std::nullopt});
            }
            return !ready.empty();
        });
    }

    void note_compile_time(const Config& config, const Build& build) {
        if (charged_defines_.insert(spec_.rules.defines_of(config)).second) {
            compile_ms_.emplace(config, build.compile_ms);
        }
    }

    void handle(Trial& trial) {
        // Until the default has run, the spec may yet prove wrong, and then nothing is stored.
        if (!prepared_) {
            held_back_.push_back(std::move(trial));
            return;
        }
        if (const auto charged = compile_ms_.extract(trial.config)) {
            trial.compile_ms = charged.mapped();
        }
        trial.elapsed_s = context_.clock.seconds();
        context_.storage.record(context_.device(), at_size_.key, trial);
        if (context_.hooks.on_trial) {
            context_.hooks.on_trial(trial);
        }
        pending_.erase(trial.config);
        learn(trial);
        trial_set_.put(std::move(trial));
    }

    static void handle(const std::exception_ptr& error) { std::rethrow_exception(error); }

    void learn(const Trial& trial) {
        budget_.count(trial);
        thresholds_.add(trial);
        const auto point = search_ ? trial_set_.space().find(trial.config) : std::nullopt;
        if (point && trial_set_.space().contains(*point)) {
            search_->tell(
                *point, trial.timed() ? std::optional(trial.timing.time_us) : std::nullopt,
                trial.occupancy > 0
                    ? std::optional(CompiledFacts{trial.occupancy, trial.resources.spill_bytes})
                    : std::nullopt);
        }
    }

    void report() {
        const double now_s = context_.clock.seconds();
        if (now_s < next_report_s_ && !pending_.empty()) {
            return;
        }
        next_report_s_ = now_s + 0.05;
        SweepProgress progress{.phase = SweepPhase::searching, .size = at_size_.key.size};
        progress.tried = std::ssize(trial_set_.trials());
        progress.planned = budget_.planned(space_size_);
        if (const auto fresh = static_cast<double>(progress.tried - resumed_); fresh > 0) {
            const auto left = static_cast<double>(progress.planned - progress.tried);
            progress.seconds_left = std::min(left * (now_s - began_s_) / fresh,
                                             std::max(0.0, options_.deadline_s - now_s));
        }
        if (const Trial* best = trial_set_.fastest()) {
            progress.best = *best;
        }
        context_.report(std::move(progress));
    }

    const SweepContext& context_;
    const Spec& spec_;
    const DeviceInfo device_;
    SizeSweep& at_size_;
    TrialSet& trial_set_;
    const ExploreOptions& options_;
    Budget budget_;
    PruningThresholds thresholds_;
    std::unique_ptr<Search> search_;
    bool exhausted_ = false;
    bool prepared_ = false;

    std::vector<Config> started_;
    std::set<Config> pending_;
    std::deque<Config> compiling_;  ///< In the order of their starting.
    std::map<Config, CompilePool::Future> compiled_;
    std::vector<Trial> held_back_;
    std::set<Config> charged_defines_;
    std::map<Config, double> compile_ms_;

    std::int64_t space_size_ = 0;
    std::int64_t resumed_ = 0;
    double began_s_ = context_.clock.seconds();
    double asked_at_s_ = -patience_s;
    double next_report_s_ = 0;

    /// Compilations may end after the exploration has.
    std::shared_ptr<BlockingQueue<SweepEvent>> events_ =
        std::make_shared<BlockingQueue<SweepEvent>>();
    RunnerThreads runner_threads_;
};

}  // namespace

std::vector<Config> explore(const SweepContext& context, SizeSweep& at_size,
                            const ExploreOptions& options) {
    return Exploration(context, at_size, options).run();
}

}  // namespace warpfit
