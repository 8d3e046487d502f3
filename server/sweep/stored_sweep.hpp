#pragma once

#include <functional>
#include <stop_token>

#include "core/sweep.hpp"
#include "spec/spec.hpp"
#include "store/store.hpp"
#include "tune/sweep_hooks.hpp"
#include "worker/devices.hpp"

namespace warpfit {

/// Who asked for a sweep, when, and to what end.
struct SweepOrder {
    std::optional<std::int64_t> asked_at_us;  ///< For Store::put_kernel(); by default now.
    bool draft = false;                       ///< It changes nothing that others are served.
    Label label;
};

/// Registers the spec and sweeps it, storing each trial as it finishes and resuming from those
/// already stored. Waits while another sweep holds the device. Returns promptly after `stop`.
/// Throws InputError, having stored nothing, if the spec or the request is wrong.
/// With no `order`, this process asks for it now.
SweepResult run_stored_sweep(Store& store, const Spec& spec, const SweepRequest& request,
                             const std::function<void(const SweepProgress&)>& on_progress,
                             const std::stop_token& stop,
                             std::optional<SweepOrder> order = std::nullopt,
                             const WorkerCommand& worker_command = {},
                             const SweepHooks& hooks = {});

}  // namespace warpfit
