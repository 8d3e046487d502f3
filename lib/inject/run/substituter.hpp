#pragma once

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
    Substituter(std::vector<Substitute> substitutes, Bypass& bypass);

    Process& process() { return process_; }

    /// Makes the call, or one that does the same, and puts its CUresult in `result`. If this
    /// throws, `result` says whether the call has been made.
    void handle(const DriverCall& call, KnownKernels& kernels, std::optional<int>& result);

    /// Prints the report, if one was asked for.
    void finish();

private:
    /// A launch is watched if there is a report to count it in, or a verifier.
    template <bool is_watched>
    void launch(const DriverCall& call, KnownKernels& kernels, std::optional<int>& result);
    /// The cold functions take a copy of the call, so that a usual launch can keep it in registers.
    [[gnu::cold, gnu::noinline]] void handle_unusual(DriverCall call, KnownKernels& kernels,
                                                     std::optional<int>& result);
    void dispatch(const DriverCall& call, KnownKernels& kernels, std::optional<int>& result);
    [[gnu::cold, gnu::noinline]] static void launch_original(DriverCall call, BoundVariant& variant,
                                                             int& result);
    void note_attribute(const KernelAttribute& attribute, int value, KnownKernels& kernels);
    /// A handle may come to mean another kernel.
    void note_other_code();
    void before(const DriverCall& call);
    void after_success(const DriverCall& call, KnownKernels& kernels);
    [[gnu::cold, gnu::noinline]] void save_findings();

    Process process_;
    bool is_watched_ = false;
    Bypass& bypass_;
    SetAttributes attributes_;
    std::optional<Tally> tally_;
    std::optional<Verifier> verifier_;
    std::string findings_folder_;
};

}  // namespace warpfit::inject
