#include "export/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "formats/writers.hpp"

namespace warpfit::cli {
namespace {

bool matches(Store& store, const SeriesKey& key, const ResultChoice& choice) {
    const auto device = store.device(key.device_key);
    return (choice.device.empty() || choice.device == key.device_key ||
            (device && device->id == choice.device)) &&
           std::ranges::includes(key.size, choice.size) && key.objective == "time";
}

/// The imported series, or the measured ones of the current version.
std::vector<SeriesTrials> find(Store& store, const ResultChoice& choice, bool imported) {
    const KernelEntry kernel = store.kernel_entry(choice.kernel);
    const bool is_private = kernel.has_spec && store.kernel(choice.kernel).private_source;
    std::vector<SeriesTrials> all;
    for (const std::string& version :
         imported ? store.kernel_versions(choice.kernel) : std::vector{kernel.hash}) {
        for (const Series& series : store.series_of(version)) {
            if ((series.key.timer == Timer::imported) == imported && series.trial_count > 0 &&
                matches(store, series.key, choice)) {
                all.push_back({series.key, store.trials(series.id)});
            }
        }
    }
    for (SeriesTrials& series : all) {
        for (Trial& trial : series.trials) {
            // A compiler's log quotes the source.
            if (is_private && trial.status == TrialStatus::compile_failed) {
                trial.reason.clear();
            }
        }
    }
    return all;
}

/// In the spec's order and with its candidates, if there is one; with every value that was tried.
std::vector<Tunable> tunables_of(const std::vector<Trial>& trials,
                                 const std::optional<Spec>& spec) {
    std::vector<Tunable> tunables = spec ? spec->tunables : std::vector<Tunable>();
    if (!spec) {
        for (const auto& entry : trials.front().config) {
            tunables.push_back({.name = entry.first});
        }
    }
    add_tried_values(tunables, trials);
    return tunables;
}

Recording recording_of(Store& store, const std::string& name, const SeriesTrials& series) {
    const std::optional<Spec> spec = store.kernel_version(name, series.key.kernel_hash);
    const std::optional<DeviceInfo> device = store.device(series.key.device_key);
    Recording recording{
        .kernel = name,
        .device = (device ? device->device_class : parse_device_key(series.key.device_key)).model,
        .tunables = tunables_of(series.trials, spec),
        .trials = series.trials};
    if (spec) {
        for (const std::string& axis : spec->rules.formulas().axes) {
            recording.extents.push_back(series.key.size.at(axis));
        }
    } else {
        for (const auto& axis : series.key.size) {
            recording.extents.push_back(axis.second);
        }
    }
    return recording;
}

/// Other tools' files know nothing of timers, cache modes or versions, so of the series that
/// differ only in those, the latest stands.
std::vector<Recording> recordings_of(Store& store, const std::string& name,
                                     std::vector<SeriesTrials>& all) {
    const std::string version = all.front().key.kernel_hash;
    std::set<std::pair<std::string, Size>> seen;
    std::erase_if(all, [&](const SeriesTrials& series) {
        return series.key.kernel_hash != version ||
               !seen.emplace(series.key.device_key, series.key.size).second;
    });
    std::vector<Recording> recordings(all.size());
    std::ranges::transform(all, recordings.begin(),
                           [&](const auto& series) { return recording_of(store, name, series); });
    return recordings;
}

std::string write(Store& store, const std::string& name, std::vector<SeriesTrials>& all,
                  ResultFormat format) {
    if (format == ResultFormat::csv) {
        return write_csv(all);
    }
    const std::vector<Recording> recordings = recordings_of(store, name, all);
    if (format == ResultFormat::wisdom) {
        return write_wisdom(recordings);
    }
    if (recordings.size() > 1) {
        std::string choices;
        for (const SeriesTrials& series : all) {
            choices += fmt::format("\n  --device {} --size {}", series.key.device_key,
                                   to_string(series.key.size));
        }
        throw InputError("this format holds one device and one size; choose among" + choices);
    }
    return format == ResultFormat::t4 ? write_t4_results(recordings[0])
                                      : write_kernel_tuner_cache(recordings[0]);
}

}  // namespace

ResultFormat parse_result_format(std::string_view name) {
    constexpr std::array<std::string_view, 4> names = {"t4", "kernel-tuner", "wisdom", "csv"};
    return parse_name<ResultFormat>("format", name, names);
}

std::string export_results(Store& store, const ResultChoice& choice, ResultFormat format) {
    const Transaction moment(store, Transaction::read);
    std::vector<SeriesTrials> all = find(store, choice, choice.imported);
    if (all.empty() && !choice.imported) {
        all = find(store, choice, true);
    }
    if (all.empty()) {
        const bool narrowed = !choice.device.empty() || !choice.size.empty();
        throw NotFound(fmt::format("\"{}\" has no {}results{}", choice.kernel,
                                   choice.imported ? "imported " : "",
                                   narrowed ? " for that device or size" : ""));
    }
    return write(store, choice.kernel, all, format);
}

}  // namespace warpfit::cli
