#pragma once

#include <string>
#include <vector>

#include "core/sweep.hpp"

namespace warpfit::cli {

/// Shows a sweep on standard error: on a terminal as one line that is redrawn, elsewhere as a line
/// for each phase.
class ProgressBar {
public:
    ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ~ProgressBar() { clear(); }

    void show(const SweepProgress& progress);
    /// Prints those that it has not printed yet.
    void show_notes(const std::vector<std::string>& notes);
    void clear();

private:
    bool terminal_;
    bool drawn_ = false;
    std::string last_heading_;
    std::vector<std::string> shown_notes_;
};

}  // namespace warpfit::cli
