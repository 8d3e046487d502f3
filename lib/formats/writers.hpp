#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "core/trial.hpp"
#include "formats/kernel_tuner_names.hpp"
#include "formats/recording.hpp"

/// Results in other tools' formats, written a trial at a time.
namespace warpfit {

/// Takes a file's text in parts.
using TextSink = std::function<void(std::string_view)>;

struct ExportedSeries {
    SeriesKey key;
    Recording header;  ///< Without trials. Its tunables need not include those that were tried.
    TrialSource trials;
    bool checked = true;  ///< False if its sweep compared no output with a reference.
    KernelTunerNames kernel_tuner;
};

void write_t4_results(const ExportedSeries& series, const TextSink& out);
void write_kernel_tuner_cache(const ExportedSeries& series, const TextSink& out);
/// Kernel Launcher launches what it reads, at any size, so this holds only the trials that are `ok`
/// and not known to be wrong at another size. The series share their kernel and tunables, and there
/// is at least one.
void write_wisdom(const std::vector<ExportedSeries>& all, const TextSink& out);

/// A row for each trial. No cell of text can be taken for a spreadsheet's formula.
void write_csv(const std::vector<ExportedSeries>& all, const TextSink& out);

}  // namespace warpfit
