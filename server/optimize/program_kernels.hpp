#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "live/live_job.hpp"
#include "profile/records.hpp"

namespace warpfit {

/// A kernel as one watched run of its program launched it.
struct ProgramKernel {
    std::string symbol;
    double share = 0;      ///< Of the program's GPU time.
    LaunchGroup heaviest;  ///< The launches of the shape that took the most time.
    double heaviest_share = 0;
    bool block_varies = false;
    bool grid_varies = false;

    std::string obstacle;  ///< Why it cannot be tuned, as far as the run showed.
    int device = 0;
    std::filesystem::path image;          ///< The fatbin or PTX that it was loaded from.
    Launch first;                         ///< The shape of its first launch.
    std::vector<std::string> parameters;  ///< The bytes of each, in its first launch.
    std::vector<std::string> varied;  ///< Like those, and not 0 for each byte that ever differed.
};

/// Reads what the injected library recorded in a folder, the largest share first.
std::vector<ProgramKernel> read_program_kernels(const std::filesystem::path& records);

/// The job of tuning a kernel's heaviest launch, and the kernel's analysis. Throws InputError, with
/// the reason, if it cannot be tuned.
std::pair<LiveJob, ptx::Kernel> job_for(const ProgramKernel& kernel);

}  // namespace warpfit
