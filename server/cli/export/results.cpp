#include "export/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "store/versions.hpp"

namespace warpfit::cli {
namespace {

bool matches(Store& store, const SeriesKey& key, const ResultChoice& choice) {
    const auto device = store.device(key.device_key);
    return (choice.device.empty() || choice.device == key.device_key ||
            (device && device->id == choice.device)) &&
           std::ranges::includes(key.size, choice.size) && key.objective == Objective::time &&
           !is_draft(key);
}

/// The imported series, or the measured ones of the chosen version.
std::vector<Series> find(Store& store, const ResultChoice& choice, bool imported) {
    std::vector<Series> all;
    const std::string chosen = find_version(store, choice.kernel, choice.version).hash;
    for (const std::string& version : imported&& choice.version.empty()
                                          ? store.kernel_versions(choice.kernel)
                                          : std::vector{chosen}) {
        std::ranges::copy_if(
            store.series_of(version), std::back_inserter(all), [&](const Series& series) {
                return (series.key.timer == Timer::imported) == imported &&
                       series.trial_count > 0 && matches(store, series.key, choice);
            });
    }
    return all;
}

/// Other tools' files know nothing of timers, cache modes or versions, so of the series that
/// differ only in those, the latest stands.
void keep_latest(std::vector<Series>& all) {
    const std::string version = all.front().key.kernel_hash;
    std::set<std::pair<std::string, Size>> seen;
    std::erase_if(all, [&](const Series& series) {
        return series.key.kernel_hash != version ||
               !seen.emplace(series.key.device_key, series.key.size).second;
    });
}

/// `spec` is the series' own, if it has one; it gives the order of axes and tunables.
Recording header_of(Store& store, const std::string& name, const SeriesKey& key, const Spec* spec) {
    const std::optional<DeviceInfo> device = store.device(key.device_key);
    Recording recording{
        .kernel = name,
        .device = (device ? device->device_class : parse_device_key(key.device_key)).model};
    if (spec != nullptr) {
        recording.tunables = spec->tunables;
        for (const std::string& axis : spec->rules.formulas().axes) {
            recording.extents.push_back(key.size.at(axis));
        }
    } else {
        for (const auto& axis : key.size) {
            recording.extents.push_back(axis.second);
        }
    }
    return recording;
}

std::vector<ExportedSeries> prepare(Store& store, const std::string& name,
                                    const std::vector<Series>& all) {
    const std::optional<Spec> current = store.kernel_version(name, store.kernel_entry(name).hash);
    const std::optional<Spec> own = store.kernel_version(name, all.front().key.kernel_hash);
    const bool is_private = (current && current->private_source) || (own && own->private_source);
    std::vector<ExportedSeries> prepared;
    for (const Series& series : all) {
        const auto trials = [&store, is_private, id = series.id](const auto& visit) {
            store.for_each_trial(id, [&](Trial& trial) {
                if (is_private && trial.status == TrialStatus::compile_failed) {
                    trial.reason.clear();  // A compiler's log quotes the source.
                }
                visit(trial);
            });
        };
        const bool has_spec = own && own->hash == series.key.kernel_hash;
        prepared.push_back({series.key,
                            header_of(store, name, series.key, has_spec ? &*own : nullptr), trials,
                            !has_spec || compares_output(*own)});
        if (has_spec) {
            prepared.back().kernel_tuner =
                kernel_tuner_names(*own, parse_device_key(series.key.device_key).backend);
        }
    }
    return prepared;
}

void write(const std::vector<ExportedSeries>& all, ResultFormat format, const TextSink& out) {
    if (!std::ranges::all_of(all, &ExportedSeries::checked)) {
        const std::string doubt = all.front().header.kernel +
                                  " compares no output, so nothing shows that a config is right";
        if (format == ResultFormat::wisdom) {
            throw InputError(doubt +
                             ", and Kernel Launcher would launch them; export another format");
        }
        fmt::print(stderr, "warpfit: {}\n", doubt);
    }
    if (format == ResultFormat::csv || format == ResultFormat::wisdom) {
        return format == ResultFormat::csv ? write_csv(all, out) : write_wisdom(all, out);
    }
    if (all.size() > 1) {
        std::string choices;
        for (const ExportedSeries& series : all) {
            choices += fmt::format("\n  --device {} --size {}", series.key.device_key,
                                   to_string(series.key.size));
        }
        throw InputError("this format holds one device and one size; choose among" + choices);
    }
    format == ResultFormat::t4 ? write_t4_results(all[0], out)
                               : write_kernel_tuner_cache(all[0], out);
}

}  // namespace

ResultFormat parse_result_format(std::string_view name) {
    constexpr std::array<std::string_view, 4> names = {"t4", "kernel-tuner", "wisdom", "csv"};
    return parse_name<ResultFormat>("format", name, names);
}

void export_results(Store& store, const ResultChoice& choice, ResultFormat format,
                    const TextSink& out) {
    std::vector<Series> all = find(store, choice, choice.imported);
    if (all.empty() && !choice.imported) {
        all = find(store, choice, true);
    }
    if (all.empty()) {
        const bool narrowed = !choice.device.empty() || !choice.size.empty();
        throw NotFound(fmt::format("\"{}\" has no {}results{}", choice.kernel,
                                   choice.imported ? "imported " : "",
                                   narrowed ? " for that device or size" : ""));
    }
    if (format != ResultFormat::csv) {
        keep_latest(all);
    }
    std::string block;
    write(prepare(store, choice.kernel, all), format, [&](std::string_view text) {
        block += text;
        if (block.size() >= 1 << 16) {
            out(std::exchange(block, ""));
        }
    });
    out(block);
}

}  // namespace warpfit::cli
