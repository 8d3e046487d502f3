#include "http/daemon.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "http/router.hpp"
#include "http/routes/routes.hpp"
#include "store/store_file.hpp"
#include "transport/announcement.hpp"

namespace warpfit::http {
namespace {

namespace fs = std::filesystem;

void start_logging(const std::string& level_name) {
    // In the order of spdlog's levels.
    constexpr std::array<std::string_view, 5> names = {"trace", "debug", "info", "warning",
                                                       "error"};
    const auto level = parse_name<spdlog::level::level_enum>("log level", level_name, names);
    spdlog::set_default_logger(spdlog::stderr_logger_mt("warpfit"));
    spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
    spdlog::set_level(level);
}

/// Two daemons on one store would both take its running sweeps for their own.
Descriptor claim_store(const fs::path& store_file) {
    const std::string file = fs::weakly_canonical(store_file).string() + "-daemon";
    Descriptor lock(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    // Not flock, which a worker that is just starting would go on holding for a killed daemon.
    if (!lock || lockf(lock.get(), F_TLOCK, 0) != 0) {
        throw Failure(lock && (errno == EAGAIN || errno == EACCES)
                          ? store_file.string() + ": another daemon is already serving this store"
                          : fmt::format("{}: cannot lock: {}", file, std::strerror(errno)));
    }
    return lock;
}

Guard guard_for(const DaemonOptions& options) {
    Guard guard{.tokens = load_tokens()};
    const bool reachable = !is_loopback(options.listen.host) || !options.host_names.empty();
    guard.reads_need_token = options.reads_need_token || reachable;
    if (std::array<char, 256> own{}; reachable && gethostname(own.data(), own.size() - 1) == 0) {
        guard.host_names = {lower_case(own.data()), lower_case(options.listen.host)};
    }
    for (const std::string& name : options.host_names) {
        guard.host_names.push_back(lower_case(name));
    }
    return guard;
}

std::optional<Announcement> announce(const Listener& listener) {
    try {
        return std::optional<Announcement>(std::in_place, listener.url(), listener.socket());
    } catch (const Failure& error) {
        spdlog::warn("{}; local clients will need WARPFIT_URL and WARPFIT_TOKEN", error.what());
        return std::nullopt;
    }
}

}  // namespace

void run_daemon(const DaemonOptions& options,
                const std::function<void(const std::string&)>& on_ready,
                const std::stop_token& stop) {
    start_logging(options.log_level);
    Listener listener(options.listen);
    StorePool stores(options.store_file);
    stores.lease()->require_writable();
    const Descriptor claim = claim_store(options.store_file);
    keep_reserve(options.store_file);
    Guard guard = guard_for(options);
    const std::string token_origin = guard.tokens.origin;
    RequestMetrics metrics;
    SweepQueue queue(options.store_file, options.auto_tune);
    const Services services{stores, queue, metrics};
    const Router router(all_routes(services), std::move(guard), metrics);

    const std::optional<Announcement> announcement = announce(listener);
    on_ready(listener.url());
    spdlog::info("warpfit {} serves {}", version(), options.store_file.string());
    spdlog::info("its token is in {}", token_origin);
    if (!is_loopback(options.listen.host) && options.listen.certificate_file.empty()) {
        spdlog::warn("tokens cross the network in the clear; see --tls-cert");
    }
    listener.serve(router, stop);
    spdlog::info("stopping");
}

}  // namespace warpfit::http
