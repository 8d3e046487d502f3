#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "core/device.hpp"
#include "live/held_program.hpp"
#include "measure/trial_steps.hpp"

namespace warpfit {

/// Runs the configs of a job's rewrite_spec() inside its program, on the program's own memory.
class LiveRunner final : public TrialSteps {
public:
    /// `on_running` is told when a kernel starts and stops, and `contended` is as a Device's. The
    /// job must outlive this object.
    LiveRunner(const LiveJob& job, const DeviceInfo& device, const std::filesystem::path& scratch,
               std::function<void(bool)> on_running, std::function<bool()> contended);

    /// Runs the program to a launch that changes memory, and saves that launch's output. Throws
    /// InputError, with the reason, if the kernel cannot be tuned.
    void prepare(const Problem& problem) override;
    Selection select(const Config& config, const Compiled& compiled) override;
    Verification verify(bool adopt) override;
    Samples sample(int count) override;

private:
    /// A config, ready to run or not.
    struct Loaded {
        Selection selection;
        std::size_t function = 0;
        std::vector<std::string> parameters;
    };

    bool save_launch();
    Loaded load(const ptx::Variant& variant, const Compiled& compiled);
    wire::FunctionFacts describe(std::size_t function, const Dim3& block);
    std::uint64_t allocation_of(std::uint64_t address) const;

    const LiveJob& job_;
    int sm_count_;
    std::function<void(bool)> on_running_;
    std::function<bool()> contended_;
    HeldProgram program_;
    ptx::Kernel kernel_;

    std::vector<std::string> parameters_;
    std::map<std::string, std::uint64_t> variables_;  ///< Their addresses.
    std::vector<wire::Allocation> allocations_;       ///< In the order of their addresses.
    std::map<Config, Loaded> loaded_;
    const Loaded* selected_ = nullptr;
};

}  // namespace warpfit
