#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <thread>
#include <variant>
#include <vector>

#include "base/blocking_queue.hpp"
#include "tune/first_timing.hpp"
#include "tune/rig.hpp"

namespace warpfit {

/// A config whose compilation has ended.
struct CompiledConfig {
    Config config;
    CompilePool::Future build;
    std::optional<double> rival_us;
};

using SweepEvent = std::variant<Reference, CompiledConfig, Trial, std::exception_ptr>;

/// A thread for each rig. Each posts a Reference once it is prepared, then a Trial for each config
/// that it takes from the common queue, or an exception and nothing more.
class Lanes {
public:
    Lanes(const std::vector<std::unique_ptr<Rig>>& rigs, const Spec& spec, const Setting& setting,
          Mailbox<SweepEvent>& events);
    Lanes(const Lanes&) = delete;
    ~Lanes() { finish(); }

    void measure(CompiledConfig config) { queue_.push(std::move(config)); }
    /// Waits for the trials that are running, and drops the others.
    void finish();

private:
    void run(Rig& rig, const Setting& setting, Mailbox<SweepEvent>& events);

    FirstTiming timing_;
    Mailbox<CompiledConfig> queue_;
    std::vector<std::jthread> threads_;
};

}  // namespace warpfit
