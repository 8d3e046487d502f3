#pragma once

#include <functional>
#include <stop_token>

#include "core/sweep.hpp"
#include "spec/spec.hpp"
#include "store/store.hpp"
#include "worker/devices.hpp"

namespace warpfit {

/// Registers the spec and sweeps it, storing each trial as it finishes and resuming from those
/// already stored. Waits while another sweep holds the device. Returns promptly after `stop`.
/// Throws InputError, having stored nothing, if the spec or the request is wrong.
/// `asked_at_us` is for Store::put_kernel(); by default the sweep is asked for now.
SweepResult run_stored_sweep(Store& store, const Spec& spec, const SweepRequest& request,
                             const std::function<void(const SweepProgress&)>& on_progress,
                             const std::stop_token& stop,
                             std::optional<std::int64_t> asked_at_us = std::nullopt,
                             const WorkerCommand& worker_command = {});

}  // namespace warpfit
