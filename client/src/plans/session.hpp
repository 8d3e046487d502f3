#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "background.hpp"
#include "daemon_link.hpp"
#include "plans/resolved_kernel.hpp"

struct warpfit_kernel {
    warpfit_kernel(warpfit_client& owner, warpfit::client::KernelRequest request,
                   const warpfit::client::Log& log)
        : client(owner), resolved(std::move(request), log) {}

    warpfit_client& client;
    warpfit::client::ResolvedKernel resolved;

    // Guarded by the client's lock.
    bool asked = false;     ///< The daemon has answered, or failed to, at least once.
    bool launches = false;  ///< The application launches served variants, so they are fetched.
    bool settled = false;   ///< It is frozen and has launched, so no more variants are fetched.
    bool misfit = false;    ///< The latest table did not have the application's axes or defines.
    std::string problem;    ///< What last went wrong; empty after a success.

    std::string etag;  ///< The background thread's own.
};

namespace warpfit::client {

struct Settings {
    std::string url;
    std::string token;
    std::string bundle;
    std::chrono::milliseconds refresh;
    bool frozen = false;
};

}  // namespace warpfit::client

/// Keeps its kernels supplied with tables and variants: from a bundle, or else from the disk cache
/// at first and from the daemon in the background. session.cpp has the application's side, and
/// refresh.cpp the background thread's.
struct warpfit_client final : private warpfit::client::Background::Work {
public:
    explicit warpfit_client(warpfit::client::Settings settings);

    warpfit_kernel& open(warpfit::client::KernelRequest request);
    /// Throws NoPlan or InputError with the reason.
    void wait_ready(std::chrono::milliseconds timeout);
    std::string explain(warpfit_kernel& kernel, warpfit::ExtentSpan size,
                        warpfit::client::Code code);

    /// The plan for a size that the memo does not have.
    warpfit_plan decide(warpfit_kernel& kernel, warpfit::ExtentSpan size) noexcept;
    /// The same for a served variant, which it fetches if need be. Throws NoPlan.
    warpfit_plan decide_launch(warpfit_kernel& kernel, warpfit::ExtentSpan size);

private:
    using Clock = std::chrono::steady_clock;
    using Lock = std::unique_lock<std::mutex>;

    /// How long a run with an empty cache waits, so that even its first launch has a plan.
    static constexpr std::chrono::milliseconds first_answer_wait{200};

    void load_from_bundle(warpfit_kernel& kernel);
    void load_from_cache(warpfit_kernel& kernel);
    void load_local_variants(warpfit_kernel& kernel);
    void start_launching(warpfit_kernel& kernel);
    void wake();
    void await_first_answer(Lock& lock, const warpfit_kernel& kernel,
                            std::chrono::milliseconds most);
    /// Has the thread start a round, and waits for its end. False if the deadline came first.
    bool await_round(Lock& lock, Clock::time_point deadline);
    void note_problem(warpfit_kernel& kernel, const std::string& problem);

    void run(const std::stop_token& stop) override;
    void wind_up() override;
    void before_fork() override;
    void after_fork(bool in_child) override;

    void refresh(warpfit_kernel& kernel, const std::stop_token& stop);
    void refresh_table(warpfit_kernel& kernel, const std::stop_token& stop);
    void install(warpfit_kernel& kernel, const warpfit::PlanTable& table);
    /// Puts the locally tuned table in force, or none, in place of the daemon's.
    void fall_back(warpfit_kernel& kernel, const std::optional<warpfit::PlanTable>& local);
    /// For the holder of the lock.
    void adopt(warpfit_kernel& kernel, const warpfit::PlanTable& table, std::string_view origin);
    void fetch_variants(warpfit_kernel& kernel, const warpfit::PlanTable& table,
                        const std::stop_token& stop);
    void report_misses(warpfit_kernel& kernel, const std::stop_token& stop);
    /// Runs a write to the disk cache, whose failure is only logged.
    template <class Write>
    void cache(const Write& write) const;

    const warpfit::client::Settings settings_;
    const warpfit::client::Log log_;
    const warpfit::PlanFolder folder_;
    std::optional<warpfit::Bundle> bundle_;
    std::optional<warpfit::client::DaemonLink> daemon_;  ///< None with a bundle.

    std::mutex mutex_;  ///< Never held across the network.
    std::condition_variable changed_;
    std::map<std::string, std::unique_ptr<warpfit_kernel>> kernels_;
    Clock::time_point next_round_;
    std::uint64_t rounds_begun_ = 0;
    std::uint64_t rounds_ended_ = 0;
    /// The time left for waiting on first answers. All kernels share it, so that a stalled daemon
    /// delays the application only once.
    std::chrono::milliseconds patience_ = first_answer_wait;
    bool closing_ = false;

    warpfit::client::Background background_{*this};  ///< Last, so that the thread ends first.
};
