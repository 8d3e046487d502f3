#include "tune/searching/runner_threads.hpp"

namespace warpfit {

RunnerThreads::RunnerThreads(const std::vector<std::unique_ptr<DeviceRunner>>& runners,
                             const Spec& spec, const Problem& problem,
                             BlockingQueue<SweepEvent>& events, const TimingMethod& method)
    : timing_(spec, problem.size, method) {
    for (const auto& runner : runners) {
        threads_.emplace_back([&, problem, &runner = *runner] { run(runner, problem, events); });
    }
}

void RunnerThreads::finish() {
    queue_.close();
    threads_.clear();
}

void RunnerThreads::run(DeviceRunner& runner, const Problem& problem,
                        BlockingQueue<SweepEvent>& events) {
    try {
        events.push(runner.prepare(problem));
        while (const auto next = queue_.pop()) {
            const auto& variant = next->build.get().compiled.variant;
            events.push(timing_.measure(runner, next->config, variant ? variant->hash : "",
                                        next->threshold_us));
        }
    } catch (const std::exception&) {
        events.push(std::current_exception());
    }
}

}  // namespace warpfit
