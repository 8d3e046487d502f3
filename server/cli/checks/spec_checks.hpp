#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "baseline/outcome.hpp"
#include "checks/plan_source.hpp"

namespace warpfit::cli {

/// What `check` is asked about one spec.
struct CheckRequest {
    const Spec& spec;
    const Baseline& baseline;
    std::vector<Size> sizes;  ///< Those of --size, with all their axes.
    double max_slowdown = 0;  ///< A fraction.
    bool saving = false;      ///< The findings are to become a baseline.
    std::stop_token stop;
};

/// Compiles the default config, and each that the baseline has for a GPU of that architecture.
std::vector<CheckCase> check_architecture(const CheckRequest& request,
                                          const std::string& architecture);

/// Checks the plans that are served for the device that --device names. They are timed if it is in
/// this machine; otherwise their stored times stand.
std::vector<CheckCase> check_device(const CheckRequest& request, PlanSource& source,
                                    const std::string& device);

/// For those two: a case with the baseline's entry, if it has one.
CheckCase new_case(const CheckRequest& request, const std::string& device, const Size& size);
/// The sizes of --size, else the baseline's for this device with `others` and, failing those, the
/// spec's.
std::vector<Size> sizes_to_check(const CheckRequest& request, const std::string& device,
                                 std::vector<Size> others);
/// Whether the spec still has these axes and these values.
bool fits_spec(const Spec& spec, const Size& size);
bool fits_spec(const Spec& spec, const Config& config);
/// Nothing unless the trial is `ok`.
std::optional<ResourceUse> resources_of(const Trial& trial);
CheckFailure broken_config(const Spec& spec, const Trial& trial);

}  // namespace warpfit::cli
