#include <algorithm>
#include <utility>

#include "check/dry_run.hpp"
#include "check/retimer.hpp"
#include "checks/spec_checks.hpp"
#include "occupancy/architecture.hpp"
#include "select/selector.hpp"
#include "worker/devices.hpp"

namespace warpfit::cli {
namespace {

/// This machine's devices of one class, with the worker that found them.
struct LocalDevices {
    Worker worker;
    std::vector<DeviceInfo> devices;
};

LocalDevices local_devices(const CheckRequest& request, const std::string& name) {
    Worker worker(WorkerCommand{}, request.stop);
    std::vector<DeviceInfo> devices = devices_for(worker, request.spec, name);
    return {std::move(worker), std::move(devices)};
}

std::optional<LocalDevices> local_devices_if_any(const CheckRequest& request,
                                                 const std::string& key) {
    try {
        return local_devices(request, key);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

/// The checks of one spec on one class of device.
class DeviceCheck {
public:
    DeviceCheck(const CheckRequest& request, PlanSource& source, std::string key,
                std::optional<LocalDevices> local)
        : request_(request),
          spec_(request.spec),
          source_(source),
          key_(std::move(key)),
          local_(std::move(local)) {
        if (std::optional<PlanTable> table = source.table(spec_, key_)) {
            selector_.emplace(std::move(*table));
        }
    }

    std::vector<CheckCase> run() && {
        std::vector<CheckCase> cases;
        for (const Size& size : sizes_to_check(request_, key_, tuned_sizes())) {
            CheckCase& checked = cases.emplace_back(new_case(request_, key_, size));
            const std::optional<Config> served = tuned_config(size);
            if (!served) {
                checked.failures.push_back({FailureCause::untuned, source_.why_untuned(spec_)});
                continue;
            }
            checked.found.config = *served;
            if (checked.expected || request_.saving) {
                is_here() ? measure(checked) : look_up(checked);
            }
        }
        return cases;
    }

private:
    std::vector<Size> tuned_sizes() const {
        std::vector<Size> sizes;
        for (const TunedSize& tuned :
             selector_ ? selector_->table().sizes : std::vector<TunedSize>()) {
            if (!tuned.standings.empty()) {
                sizes.push_back(selector_->size_of(tuned.extents));
            }
        }
        return sizes;
    }

    std::optional<Config> tuned_config(const Size& size) const {
        if (!selector_) {
            return std::nullopt;
        }
        const auto choice =
            selector_->choose(selector_->extents_of(size), selector_->with_defines({}));
        if (!choice || (choice->match != Match::exact && !choice->pinned)) {
            return std::nullopt;
        }
        // An edit to the candidates keeps the hash, so the stored spec may allow more than this
        // one.
        const PlanTable& table = selector_->table();
        std::vector<Config> ranked = {table.configs.at(choice->config).config};
        for (const Standing& standing : standings_at(size)) {
            ranked.push_back(table.configs.at(standing.config).config);
        }
        const auto allowed = std::ranges::find_if(
            ranked, [&](const Config& config) { return fits_spec(spec_, config); });
        return allowed == ranked.end() ? std::nullopt : std::optional(*allowed);
    }

    std::span<const Standing> standings_at(const Size& size) const {
        const Selector& selector = selector_.value();
        const std::vector<TunedSize>& sizes = selector.table().sizes;
        const auto tuned = std::ranges::find(sizes, selector.extents_of(size), &TunedSize::extents);
        return tuned != sizes.end() ? tuned->standings : std::span<const Standing>();
    }

    /// The baseline's config, if that is not the served one and can still be tried.
    const Config* former_config(const CheckCase& checked) const {
        const auto& expected = checked.expected;
        return expected && expected->config != checked.found.config &&
                       fits_spec(spec_, expected->config)
                   ? &expected->config
                   : nullptr;
    }

    bool is_here() {
        if (!std::exchange(looked_for_device_, true)) {
            if (auto local = local_ ? std::move(local_) : local_devices_if_any(request_, key_)) {
                start(std::move(*local));
            }
        }
        return retimer_.has_value();
    }

    void start(LocalDevices local) {
        // CUPTI is used where it works, but its times cannot be set against those of events.
        const bool by_events =
            std::ranges::any_of(request_.baseline, [&](const BaselineEntry& entry) {
                return entry.kernel == spec_.name && entry.device == key_ && entry.time &&
                       entry.time->timer == Timer::events;
            });
        retimer_.emplace(spec_, std::move(local.worker), local.devices,
                         by_events ? std::optional(Timer::events) : std::nullopt, request_.stop);
    }

    /// Sets the time, for a new baseline or against the old one.
    void take_time(CheckCase& checked, const BaselineTime& how, const TimeAgain& time) const {
        checked.found.time = how;
        if (checked.expected && checked.expected->time) {
            judge_time(checked, request_.max_slowdown, time);
        }
        if (!checked.expected || !checked.expected->time ||
            (request_.saving && checked.failures.empty())) {
            checked.found.time = time_for_baseline(how, key_, time);
        }
    }

    void measure(CheckCase& checked) {
        Retimer& retimer = retimer_.value();
        const Config& config = checked.found.config;
        const bool timed_before = checked.expected && checked.expected->time;
        const Problem problem{checked.found.size,
                              timed_before ? checked.expected->time->cache : spec_.cache};
        try {
            checked.found.resources = resources_of(retimer.describe(problem, config));
            bool first = true;
            take_time(checked, {.timer = retimer.timer(), .cache = problem.cache},
                      [&](bool at_length) {
                          if (!std::exchange(first, false)) {
                              retimer.restart();
                          }
                          return retimer.time(problem, config, at_length);
                      });
            const Config* former = former_config(checked);
            judge_resources(checked, former != nullptr
                                         ? resources_of(retimer.describe(problem, *former))
                                         : std::nullopt);
        } catch (const ConfigFailed& failed) {
            checked.found.time.reset();
            checked.failures.push_back(broken_config(spec_, failed.trial));
        } catch (const NoReference& error) {
            checked.found.time.reset();
            checked.failures.push_back({FailureCause::broken, error.what()});
        }
    }

    std::optional<double> stored_time_us(const CheckCase& checked) const {
        const PlanTable& table = selector_.value().table();
        for (const Standing& standing : standings_at(checked.found.size)) {
            if (table.configs.at(standing.config).config == checked.found.config) {
                return standing.time_us;
            }
        }
        return std::nullopt;
    }

    /// For a device of another machine: the time that its sweep stored, and what compiling shows.
    void look_up(CheckCase& checked) {
        const Size& size = checked.found.size;
        const std::optional<double> time_us = stored_time_us(checked);
        if (const auto how = source_.timing_of(selector_.value().table(), size); how && time_us) {
            take_time(checked, *how, [&](bool) { return TimingSession{*time_us, *time_us}; });
        } else {
            checked.notes.emplace_back(
                "its time is not checked, since the device is not in this machine");
        }
        const std::string architecture = parse_device_key(key_).architecture;
        if (find_architecture(architecture) == nullptr || why_no_dry_run(spec_, architecture)) {
            return;
        }
        const auto compiled = [&](const Config& config) {
            return resources_of(dry_trial(spec_, architecture, size, config, request_.stop));
        };
        checked.found.resources = compiled(checked.found.config);
        const Config* former = former_config(checked);
        judge_resources(checked, former != nullptr ? compiled(*former) : std::nullopt);
    }

    const CheckRequest& request_;
    const Spec& spec_;
    PlanSource& source_;
    std::string key_;
    std::optional<LocalDevices> local_;
    std::optional<Selector> selector_;
    bool looked_for_device_ = false;
    std::optional<Retimer> retimer_;
};

}  // namespace

std::vector<CheckCase> check_device(const CheckRequest& request, PlanSource& source,
                                    const std::string& device) {
    const std::vector<std::string> keys = source.device_keys(request.spec, device);
    if (keys.empty()) {
        LocalDevices local = [&] {
            try {
                return local_devices(request, device);
            } catch (const Failure& none) {
                throw Failure(
                    std::string(none.what()) +
                    "\nWith no device, give --arch, --server, --bundle or a device's key.");
            }
        }();
        std::string key = local.devices.front().device_class.key();
        return DeviceCheck(request, source, std::move(key), std::move(local)).run();
    }
    std::vector<CheckCase> cases;
    for (const std::string& key : keys) {
        if (!device.empty() && !request.spec.sources.contains(parse_device_key(key).backend)) {
            cases.push_back({.found = {request.spec.name, key},
                             .notes = {"it has no source for this back end"},
                             .skipped = true,
                             .savable = false});
        } else {
            std::ranges::move(DeviceCheck(request, source, key, std::nullopt).run(),
                              std::back_inserter(cases));
        }
    }
    return cases;
}

}  // namespace warpfit::cli
