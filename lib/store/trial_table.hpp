#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "store/store.hpp"

/// Whole series at once, for reports: several times quicker and smaller than Store::trials().
namespace warpfit {

/// One parameter or define. Trial `i` has `values[codes[i]]`.
struct ConfigColumn {
    std::string name;
    std::vector<Scalar> values;  ///< Numbers in ascending order, then strings.
    std::vector<std::uint32_t> codes;
};

/// What reports show of a trial, other than its config.
struct TrialRow {
    TrialStatus status = TrialStatus::ok;
    Timing timing;  ///< Zero where the trial was not timed.
    bool contended = false;
    bool tied = false;
    Dim3 grid;
    Dim3 block;
    int registers = 0;
    std::int64_t spill_bytes = 0;
    std::int64_t shared_bytes = 0;  ///< Static plus dynamic.
    double occupancy = 0;
    std::string limiters;  ///< With commas between.
    std::string reason;

    bool timed() const { return timing.time_us > 0; }
};

/// In the order of first trying.
struct TrialTable {
    std::vector<ConfigColumn> config;
    std::vector<TrialRow> rows;
};

TrialTable trial_table(Store& store, const Series& series);

/// The two times of each config that was timed in both series, in the order of the configs' texts.
std::vector<std::pair<double, double>> common_times(Store& store, std::int64_t first,
                                                    std::int64_t second);

}  // namespace warpfit
