#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/device.hpp"
#include "core/trial.hpp"
#include "search/search.hpp"

namespace warpfit {

struct CompileRequest;
class DeviceRunner;

/// Checks and times a config that can launch, as the `run` of DeviceRunner::attempt(). It may prune
/// one that loses clearly to `threshold_us`.
using TimingMethod =
    std::function<void(DeviceRunner& runner, Trial& trial, std::optional<double> threshold_us)>;

/// Where a caller takes part in a sweep, for what a spec cannot say. Each hook may be empty.
struct SweepHooks {
    /// Called before the search at each size. It may remove stored trials, which then run again.
    std::function<void(const DeviceInfo& device, std::vector<Trial>& stored)> resume;
    /// Replaces make_search(). Only the default and the points of this search are then tried.
    std::function<std::unique_ptr<Search>(const Space&, const SearchOptions&)> make_search;
    /// Changes what is compiled for a config's defines. Called on any thread.
    std::function<void(const Config&, CompileRequest&)> edit_request;
    /// Replaces the first timing of each config. Called on the runners' threads.
    TimingMethod time;
    /// Told of each trial of the search once it is stored, and before the search learns of it.
    std::function<void(const Trial&)> on_trial;
    /// Configs that are each one step closer to the default. Those that cost no time join the
    /// finals.
    std::function<std::vector<Config>(const Config&)> simpler;
};

}  // namespace warpfit
