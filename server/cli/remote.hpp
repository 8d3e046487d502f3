#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "command.hpp"
#include "core/sweep.hpp"
#include "protocol/core_json.hpp"
#include "spec/spec.hpp"
#include "store/merge.hpp"

/// What commands do in place of opening the store when they are given --server.
namespace warpfit::cli {

/// Calls the daemon with the user's token and returns the reply's body. `target` is from `/v1` on,
/// with its parts put through url_encode(). A problem document becomes a NotFound (404), another
/// InputError (4xx) or a Failure, as does a daemon that does not answer.
std::string call_daemon_for_bytes(const Globals& globals, const std::string& method,
                                  const std::string& target, const Json& body = nullptr,
                                  std::chrono::seconds timeout = std::chrono::minutes(2));
Json call_daemon(const Globals& globals, const std::string& method, const std::string& target,
                 const Json& body = nullptr);
/// The same for a call that changes something, in the name of `label`.
Json ask_daemon(const Globals& globals, const Label& label, const std::string& method,
                const std::string& target, const Json& body = nullptr);

/// The items of every page of `/v1/LIST`.
Json all_pages(const Globals& globals, const std::string& list);

/// `/v1/kernels/NAME`
std::string kernel_target(const std::string& name);
/// `&hash=VERSION`, or nothing for an empty one, since older daemons refuse the parameter.
std::string hash_query(const std::string& version);

/// Uploads the spec with its files, and returns what the daemon says of the kernel.
Json register_remotely(const Globals& globals, const Spec& spec, const Label& label);

/// Sends a file that back_up() wrote, and returns the counts of what was new to the daemon.
Json merge_remotely(const Globals& globals, const std::filesystem::path& backup,
                    const MergeOptions& options);

std::vector<DeviceInfo> remote_devices(const Globals& globals);

struct SweepOutcome {
    SweepResult result;
    Json last_versions = Json::array();  ///< As last_versions_of() gives them.
};

struct QueueOrder {
    std::int64_t priority = 0;
    bool draft = false;
    Label label;
};

/// As run_stored_sweep(), in the daemon's queue. It waits out a restart of the daemon, and `stop`
/// cancels the sweep.
SweepOutcome run_remote_sweep(const Globals& globals, const Spec& spec, const SweepRequest& request,
                              const QueueOrder& order,
                              const std::function<void(const SweepProgress&)>& on_progress,
                              const std::stop_token& stop);

}  // namespace warpfit::cli
