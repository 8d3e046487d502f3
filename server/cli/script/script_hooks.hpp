#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "script/conversation.hpp"
#include "tune/sweep_hooks.hpp"

namespace warpfit::cli {

/// The hooks of a sweep that a script takes part in. `job` is the script's first line, whose
/// members client/python/warpfit/_script.py describes, as it does the questions.
class ScriptHooks {
public:
    explicit ScriptHooks(Json job) : job_(std::move(job)) {}

    /// They refer to this object.
    SweepHooks hooks();

private:
    void resume(const DeviceInfo& device, std::vector<Trial>& stored);
    std::unique_ptr<Search> search(const Space& space, SearchOptions options);
    void edit(const Config& config, CompileRequest& request);
    void check_outputs(DeviceRunner& runner, Trial& trial);
    void time(DeviceRunner& runner, Trial& trial, std::optional<double> threshold_us);

    Json job_;
    Conversation conversation_;
    std::optional<double> latest_cost_;  ///< The script's objective for the latest trial.
};

}  // namespace warpfit::cli
