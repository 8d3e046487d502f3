#include "daemon_link.hpp"

#include <fmt/format.h>

#include "protocol/loop_json.hpp"
#include "select/plan_json.hpp"

namespace warpfit::client {
namespace {

constexpr std::chrono::seconds answer_timeout{10};
constexpr std::chrono::seconds download_timeout{60};
constexpr std::size_t max_table_bytes = std::size_t{64} << 20;

std::string path_of(const TableName& name) { return "/v1/kernels/" + url_encode(name.kernel); }

/// The `detail` of a problem document; nothing if some other server has answered.
std::optional<std::string> problem_of(const HttpReply& reply) {
    try {
        return parse_json(reply.body, "reply").at("detail").get<std::string>();
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

}  // namespace

DaemonLink::DaemonLink(const std::string& url, const std::string& token, Rights rights)
    : finder_(url, token, rights), endpoint_(finder_.find()) {}

HttpReply DaemonLink::call(const HttpCall& call, const std::stop_token& stop) {
    const Endpoint endpoint = endpoint_ ? *endpoint_ : finder_.find();
    endpoint_.reset();
    HttpReply reply = send(endpoint, call, stop);
    if (reply.status / 100 == 2 || reply.status == 304) {
        endpoint_ = endpoint;
        return reply;
    }
    const std::optional<std::string> problem = problem_of(reply);
    const std::string message = fmt::format(
        "{}: {:.500}", endpoint.url(), problem.value_or(fmt::format("status {}", reply.status)));
    if (problem && reply.status == 404) {
        throw NotFound(message);
    }
    throw Failure(message);
}

std::optional<PlanTable> DaemonLink::table(const TableName& name, std::string& etag,
                                           const std::stop_token& stop) {
    const HttpReply reply =
        call({.target = fmt::format("{}/plans?device={}{}", path_of(name), name.device_key,
                                    name.hash.empty() ? "" : "&hash=" + url_encode(name.hash)),
              .if_none_match = etag,
              .timeout = answer_timeout,
              .max_reply_bytes = max_table_bytes},
             stop);
    if (reply.status == 304) {
        return std::nullopt;
    }
    PlanTable table =
        read_table(parse_json(reply.body, "the daemon's reply"), "the daemon's reply");
    if (table.kernel != name.kernel || table.device_key != name.device_key ||
        !table.hash.starts_with(name.hash)) {
        throw Failure("the daemon sent the plans of another kernel, source or device");
    }
    etag = reply.etag;
    return table;
}

Variant DaemonLink::variant(const TableName& name, const std::string& hash,
                            const std::stop_token& stop) {
    const HttpReply reply = call(
        {.target = path_of(name) + "/variants/" + url_encode(hash), .timeout = download_timeout},
        stop);
    Bundle bundle = decode_bundle(reply.body, "the daemon's reply");
    if (bundle.variants.size() != 1 || bundle.variants.front().hash != hash) {
        throw Failure("the daemon sent another variant than the one asked for");
    }
    return std::move(bundle.variants.front());
}

void DaemonLink::report(const TableName& name, const std::vector<MissedSize>& missed,
                        const std::stop_token& stop) {
    Json body = {{"device", name.device_key}, {"sizes", Json::array()}};
    for (const auto& [size, count] : missed) {
        body["sizes"].push_back({{"size", size}, {"count", count}});
    }
    call({.method = "POST",
          .target = path_of(name) + "/misses",
          .body = dump_json(body),
          .timeout = answer_timeout},
         stop);
}

LoopProgress DaemonLink::loop(const LoopKey& key, const std::stop_token& stop) {
    const HttpReply reply =
        call({.target = fmt::format("/v1/loop?device={}&name={}&kernel={}&size={}", key.device,
                                    url_encode(key.name), url_encode(key.kernel), key.size),
              .timeout = answer_timeout,
              .max_reply_bytes = max_loop_record_bytes},
             stop);
    return read_loop_record(reply.body).progress;
}

void DaemonLink::report(const LoopRecord& record, const std::stop_token& stop) {
    call({.method = "PUT",
          .target = "/v1/loop",
          .body = dump_json(record),
          .timeout = answer_timeout},
         stop);
}

}  // namespace warpfit::client
