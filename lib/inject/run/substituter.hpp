#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "run/set_attributes.hpp"
#include "run/tally.hpp"
#include "run/verifier.hpp"

namespace warpfit::inject {

/// Follows a program's calls of the driver, and launches variants in place of its kernels.
class Substituter {
public:
    /// It takes its options from the environment; see run/settings.hpp.
    Substituter(std::vector<Substitute> substitutes, SharedState& shared);

    /// Whether launches are counted for a report, or verified. Then it must see each.
    bool is_watching() const { return tally_ || verifier_; }
    Process& process() { return process_; }

    /// Makes the call, or one that does the same, and puts its CUresult in `result`. If this
    /// throws, `result` says whether the call has been made.
    template <class Call>
    void handle(const Call& call, KnownKernels& kernels, std::optional<int>& result) {
        if (!verifier_) {
            dispatch(call, kernels, result);
            return;
        }
        verifier_->gate.enter();
        const auto leave = [](CallGate* gate) { gate->leave(); };
        const std::unique_ptr<CallGate, decltype(leave)> inside(&verifier_->gate);
        dispatch(call, kernels, result);
    }

    /// Prints the report, if one was asked for.
    void finish();

private:
    void dispatch(const DriverCall& call, KnownKernels& kernels, std::optional<int>& result);
    void dispatch(const LaunchCall& call, KnownKernels& kernels, std::optional<int>& result);
    void note_attribute(const KernelAttribute& attribute, int value, KnownKernels& kernels);
    /// A handle may come to mean another kernel.
    void note_other_code();
    void before(const DriverCall& call);
    void after_success(const DriverCall& call, KnownKernels& kernels);
    void save_findings();

    Process process_;
    SetAttributes attributes_;
    std::optional<Tally> tally_;
    std::optional<Verifier> verifier_;
    std::string findings_folder_;
};

}  // namespace warpfit::inject
