#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "baseline/baseline.hpp"
#include "protocol/core_json.hpp"

namespace warpfit {

/// `broken` is a config that does not compile, launch or give the right output.
enum class FailureCause { untuned, broken, slower, spills, occupancy, no_baseline };

std::string_view to_string(FailureCause cause);

struct CheckFailure {
    FailureCause cause = FailureCause::untuned;
    std::string text;
};

/// What a check found for one kernel at one size on one device.
struct CheckCase {
    BaselineEntry found;
    std::optional<BaselineEntry> expected;
    std::vector<CheckFailure> failures;
    std::vector<std::string> notes;
    bool skipped = false;  ///< Nothing could be checked, and a note says why.
    bool savable = true;   ///< `found` belongs in a new baseline.
};

/// `blur at n=1024 on sm_90`
std::string case_title(const CheckCase& checked);

bool all_passed(const std::vector<CheckCase>& cases);

/// `2 of 5 checks failed.`
std::string check_summary(const std::vector<CheckCase>& cases);

/// A heading, then a row for each case.
std::vector<std::vector<std::string>> check_rows(const std::vector<CheckCase>& cases);

/// `{"passed", "checks": [...]}`
Json check_json(const std::vector<CheckCase>& cases);

}  // namespace warpfit
