#include "remote.hpp"

#include <fmt/format.h>

#include <thread>

#include "api/label_header.hpp"
#include "api/upload.hpp"
#include "base/text.hpp"
#include "check/spec_check.hpp"
#include "protocol/sweep_json.hpp"
#include "transport/http_client.hpp"

namespace warpfit::cli {
namespace {

using namespace std::chrono_literals;

/// A daemon that does not even report its health for this long is taken to be stalled.
constexpr auto stall_patience = 6s;

[[noreturn]] void throw_problem(const Endpoint& daemon, const HttpReply& reply) {
    check_json_depth(reply.body, daemon.url());
    const Json problem = Json::parse(reply.body, nullptr, false);
    if (!problem.contains("detail") || !problem["detail"].is_string()) {
        throw Failure(fmt::format("{}: the reply, of status {}, is not a warpfit daemon's",
                                  daemon.url(), reply.status));
    }
    const std::string detail = problem["detail"];
    if (reply.status == 404) {
        throw NotFound(detail);
    }
    if (reply.status == 401 || reply.status == 403) {
        const char* advice = reply.status == 401 ? "; put the token in WARPFIT_TOKEN" : "";
        throw InputError(fmt::format("{}: {}{}", daemon.url(), detail, advice));
    }
    if (reply.status < 500 && reply.status != 429) {
        throw InputError(detail);
    }
    throw Failure(fmt::format("{}: {}", daemon.url(), detail));
}

/// The queue survives a restart, so a daemon that is away gets half a minute to come back.
Json poll(const Globals& globals, const std::string& target, const std::stop_token& stop) {
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (true) {
        try {
            return call_daemon(globals, "GET", target);
        } catch (const Unreachable& error) {
            if (stop.stop_requested() || std::chrono::steady_clock::now() > deadline) {
                throw Failure(fmt::format("{}; the sweep stays in its queue", error.what()));
            }
        }
        std::this_thread::sleep_for(250ms);
    }
}

std::string exchange_with_daemon(const Globals& globals, const HttpCall& call) {
    const Endpoint daemon =
        find_daemon(globals.server, call.method == "GET" ? Rights::read : Rights::write);
    HttpReply reply = send_unless_stalled(daemon, call, stall_patience);
    if (reply.status >= 300) {
        throw_problem(daemon, reply);
    }
    return std::move(reply.body);
}

}  // namespace

std::string call_daemon_for_bytes(const Globals& globals, const std::string& method,
                                  const std::string& target, const Json& body,
                                  std::chrono::seconds timeout) {
    return exchange_with_daemon(globals, {.method = method,
                                          .target = target,
                                          .body = body.is_null() ? "" : dump_json(body),
                                          .timeout = timeout,
                                          .max_reply_bytes = std::size_t{1} << 30});
}

Json merge_remotely(const Globals& globals, const std::filesystem::path& backup,
                    const MergeOptions& options) {
    // Older daemons refuse the parameter, and do what its default does.
    const std::string query = options.current == MergedCurrent::newer
                                  ? ""
                                  : fmt::format("?current={}", to_string(options.current));
    return parse_json(exchange_with_daemon(globals, {.method = "POST",
                                                     .target = "/v1/merges" + query,
                                                     .body_file = backup,
                                                     .body_file_type = store_media_type,
                                                     .label = label_header(options.label),
                                                     .timeout = 1h}),
                      "the reply of " + globals.server);
}

Json call_daemon(const Globals& globals, const std::string& method, const std::string& target,
                 const Json& body) {
    return parse_json(call_daemon_for_bytes(globals, method, target, body),
                      "the reply of " + globals.server);
}

Json ask_daemon(const Globals& globals, const Label& label, const std::string& method,
                const std::string& target, const Json& body) {
    return parse_json(exchange_with_daemon(globals, {.method = method,
                                                     .target = target,
                                                     .body = body.is_null() ? "" : dump_json(body),
                                                     .label = label_header(label),
                                                     .timeout = 2min}),
                      "the reply of " + globals.server);
}

Json all_pages(const Globals& globals, const std::string& list) {
    Json items = Json::array();
    for (std::string after;;) {
        const Json page = call_daemon(globals, "GET", "/v1/" + list + "?limit=1000" + after);
        items.insert(items.end(), page.at(list).begin(), page.at(list).end());
        const Json& next = page.at("next");
        if (next.is_null()) {
            return items;
        }
        after = "&after=" + url_encode(next.is_string() ? next.get<std::string>() : next.dump());
    }
}

std::string kernel_target(const std::string& name) { return "/v1/kernels/" + url_encode(name); }

std::string hash_query(const std::string& version) {
    return version.empty() ? "" : "&hash=" + url_encode(version);
}

Json register_remotely(const Globals& globals, const Spec& spec, const Label& label) {
    refuse_capture(spec);
    return ask_daemon(globals, label, "PUT", kernel_target(spec.name), upload_json(spec.files));
}

std::vector<DeviceInfo> remote_devices(const Globals& globals) {
    return call_daemon(globals, "GET", "/v1/devices").at("devices");
}

SweepOutcome run_remote_sweep(const Globals& globals, const Spec& spec, const SweepRequest& request,
                              const QueueOrder& order,
                              const std::function<void(const SweepProgress&)>& on_progress,
                              const std::stop_token& stop) {
    refuse_capture(spec);
    // One call, so that a wrong request registers nothing.
    Json body = request;
    body["priority"] = order.priority;
    body["upload"] = upload_json(spec.files);
    if (order.draft) {
        body["draft"] = true;
    }
    Json sweep = ask_daemon(globals, order.label, "POST", "/v1/sweeps", body);
    const std::string target = fmt::format("/v1/sweeps/{}", sweep.at("id").get<std::int64_t>());
    bool cancelled = false;
    while (sweep.at("finished_at").is_null()) {
        const Json& progress = sweep.at("progress");
        if (on_progress) {
            on_progress(progress.is_null() ? SweepProgress{.phase = SweepPhase::waiting}
                                           : progress.get<SweepProgress>());
        }
        std::this_thread::sleep_for(100ms);
        const bool cancel = stop.stop_requested() && !std::exchange(cancelled, true);
        sweep = cancel ? ask_daemon(globals, order.label, "DELETE", target)
                       : poll(globals, target, stop);
    }
    if (sweep.at("bad_input").get<bool>()) {
        throw InputError(sweep.at("error").get<std::string>());
    }
    try {
        const Json document = call_daemon(globals, "GET", target + "/result");
        SweepOutcome outcome{document.get<SweepResult>()};
        for (const Json& at_size : document.at("results")) {
            outcome.last_versions.push_back(at_size.value("last_version", Json()));
        }
        return outcome;
    } catch (const NotFound&) {
        if (sweep.at("state") != "cancelled") {
            throw Failure(sweep.at("error").get<std::string>());
        }
        return {{.kernel = spec.name,
                 .device = {.id = request.device,
                            .device_class =
                                parse_device_key(sweep.at("device_key").get<std::string>())},
                 .stopped = true}};
    }
}

}  // namespace warpfit::cli
