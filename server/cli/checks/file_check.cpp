#include "checks/file_check.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "baseline/regression.hpp"

namespace warpfit::cli {

std::vector<CheckCase> check_answer(const calculator::Answer& answer, const Baseline& baseline) {
    std::map<std::pair<std::string, std::string>, CheckCase> by_name;
    for (const calculator::Entry& entry : answer.entries) {
        const std::string architecture(entry.target.arch->name);
        CheckCase& checked = by_name[{entry.name, architecture}];
        const ResourceUse worst = checked.found.resources.value_or(ResourceUse{0, 1});
        checked.found = {.kernel = entry.name,
                         .device = architecture,
                         .resources = ResourceUse{
                             std::max(worst.spill_bytes, entry.kernel.resources.spill_bytes),
                             std::min(worst.occupancy, entry.occupancy.fraction())}};
        if (entry.kernel.spills_unknown) {
            checked.failures = {{FailureCause::spills, "the log does not show whether it spills"}};
        }
    }
    for (const BaselineEntry& expected : baseline) {
        if (const auto found = by_name.find({expected.kernel, expected.device});
            found != by_name.end() && expected.size.empty()) {
            found->second.expected = expected;
        }
    }
    std::vector<CheckCase> cases;
    for (CheckCase& checked : by_name | std::views::values) {
        judge_resources(checked, std::nullopt);
        cases.push_back(std::move(checked));
    }
    for (const std::string& why : answer.unjudged) {
        cases.push_back({.found = {"a kernel", "an unknown architecture"},
                         .failures = {{FailureCause::broken, why}},
                         .savable = false});
    }
    return cases;
}

}  // namespace warpfit::cli
