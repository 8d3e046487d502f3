#include "options/baseline_options.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "baseline/ci_reports.hpp"
#include "baseline/regression.hpp"

namespace warpfit::cli {

std::vector<Option> BaselineOptions::after(std::vector<Option> others) {
    others.insert(
        others.end(),
        {{"--baseline", &baseline_, "Fail if a kernel is worse than this file says", "FILE"},
         {"--save-baseline", &new_baseline_, "Create or update such a file, if all checks pass",
          "FILE"},
         {"--junit", &junit_, "Write the checks as JUnit XML", "FILE"},
         {"--markdown", &markdown_, "Write a summary of the checks as Markdown", "FILE"}});
    return others;
}

Baseline BaselineOptions::read() const {
    for (const auto& file : {baseline_, new_baseline_, junit_, markdown_}) {
        if (file == "") {
            throw InputError(
                "--baseline, --save-baseline, --junit and --markdown each need the name of a file");
        }
    }
    return baseline_ ? read_baseline(*baseline_) : Baseline();
}

void BaselineOptions::finish(std::vector<CheckCase>& cases, OtherSizes others) const {
    if (compares() && !saves()) {
        judge_coverage(cases);
    }
    Baseline found;
    for (const CheckCase& checked : cases) {
        const auto tell = [&](const std::string& text) {
            fmt::print(stderr, "warpfit: {}\n", printable(case_title(checked) + ": " + text));
        };
        for (const CheckFailure& failure : checked.failures) {
            tell(failure.text);
        }
        for (const std::string& note : checked.notes) {
            tell(note);
        }
        if (checked.savable) {
            found.push_back(checked.found);
        }
    }
    if (junit_) {
        write_file(*junit_, junit_xml(cases));
    }
    if (markdown_) {
        write_file(*markdown_, markdown_summary(cases));
    }
    if (new_baseline_ && all_passed(cases)) {
        save_baseline(*new_baseline_, found, others);
    } else if (new_baseline_) {
        fmt::print(stderr, "warpfit: {} is not written, since a check failed\n",
                   printable(*new_baseline_));
    }
}

}  // namespace warpfit::cli
