#pragma once

#include <optional>
#include <string>
#include <vector>

#include "baseline/outcome.hpp"
#include "command.hpp"

namespace warpfit::cli {

/// The files that `check` and `occupancy` read and write for a build's CI.
class BaselineOptions {
public:
    /// `others`, followed by --baseline, --save-baseline, --junit and --markdown.
    std::vector<Option> after(std::vector<Option> others);

    bool any() const { return baseline_ || new_baseline_ || junit_ || markdown_; }
    bool compares() const { return baseline_.has_value(); }
    bool saves() const { return new_baseline_.has_value(); }

    /// Empty without --baseline. Throws InputError.
    Baseline read() const;

    /// Judges what the baseline lacks, tells standard error of failures and notes, and writes the
    /// files. A baseline is saved only if all passed.
    void finish(std::vector<CheckCase>& cases, OtherSizes others) const;

private:
    std::optional<std::string> baseline_;
    std::optional<std::string> new_baseline_;
    std::optional<std::string> junit_;
    std::optional<std::string> markdown_;
};

}  // namespace warpfit::cli
