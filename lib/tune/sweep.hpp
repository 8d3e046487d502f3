#pragma once

#include <functional>
#include <stop_token>

#include "core/sweep.hpp"
#include "spec/spec.hpp"
#include "tune/sweep_hooks.hpp"
#include "tune/sweep_storage.hpp"
#include "worker/worker_command.hpp"

namespace warpfit {

/// The part of a request's time after which the search ends, to leave the rest for the finals.
constexpr double search_share_of_time = 0.8;

/// Sweeps a spec at each size of the request, going on from what the storage holds. Waits while
/// another sweep holds the device, and returns promptly after `stop`. Throws InputError, having
/// stored nothing, if the spec or the request is wrong.
SweepResult run_sweep(const Spec& spec, const SweepRequest& request, SweepStorage& storage,
                      const std::function<void(const SweepProgress&)>& on_progress,
                      const std::stop_token& stop, const WorkerCommand& worker_command = {},
                      const SweepHooks& hooks = {});

/// The request's sizes with all their axes, each once. If it has none, those of the spec's data
/// sets, else the spec's own. Throws InputError.
std::vector<Size> sizes_to_sweep(const Spec& spec, const SweepRequest& request);

}  // namespace warpfit
