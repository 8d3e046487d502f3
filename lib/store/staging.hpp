#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "store/hidden_series.hpp"

namespace warpfit {

/// Adds any number of trials to a store, all or none, in bounded memory and without holding up
/// other writers. A trial whose config the series has already is dropped, unless it is an imported
/// one and faster. Use it outside any Transaction.
///
/// Trials gather in memory, and beyond `batch` of them in hidden series. publish() shows a hidden
/// series as it is if its key is new. Otherwise its trials join the existing series in steps just
/// afterwards, and if the process dies then, whoever opens the store next completes that.
class Staging {
public:
    /// A series to which trials are added.
    struct Target {
        SeriesKey key;
        std::string imported_from;  ///< Recorded if the series is new.
        std::string define_names;   ///< Of the kernel version, with commas between.
        std::int64_t series = 0;    ///< Its id, once published.
        std::int64_t added = 0;     ///< How many trials were new or faster, once published.
    };

    explicit Staging(Store& store, std::size_t batch = trials_in_a_transaction);
    Staging(const Staging&) = delete;
    /// Discards what was not published.
    ~Staging();

    /// Returns the target's number, which counts from 0. Targets may share a key.
    std::size_t add_target(Target target);
    void add(std::size_t target, Trial trial);
    const Target& target(std::size_t number) const { return targets_.at(number); }

    /// Commits the trials in one transaction with the writes of `alongside`, in which the targets
    /// have their ids and counts.
    void publish(const std::function<void()>& alongside);

private:
    void write_batch();
    std::int64_t hidden_series_of(std::size_t number);
    void show(std::size_t number);

    Store& store_;
    std::size_t batch_size_;
    std::vector<Target> targets_;
    std::vector<std::int64_t> hidden_;  ///< For each target, its hidden series or 0.
    std::vector<std::pair<std::size_t, Trial>> batch_;
    std::optional<SeriesClaim> claim_;  ///< While there are hidden series.
};

}  // namespace warpfit
