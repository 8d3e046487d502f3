#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/trial.hpp"
#include "spec/spec.hpp"

namespace warpfit {

/// The results of tuning one kernel at one size on one device, whichever tool wrote them.
struct Recording {
    std::string format;  ///< `Kernel Tuner cache`, `T4`, `Kernel Launcher wisdom` or `warpfit`.
    std::string kernel;  ///< Empty if the file does not say, as are the next four.
    std::string device;  ///< The name that the driver reports.
    std::string device_key;
    Size size;                          ///< From a file that names its axes.
    std::vector<std::int64_t> extents;  ///< From a file that gives them by position.
    /// Every value that a trial uses is a candidate. No format says which tunables are defines.
    std::vector<Tunable> tunables;
    /// Each has a value for every tunable and no others. A config may occur more than once.
    std::vector<Trial> trials;
    bool interrupted = false;  ///< The file ends early; its complete rows are here.
};

/// Gives `visit` each of some trials, anew at each call.
using TrialSource = std::function<void(const std::function<void(const Trial&)>& visit)>;

/// Adds to the candidates each value that a trial uses and they lack, and any tunable that they
/// lack.
void add_tried_values(std::vector<Tunable>& tunables, const TrialSource& trials);

/// The limit on a file of results, after unpacking.
constexpr std::uint64_t max_recording_bytes = std::uint64_t{4} << 30;

/// Takes a trial of the file's recording with this number, which is given without its trials.
using TrialSink = std::function<void(std::size_t number, const Recording& recording, Trial trial)>;

/// Reads a Kernel Tuner cache, T4 results, Kernel Launcher wisdom, or the output of `warpfit tune
/// --json`, gzipped or not, holding one trial at a time. The last two can hold several recordings.
/// Returns them without their trials. Throws InputError that starts with the path.
std::vector<Recording> stream_recordings(const std::filesystem::path& path, const TrialSink& sink,
                                         std::uint64_t max_bytes = max_recording_bytes);

/// The same, with the trials in their recordings.
std::vector<Recording> read_recordings(const std::filesystem::path& path,
                                       std::uint64_t max_bytes = max_recording_bytes);

/// The same from memory. Messages start with `origin`.
std::vector<Recording> parse_recordings(std::string_view text, std::string_view origin);

}  // namespace warpfit
