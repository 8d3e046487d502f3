#pragma once

#include <optional>
#include <vector>

#include "core/device.hpp"
#include "core/trial.hpp"
#include "core/variant.hpp"
#include "search/search.hpp"

namespace warpfit {

/// Where a sweep keeps its results, and finds those of earlier sweeps. Only the thread that runs
/// the sweep calls it, and writes nothing until the spec has proved sound.
class SweepStorage {
public:
    struct History {
        std::vector<Trial> trials;
        std::optional<Config> winner;
    };

    virtual ~SweepStorage() = default;

    virtual History history(const SeriesKey& key) = 0;
    /// Results for other sizes, devices and versions of the kernel, the most relevant first.
    virtual std::vector<Prior> priors(const SeriesKey& key) = 0;

    /// Once these return, what they were given outlives the process.
    virtual void record(const DeviceInfo& device, const SeriesKey& key, const Trial& trial) = 0;
    virtual void conclude(const DeviceInfo& device, const SeriesKey& key,
                          const std::vector<Trial>& trials, const Verdict& verdict,
                          const std::vector<Variant>& variants) = 0;
    /// Adds to the notes of the verdict that conclude() was given.
    virtual void add_note(const DeviceInfo&, const SeriesKey&, const std::string&) {}
    /// Nothing more will be written, and there is a moment to spare.
    virtual void wind_up() {}
};

}  // namespace warpfit
