#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "core/sweep.hpp"
#include "spec/spec.hpp"
#include "worker/worker_command.hpp"

namespace warpfit {

/// Compiles a spec's space for an architecture, with no device, and says what could launch there.
/// Such a trial is `ok` and has no time. A budget takes the default and a random sample. Throws
/// InputError, or a Failure if there is no compiler.
SweepResult dry_run(const Spec& spec, const SweepRequest& request, const std::string& architecture,
                    const std::function<void(const SweepProgress&)>& on_progress,
                    const std::stop_token& stop, const WorkerCommand& worker_command = {});

/// Why dry_run() would refuse this spec for this architecture, if it would. Throws InputError for
/// an unknown architecture.
std::optional<std::string> why_no_dry_run(const Spec& spec, const std::string& architecture);

/// The dry run of one config.
Trial dry_trial(const Spec& spec, const std::string& architecture, const Size& size,
                const Config& config, const std::stop_token& stop);

}  // namespace warpfit
