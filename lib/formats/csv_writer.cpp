#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/text.hpp"
#include "formats/writers.hpp"

namespace warpfit {
namespace {

/// Spreadsheets run a cell that starts with one of `=+-@`, unless an apostrophe comes first.
std::string text_cell(std::string_view raw) {
    const std::string text = printable(raw);
    const bool formula = trim(text).find_first_of("=+-@") == 0 || text.starts_with('\t');
    std::string cell = formula ? "'" : "";
    for (const char letter : text) {
        cell.append(letter == '"' ? 2 : 1, letter);
    }
    return cell.find_first_of(",;\"\n\t") == std::string::npos ? cell : '"' + cell + '"';
}

std::string value_cell(const Config& config, const std::string& name) {
    const auto found = config.find(name);
    if (found == config.end()) {
        return "";
    }
    const std::string text = to_string(found->second);
    return std::holds_alternative<std::string>(found->second) ? text_cell(text) : text;
}

std::string outcome_cells(const Trial& trial) {
    const Timing& timing = trial.timing;
    const std::string interval =
        timing.high_us > 0 ? fmt::format("{},{}", timing.low_us, timing.high_us) : ",";
    const std::string times =
        trial.timed() ? fmt::format("{},{},{}", timing.time_us, interval, timing.samples) : ",,,";
    // Imported trials, and those that did not compile, have no resources.
    const std::string resources = trial.resources.registers > 0
                                      ? fmt::format("{},{},{}", trial.resources.registers,
                                                    trial.resources.spill_bytes, trial.occupancy)
                                      : ",,";
    return fmt::format("{},{},{},{}", to_string(trial.status), times, resources,
                       text_cell(trial.reason));
}

}  // namespace

void write_csv(const std::vector<ExportedSeries>& all, const TextSink& out) {
    std::set<std::string> names;
    for (const ExportedSeries& series : all) {
        series.trials([&](const Trial& trial) {
            for (const auto& entry : trial.config) {
                names.insert(entry.first);
            }
        });
    }
    out("device,size,timer,cache,");
    for (const std::string& name : names) {
        out(text_cell(name) + ',');
    }
    out("status,time_us,low_us,high_us,samples,registers,spill_bytes,occupancy,reason\n");
    for (const ExportedSeries& series : all) {
        const SeriesKey& key = series.key;
        const std::string start =
            fmt::format("{},{},{},{},", text_cell(key.device_key), text_cell(to_string(key.size)),
                        to_string(key.timer), to_string(key.cache));
        series.trials([&](const Trial& trial) {
            out(start);
            for (const std::string& name : names) {
                out(value_cell(trial.config, name) + ',');
            }
            out(outcome_cells(trial) + '\n');
        });
    }
}

}  // namespace warpfit
