#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "replay/call_gate.hpp"
#include "run/driver_call.hpp"
#include "run/findings.hpp"
#include "run/known_kernels.hpp"

namespace warpfit::inject {

/// For `--verify`: runs some launches in both forms on the program's own memory, and compares them.
/// Of each LaunchClass it checks the launches 1, 2, 4, 16, 256 and so on, until a kernel's checks
/// have taken some seconds.
class Verifier {
public:
    /// Every call of the program passes through it, so that a check has the device to itself.
    CallGate gate{std::chrono::seconds(60)};

    /// For a launch that has a variant. If the variant may not make it, `choice` loses the variant.
    /// If the launch was checked, it has been made with the original, and this is its CUresult.
    std::optional<int> screen(const LaunchCall& call, Choice& choice);

    /// Writes the RunFindings of each substitute to a file of the folder.
    void save(const std::string& folder);

private:
    struct Checks {
        RunFindings findings;
        std::string refusal;  ///< Why the original is kept from now on. It is set at most once.
        double seconds = 0;
    };
    struct Outcome {
        std::optional<int> result;  ///< Of the program's launch, once that has been made.
        double original_us = 0;
        double variant_us = 0;
        std::string difference;
        std::string obstacle;
    };

    static LaunchClass& count_launch(RunFindings& findings, const wire::Shape& shape);
    Outcome check(const LaunchCall& call, const Choice& choice);

    std::mutex checking_;  ///< Held by the one thread that is making a check.
    std::mutex mutex_;     ///< Guards `checks_`, and is never held across a call to the driver.
    std::map<const Substitute*, Checks> checks_;
};

}  // namespace warpfit::inject
