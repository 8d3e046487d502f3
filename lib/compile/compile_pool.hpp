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
#include "compile/variant_cache.hpp"
#include "spec/spec.hpp"
#include "worker/worker.hpp"

namespace warpfit {

/// A compiler's answer for one set of defines.
struct Build {
    Compiled compiled;
    std::string compiler_version;
    double compile_ms = 0;  ///< 0 if it came from the cache.
};

/// Compiles the variants of one spec for one target, each once, in a worker process for each core.
/// Safe to share between threads.
class CompilePool {
public:
    /// It holds an exception if there is no compiler for the target, or after a stop.
    using Future = std::shared_future<Build>;

    /// `device_toolchain` is what binaries depend on besides the target and the compiler's version.
    CompilePool(const Spec& spec, Target target, std::string device_toolchain,
                const std::stop_token& stop, WorkerCommand worker_command = {});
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
    struct Job {
        CompileRequest request;
        std::promise<Build> promise;
        Future future = promise.get_future();
        std::vector<std::function<void(const Future&)>> callbacks;
        enum { waiting, begun, ready, dropped } state = waiting;
    };
    class Compiler;

    std::shared_ptr<Job> submit(CompileRequest request);
    void work();
    bool begin(Job& job);
    void finish(Job& job);

    const Spec& spec_;
    Target target_;
    std::string device_toolchain_;
    WorkerCommand worker_command_;
    std::size_t width_;
    VariantCache cache_;
    std::stop_source stop_;
    std::stop_callback<std::function<void()>> pass_on_stop_;

    std::mutex mutex_;
    std::map<Config, std::shared_ptr<Job>> jobs_;
    std::shared_ptr<Job> checker_;
    std::size_t unfinished_ = 0;
    BlockingQueue<std::shared_ptr<Job>> queue_;
    std::vector<std::jthread> threads_;
};

}  // namespace warpfit
