#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/blocking_queue.hpp"
#include "compile/compile_worker.hpp"
#include "spec/spec.hpp"

namespace warpfit {

/// Compiles the variants of one spec for one target, each once, in a worker process for each core.
/// All go to the compiler that the spec names, else to the first that compiles the default config.
/// Safe to share between threads.
class CompilePool {
public:
    /// It holds an exception if there is no working compiler for the target, or after a stop.
    using Future = std::shared_future<Build>;
    /// Changes what is compiled for a config's defines.
    using Editor = std::function<void(const Config&, CompileRequest&)>;

    /// `device_toolchain` is what binaries depend on besides the target and the compiler's version.
    CompilePool(const Spec& spec, Target target, std::string device_toolchain,
                const std::stop_token& stop, WorkerCommand worker_command = {}, Editor edit = {});
    CompilePool(const CompilePool&) = delete;
    ~CompilePool();

    /// How many variants it can compile at once.
    std::size_t width() const { return width_; }

    /// `when_ready` is called once, maybe at once, maybe on another thread.
    Future compile(const Config& config, std::function<void(const Future&)> when_ready = {});
    /// The kernel that checks outputs.
    Future checker();
    /// Forgets the variants that no worker has begun, with their callbacks. Nobody may be waiting
    /// for their futures.
    void drop_waiting();

private:
    enum class Role { variant, default_variant, checker };
    struct Job {
        CompileRequest request;
        Role role;
        std::promise<Build> promise;
        Future future = promise.get_future();
        std::vector<std::function<void(const Future&)>> callbacks;
        enum { waiting, begun, ready, dropped } state = waiting;
    };

    std::shared_ptr<Job> job_for(const Config& config, Role role);
    std::shared_ptr<Job> submit(CompileRequest request, Role role);
    Build build(CompileWorker& worker, CompileRequest& request, Role role);
    void choose(CompilerKind kind);
    void work();
    bool begin(Job& job);
    void finish(Job& job);

    const Spec& spec_;
    Target target_;
    std::string device_toolchain_;
    WorkerCommand worker_command_;
    Editor edit_;
    std::size_t width_;
    VariantCache cache_;
    std::stop_source stop_;
    std::stop_callback<std::function<void()>> pass_on_stop_;

    std::promise<CompilerKind> choice_;
    std::shared_future<CompilerKind> compiler_ = choice_.get_future();
    std::once_flag chosen_;

    std::mutex mutex_;
    std::map<Config, std::shared_ptr<Job>> jobs_;
    std::shared_ptr<Job> checker_;
    std::size_t unfinished_ = 0;
    BlockingQueue<std::shared_ptr<Job>> queue_;
    std::vector<std::jthread> threads_;
};

}  // namespace warpfit
