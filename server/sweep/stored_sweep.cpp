#include "sweep/stored_sweep.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/size_distance.hpp"
#include "store/database.hpp"
#include "store/versions.hpp"
#include "tune/sweep.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_priors = 6;
constexpr std::size_t max_versions = 4;
constexpr std::int64_t max_prior_trials = 20000;

/// How unlike another series is to the one being swept, in doublings of the size. Another device
/// counts as four doublings, and another version of the kernel as one.
double unlikeness(const SeriesKey& key, const SeriesKey& other) {
    return std::sqrt(squared_distance(key.size, other.size)) +
           (other.device_key == key.device_key ? 0 : 4) +
           (other.kernel_hash == key.kernel_hash ? 0 : 1);
}

class StoreStorage final : public SweepStorage {
public:
    StoreStorage(Store& store, const Spec& spec, SweepOrder order)
        : store_(store),
          spec_(spec),
          order_(std::move(order)),
          in_draft_series_(order_.draft && has_been_served(store, spec.hash)) {}

    SeriesKey stored_key(const SeriesKey& key) const {
        return in_draft_series_ ? as_draft(key) : key;
    }

    History history(const SeriesKey& key) override {
        const auto series = store_.find_series(stored_key(key));
        if (!series) {
            return {};
        }
        return {store_.trials(series->id),
                series->verdict ? std::optional(series->verdict->winner) : std::nullopt};
    }

    std::vector<Prior> priors(const SeriesKey& key) override {
        std::vector<std::string> hashes = store_.kernel_versions(spec_.name);
        std::erase(hashes, spec_.hash);
        hashes.insert(hashes.begin(), spec_.hash);
        hashes.resize(std::min(hashes.size(), max_versions));
        std::vector<Series> others;
        for (const std::string& hash : hashes) {
            std::ranges::copy_if(store_.series_of(hash), std::back_inserter(others),
                                 [&](const Series& each) {
                                     return each.key != stored_key(key) && each.trial_count > 1;
                                 });
        }
        std::ranges::stable_sort(others, {},
                                 [&](const Series& each) { return unlikeness(key, each.key); });
        others.resize(std::min(others.size(), max_priors));

        std::vector<Prior> priors(others.size());
        for (std::size_t index = 0; index < others.size(); ++index) {
            const Series& series = others[index];
            for (Trial& trial : series.trial_count <= max_prior_trials
                                    ? store_.trials(series.id)
                                    : store_.fastest_trials(series.id, max_prior_trials)) {
                priors[index].times.emplace_back(
                    std::move(trial.config),
                    trial.timed() ? std::optional(trial.timing.time_us) : std::nullopt);
            }
        }
        return priors;
    }

    void record(const DeviceInfo& device, const SeriesKey& key, const Trial& trial) override {
        store_.put_trial(open(device, key), trial);
    }

    void conclude(const DeviceInfo& device, const SeriesKey& key, const std::vector<Trial>& trials,
                  const Verdict& verdict, const std::vector<Variant>& variants) override {
        const std::int64_t series = open(device, key);
        Transaction transaction(store_);
        for (const Variant& variant : variants) {
            if (!in_draft_series_) {
                store_.put_variant(spec_.hash, variant);
            }
        }
        store_.conclude(series, trials, verdict, order_.label);
        transaction.commit();
    }

    void add_note(const DeviceInfo& device, const SeriesKey& key,
                  const std::string& note) override {
        store_.add_note(open(device, key), note);
    }

    /// Closing the store would have to do this.
    void wind_up() override { store_.database().checkpoint(); }

private:
    void put_spec() {
        if (spec_.captured) {
            store_.put_imported_kernel(spec_.name, spec_.hash);
        } else if (order_.draft) {
            store_.put_draft(spec_, order_.label);
        } else {
            store_.put_kernel(spec_, order_.asked_at_us, order_.label);
        }
    }

    std::int64_t open(const DeviceInfo& device, const SeriesKey& key) {
        if (!series_ids_.contains(key.size)) {
            Transaction transaction(store_);
            if (series_ids_.empty()) {
                put_spec();
                store_.put_device(device);
            }
            const std::int64_t id = store_.open_series(stored_key(key)).id;
            transaction.commit();
            series_ids_.emplace(key.size, id);
        }
        return series_ids_.at(key.size);
    }

    Store& store_;
    const Spec& spec_;
    SweepOrder order_;
    bool in_draft_series_;
    std::map<Size, std::int64_t> series_ids_;
};

}  // namespace

SweepResult run_stored_sweep(Store& store, const Spec& spec, const SweepRequest& request,
                             const std::function<void(const SweepProgress&)>& on_progress,
                             const std::stop_token& stop, std::optional<SweepOrder> order,
                             const WorkerCommand& worker_command, const SweepHooks& hooks) {
    SweepOrder given = order ? std::move(*order) : SweepOrder{.label = own_label(".")};
    given.asked_at_us = given.asked_at_us.value_or(store.request_time(spec.name));
    StoreStorage storage(store, spec, std::move(given));
    SweepResult result =
        run_sweep(spec, request, storage, on_progress, stop, worker_command, hooks);
    for (SizeResult& at_size : result.results) {
        at_size.key = storage.stored_key(at_size.key);
    }
    return result;
}

}  // namespace warpfit
