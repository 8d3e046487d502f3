#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "checks/spec_checks.hpp"
#include "plans/stored_table.hpp"
#include "tune/sweep.hpp"

namespace warpfit::cli {

CheckCase new_case(const CheckRequest& request, const std::string& device, const Size& size) {
    CheckCase checked{.found = {request.spec.name, device, size}};
    if (const BaselineEntry* entry =
            find_entry(request.baseline, request.spec.name, device, size)) {
        checked.expected = *entry;
    }
    return checked;
}

std::vector<Size> sizes_to_check(const CheckRequest& request, const std::string& device,
                                 std::vector<Size> others) {
    if (!request.sizes.empty()) {
        return request.sizes;
    }
    for (const BaselineEntry& entry : request.baseline) {
        if (entry.kernel == request.spec.name && entry.device == device &&
            fits_spec(request.spec, entry.size)) {
            others.push_back(entry.size);
        }
    }
    std::ranges::sort(others);
    return sizes_to_sweep(request.spec, {.sizes = others});
}

bool fits_spec(const Spec& spec, const Size& size) {
    return std::ranges::equal(std::views::keys(size), std::views::keys(spec.sizes));
}

bool fits_spec(const Spec& spec, const Config& config) {
    return config.size() == spec.tunables.size() && outside_space(spec, config).empty();
}

std::optional<ResourceUse> resources_of(const Trial& trial) {
    if (trial.status != TrialStatus::ok) {
        return std::nullopt;
    }
    return ResourceUse{trial.resources.spill_bytes, trial.occupancy};
}

CheckFailure broken_config(const Spec& spec, const Trial& trial) {
    const bool withheld = spec.private_source && trial.status == TrialStatus::compile_failed;
    return {FailureCause::broken,
            fmt::format("{} is {}{}{:.2000}", to_string(trial.config), to_string(trial.status),
                        withheld ? "" : ": ", withheld ? "" : trial.reason)};
}

}  // namespace warpfit::cli
