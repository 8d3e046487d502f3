#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <thread>
#include <variant>
#include <vector>

#include "base/blocking_queue.hpp"
#include "tune/running/device_runner.hpp"
#include "tune/searching/first_timing.hpp"

namespace warpfit {

/// A config whose compilation has ended.
struct CompiledConfig {
    Config config;
    CompilePool::Future build;
    std::optional<double> threshold_us;
};

using SweepEvent = std::variant<Reference, CompiledConfig, Trial, std::exception_ptr>;

/// A thread for each runner. Each posts a Reference once it is prepared, then a Trial for each
/// config that it takes from the common queue, or an exception and nothing more.
class RunnerThreads {
public:
    RunnerThreads(const std::vector<std::unique_ptr<DeviceRunner>>& runners, const Spec& spec,
                  const Problem& problem, BlockingQueue<SweepEvent>& events,
                  const TimingMethod& method);
    RunnerThreads(const RunnerThreads&) = delete;
    ~RunnerThreads() { finish(); }

    void measure(CompiledConfig config) { queue_.push(std::move(config)); }
    /// Waits for the trials that are running, and drops the others.
    void finish();

private:
    void run(DeviceRunner& runner, const Problem& problem, BlockingQueue<SweepEvent>& events);

    FirstTiming timing_;
    BlockingQueue<CompiledConfig> queue_;
    std::vector<std::jthread> threads_;
};

}  // namespace warpfit
