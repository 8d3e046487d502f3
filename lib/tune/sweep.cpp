#include "tune/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/size_distance.hpp"
#include "measure/data_file.hpp"
#include "tune/confirming/conclusion.hpp"
#include "tune/confirming/counters.hpp"
#include "tune/confirming/energy.hpp"
#include "tune/confirming/finals.hpp"
#include "tune/confirming/simplest.hpp"
#include "tune/free_devices.hpp"
#include "tune/preconditions.hpp"
#include "tune/running/trial_facts.hpp"
#include "tune/searching/exploration.hpp"
#include "tune/stale_failures.hpp"
#include "worker/devices.hpp"
#include "worker/machine_faults.hpp"

namespace warpfit {
namespace {

constexpr std::size_t neighbours_on_a_line = 2;
constexpr std::size_t configs_from_each_neighbour = 3;
/// A first timing on a GPU may be too long by about this factor.
constexpr double late_contender_within = 1.03;

class Sweep {
public:
    Sweep(const Spec& spec, const SweepRequest& request, SweepStorage& storage,
          const std::function<void(const SweepProgress&)>& on_progress, std::stop_token stop,
          const WorkerCommand& worker_command, const SweepHooks& hooks)
        : spec_(spec),
          request_(request),
          storage_(storage),
          on_progress_(on_progress),
          stop_(std::move(stop)),
          worker_command_(worker_command),
          hooks_(hooks),
          sizes_(sizes_to_sweep(spec, request)) {
        result_.kernel = spec.name;
    }

    SweepResult run() && {
        try {
            despite_machine_faults(stop_, [this] { set_up(); });
            search_each_size();
            confirm_each_size();
            if (request_.counters) {
                read_counters(*context_, at_sizes_, stop_);
            }
        } catch (const Stopped&) {
            result_.stopped = true;
        } catch (const MachineFault& fault) {
            throw MachineFault(
                fmt::format("{}\nNo config is blamed for this. The finished trials are kept, and "
                            "the same sweep resumes.",
                            fault.what()));
        }
        for (const SizeSweep& at_size : at_sizes_) {
            result_.results.push_back(
                {at_size.key, at_size.verdict, spec_.default_config, at_size.trial_set.trials()});
        }
        wind_up();
        return std::move(result_);
    }

private:
    /// A GPU's driver takes long to clear up after a worker, so the rest is done meanwhile.
    void wind_up() {
        const std::jthread ending([this] { context_.reset(); });
        compilers_.reset();
        storage_.wind_up();
    }

    void set_up() {
        context_.reset();
        locks_.clear();
        Worker worker(worker_command_, stop_);
        std::vector<DeviceInfo> devices = devices_for(worker, spec_, request_.device);
        const DeviceInfo& kind = result_.device = devices.front();
        check_linked_files(spec_);
        for (const Size& size : sizes_) {
            check_size(spec_, size, kind);
        }
        if (request_.objective == Objective::energy &&
            kind.device_class.architecture.rfind("sm_") != 0) {
            throw InputError(kind.id + ": energy is read through NVML, so it needs an NVIDIA GPU");
        }
        if (request_.timer && !spec_.alternatives.empty()) {
            throw InputError(
                "a pipeline is timed as a whole by the host's clock, so it takes no timer");
        }
        keep_those_locked(devices);

        compilers_.emplace(spec_, target_of(devices.front()), toolchain_of(devices.front()), stop_,
                           worker_command_, hooks_.edit_request);
        compilers_->compile(spec_.default_config);
        compilers_->checker();
        context_.emplace(
            SweepContext{.spec = spec_,
                         .request = request_,
                         .sizes = sizes_,
                         .worker_command = worker_command_,
                         .hooks = hooks_,
                         .compilers = *compilers_,
                         .storage = storage_,
                         .clock = clock_,
                         .note = [this](const std::string& text) { note(text); },
                         .report = [this](SweepProgress now) { report(std::move(now)); }});
        add_runner(std::move(worker), devices.front());
        for (std::size_t index = 1; index < devices.size(); ++index) {
            add_runner(Worker(worker_command_, stop_), devices[index]);
        }
    }

    void keep_those_locked(std::vector<DeviceInfo>& devices) {
        bool waited = false;
        LockedDevices locked = lock_free_devices(devices, stop_, [&] {
            waited = true;
            report({.phase = SweepPhase::waiting, .size = sizes_.front()});
        });
        locks_ = std::move(locked.locks);
        devices = std::move(locked.devices);
        result_.device = devices.front();
        clock_ = waited ? Stopwatch() : clock_;
    }

    void add_runner(Worker worker, const DeviceInfo& device) {
        auto runner = std::make_unique<DeviceRunner>(std::move(worker), device, spec_, request_,
                                                     *compilers_, stop_);
        if (request_.timer && runner->timer().timer != *request_.timer) {
            throw InputError(
                fmt::format("{} cannot be timed with CUPTI. {}", device.id, runner->timer().note));
        }
        if (!runner->timer().note.empty()) {
            note(fmt::format(
                "Timed with events, which add some microseconds to each run, since CUPTI "
                "is not available ({}).",
                runner->timer().note));
        }
        if (context_->runners.empty() ||
            runner->timer().timer == context_->first_runner().timer().timer) {
            context_->runners.push_back(std::move(runner));
        }
    }

    SizeSweep open_size(const Size& size) const {
        const Problem problem{size, request_.cache.value_or(spec_.cache)};
        const SeriesKey key{.kernel_hash = spec_.hash,
                            .device_key = result_.device.device_class.key(),
                            .size = size,
                            .objective = request_.objective,
                            .timer = context_->first_runner().timer().timer,
                            .cache = problem.cache,
                            .data = dataset_hash(spec_, size)};
        SweepStorage::History history = storage_.history(key);
        if (hooks_.resume) {
            hooks_.resume(result_.device, history.trials);
        }
        std::vector<Config> to_retry;
        if (!history.trials
                 .empty()) {  // device() waits for a compiler, which a first sweep need not.
            to_retry = remove_stale_failures(history.trials, request_, context_->device());
        }
        const Space space(spec_, size, facts_of(result_.device));
        return {key, problem, TrialSet(space, spec_.default_config, history.trials), history.winner,
                std::move(to_retry)};
    }

    /// When the next step should end, if the remaining steps get equal parts of what is left until
    /// `share` of the request's time has passed.
    double deadline_s(double share, std::size_t steps_left) const {
        const double now_s = clock_.seconds();
        const double end_s = request_.time_s.value_or(INFINITY) * share;
        return now_s + (end_s - now_s) / static_cast<double>(steps_left);
    }

    /// Only CUPTI's times are unmoved by busy cores, and several sizes share their compiles.
    bool holds_finals_early() const {
        return context_->first_runner().timer().timer == Timer::cupti && sizes_.size() == 1 &&
               !request_.time_s && !hooks_.simpler && !hooks_.time;
    }

    void search_each_size() {
        std::optional<std::int64_t> budget = request_.budget;
        if (budget && sizes_.size() > 1) {
            *budget -= std::min<std::int64_t>(*budget / 4,
                                              neighbours_on_a_line * configs_from_each_neighbour);
        }
        const std::vector<std::string> set_up_notes = result_.notes;
        std::vector<std::string> errors;
        for (size_index_ = 0; size_index_ < sizes_.size(); ++size_index_) {
            SizeSweep& at_size = at_sizes_.emplace_back(open_size(sizes_[size_index_]));
            at_size.notes = set_up_notes;
            size_began_s_ = clock_.seconds();
            try {
                at_size.compiling = explore(
                    *context_, at_size,
                    {.search = true,
                     .budget = budget,
                     .deadline_s = deadline_s(search_share_of_time, sizes_.size() - size_index_),
                     .leaves_last_compiles = holds_finals_early()});
                result_.device = context_->device();
                if (const auto why = offline_compiler_note(spec_, result_.device)) {
                    note(*why);
                }
                usable_.push_back(size_index_);
            } catch (const NoReference& error) {
                errors.emplace_back(error.what());
                fail(error.what());
            }
        }
        if (usable_.empty()) {
            throw InputError(errors.front());
        }
    }

    /// The fastest configs of the neighbouring sizes. A size between two tuned ones is served a
    /// config that is good at both, which is known only of those that were timed at both.
    std::vector<Config> neighbour_configs_for(std::size_t index) const {
        const auto between = [&](std::size_t a, std::size_t b) {
            return squared_distance(sizes_[a], sizes_[b]);
        };
        const SizeNeighbours neighbours = neighbouring_sizes(
            sizes_.size(),
            [&](std::size_t other) {
                return other != index && std::ranges::count(usable_, other) > 0
                           ? between(index, other)
                           : HUGE_VAL;
            },
            between);
        std::vector<Config> neighbour_configs;
        for (std::size_t rank = 0; rank < configs_from_each_neighbour; ++rank) {
            for (const SizeNeighbour& other : neighbours) {
                if (const auto ranking = at_sizes_[other.size].trial_set.ranking();
                    rank < ranking.size()) {
                    neighbour_configs.push_back(ranking[rank].config);
                }
            }
        }
        return neighbour_configs;
    }

    std::optional<Config> choose_winner(SizeSweep& at_size, const std::vector<Config>& guests,
                                        double deadline) {
        // A caller that times the configs ranks them too, so finals help only to choose what is
        // served.
        if (hooks_.time && !compares_output(spec_)) {
            const Trial* fastest = at_size.trial_set.fastest();
            return fastest != nullptr ? std::optional(fastest->config) : std::nullopt;
        }
        return hold_finals(*context_, at_size, guests, deadline);
    }

    /// Tries the configs that were compiling during the finals. Returns false if one of them may
    /// be as fast as the winner.
    bool outlasts_late_configs(SizeSweep& at_size, const std::optional<Config>& winner) {
        check_servable(*context_, at_size, INFINITY);
        explore(*context_, at_size, {.wanted = at_size.compiling});
        const auto time_of = [&](const Config& config) {
            const Trial* trial = at_size.trial_set.find(config);
            return trial != nullptr && trial->timed() ? trial->timing.time_us : INFINITY;
        };
        return winner && std::ranges::all_of(at_size.compiling, [&](const Config& late) {
                   return time_of(late) > late_contender_within * time_of(*winner);
               });
    }

    void confirm_each_size() {
        for (std::size_t step = 0; step < usable_.size(); ++step) {
            size_index_ = usable_[step];
            SizeSweep& at_size = at_sizes_[size_index_];
            const double deadline = deadline_s(1, usable_.size() - step);
            std::vector<Config> guests = neighbour_configs_for(size_index_);
            if (!guests.empty()) {
                explore(*context_, at_size,
                        {.wanted = guests, .budget = request_.budget, .deadline_s = deadline});
            }
            std::ranges::copy(simplify_fastest(*context_, at_size, deadline),
                              std::back_inserter(guests));
            std::optional<Config> winner = choose_winner(at_size, guests, deadline);
            if (!at_size.compiling.empty() && !outlasts_late_configs(at_size, winner)) {
                winner = choose_winner(at_size, guests, deadline);
            }
            if (winner) {
                if (request_.objective == Objective::energy) {
                    winner = choose_by_energy(*context_, at_size);
                }
                conclude(*context_, at_size, *winner, deadline);
            } else {
                fail(fmt::format(
                    "at {}, none of the {} configs that were tried works; the default: {}",
                    describe_size(at_size.key.size), at_size.trial_set.trials().size(),
                    at_size.trial_set.find(spec_.default_config)->reason));
            }
        }
    }

    void fail(const std::string& why) {
        result_.error += (result_.error.empty() ? "" : "\n") + why;
    }

    void note(const std::string& text) {
        if (std::ranges::find(result_.notes, text) == result_.notes.end()) {
            result_.notes.push_back(text);
        }
        if (size_index_ < at_sizes_.size()) {
            at_sizes_[size_index_].notes.push_back(text);
        }
    }

    /// Adds the search of the sizes to come, each taken to last as long as this size's.
    double seconds_left_in_all(double at_this_size_s) const {
        const double now_s = clock_.seconds();
        const auto to_come = static_cast<double>(sizes_.size() - at_sizes_.size());
        return std::min(at_this_size_s + to_come * (now_s - size_began_s_ + at_this_size_s),
                        std::max(0.0, request_.time_s.value_or(INFINITY) - now_s));
    }

    void report(SweepProgress progress) const {
        progress.size_index = static_cast<int>(size_index_);
        progress.size_count = static_cast<int>(sizes_.size());
        progress.notes = result_.notes;
        if (progress.seconds_left) {
            progress.seconds_left = seconds_left_in_all(*progress.seconds_left);
        }
        if (on_progress_) {
            on_progress_(progress);
        }
    }

    const Spec& spec_;
    const SweepRequest& request_;
    SweepStorage& storage_;
    const std::function<void(const SweepProgress&)>& on_progress_;
    std::stop_token stop_;
    const WorkerCommand& worker_command_;
    const SweepHooks& hooks_;
    std::vector<Size> sizes_;
    Stopwatch clock_;

    std::vector<Descriptor> locks_;
    std::optional<CompilePool> compilers_;
    std::optional<SweepContext> context_;
    std::vector<SizeSweep> at_sizes_;
    std::vector<std::size_t> usable_;  ///< The sizes at which outputs can be checked.
    std::size_t size_index_ = 0;
    double size_began_s_ = 0;
    SweepResult result_;
};

}  // namespace

SweepResult run_sweep(const Spec& spec, const SweepRequest& request, SweepStorage& storage,
                      const std::function<void(const SweepProgress&)>& on_progress,
                      const std::stop_token& stop, const WorkerCommand& worker_command,
                      const SweepHooks& hooks) {
    return Sweep(spec, request, storage, on_progress, stop, worker_command, hooks).run();
}

std::vector<Size> sizes_to_sweep(const Spec& spec, const SweepRequest& request) {
    std::vector<Size> sizes;
    for (const Size& given : request.sizes) {
        if (Size size = complete_size(given, spec.sizes); std::ranges::count(sizes, size) == 0) {
            sizes.push_back(std::move(size));
        }
    }
    if (sizes.empty()) {
        std::ranges::transform(spec.datasets, std::back_inserter(sizes), &Dataset::size);
    }
    return sizes.empty() ? std::vector{spec.sizes} : sizes;
}

}  // namespace warpfit
