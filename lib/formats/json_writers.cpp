#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/writers.hpp"
#include "protocol/core_json.hpp"

namespace warpfit {
namespace {

double milliseconds(const Trial& trial) { return trial.timing.time_us / 1000; }

std::vector<std::string> names_of(const Recording& recording) {
    std::vector<std::string> names(recording.tunables.size());
    std::ranges::transform(recording.tunables, names.begin(), &Tunable::name);
    return names;
}

std::vector<Scalar> values_of(const Trial& trial, const Recording& recording) {
    std::vector<Scalar> values(recording.tunables.size());
    std::ranges::transform(recording.tunables, values.begin(),
                           [&](const Tunable& tunable) { return trial.config.at(tunable.name); });
    return values;
}

Recording with_tried_values(const ExportedSeries& series) {
    Recording recording = series.header;
    add_tried_values(recording.tunables, series.trials);
    return recording;
}

std::string_view t4_invalidity(TrialStatus status) {
    switch (status) {
        case TrialStatus::compile_failed:
            return "compile";
        case TrialStatus::unlaunchable:
            return "constraints";
        case TrialStatus::wrong_output:
            return "correctness";
        case TrialStatus::crashed:
            return "runtime";
        case TrialStatus::timed_out:
            return "timeout";
        default:
            return "correct";
    }
}

Json t4_result(const Trial& trial, bool checked) {
    Json result = {{"configuration", trial.config},
                   {"times", {{"compilation_time", trial.compile_ms}}},
                   {"invalidity", t4_invalidity(trial.status)},
                   {"correctness", trial.timed() && checked ? 1 : 0},
                   {"objectives", Json::array({"time"})},
                   {"measurements", Json::array()}};
    if (trial.timed()) {
        result["measurements"].push_back(
            {{"name", "time"}, {"value", milliseconds(trial)}, {"unit", "ms"}});
    }
    return result;
}

Json kernel_tuner_value(const KernelTunerNames& names, const std::string& name,
                        const Scalar& value) {
    const auto* number = std::get_if<std::int64_t>(&value);
    const bool is_boolean =
        names.booleans.contains(name) && number != nullptr && (*number == 0 || *number == 1);
    return is_boolean ? Json(*number == 1) : Json(value);
}

/// As Python's str() writes it.
std::string python_text(const Json& value) {
    if (value.is_boolean()) {
        return value.get<bool>() ? "True" : "False";
    }
    return value.is_string() ? value.get<std::string>() : dump_json(value);
}

Json kernel_tuner_row(const Trial& trial, const KernelTunerNames& names) {
    Json row;
    for (const auto& [name, value] : trial.config) {
        row[name] = kernel_tuner_value(names, name, value);
    }
    // Kernel Tuner adds these up when it replays a cache.
    for (const char* cost :
         {"verification_time", "benchmark_time", "strategy_time", "framework_time"}) {
        row[cost] = 0;
    }
    row["compile_time"] = trial.compile_ms;
    if (trial.timed()) {
        row["time"] = milliseconds(trial);
        row["times"] = Json::array({milliseconds(trial)});
    } else if (trial.status == TrialStatus::compile_failed) {
        row["time"] = "CompilationFailedConfig";
    } else {
        row["time"] =
            trial.status == TrialStatus::unlaunchable ? "InvalidConfig" : "RuntimeFailedConfig";
    }
    return row;
}

}  // namespace

void write_t4_results(const ExportedSeries& series, const TextSink& out) {
    const Json metadata = {{"timeunit", "milliseconds"},
                           {"kernel_name", series.header.kernel},
                           {"device_name", series.header.device},
                           {"problem_size", series.header.extents}};
    out(fmt::format(R"({{"schema_version": "1.0.0", "metadata": {}, "results": [)",
                    dump_json(metadata)));
    const char* separator = "\n";
    series.trials([&](const Trial& trial) {
        out(std::exchange(separator, ",\n") + dump_json(t4_result(trial, series.checked)));
    });
    out("\n]}\n");
}

void write_kernel_tuner_cache(const ExportedSeries& series, const TextSink& out) {
    const Recording recording = with_tried_values(series);
    const KernelTunerNames& names = series.kernel_tuner;
    const std::vector<std::string> order = names.order.empty() ? names_of(recording) : names.order;
    Json header = {{"device_name", recording.device},
                   {"kernel_name", names.entry.empty() ? recording.kernel : names.entry},
                   {"objective", "time"},
                   {"tune_params_keys", order},
                   {"tune_params", Json::object()}};
    if (!recording.extents.empty()) {
        header["problem_size"] = recording.extents;
    }
    for (const Tunable& tunable : recording.tunables) {
        for (const Scalar& value : tunable.values) {
            header["tune_params"][tunable.name].push_back(
                kernel_tuner_value(names, tunable.name, value));
        }
    }
    // Kernel Tuner appends to a cache by cutting off its last two braces, so the rows come last.
    std::string text = dump_json(header);
    text.pop_back();
    out(text + ",\n\"cache\": {");
    const char* separator = "\n";
    series.trials([&](const Trial& trial) {
        const Json row = kernel_tuner_row(trial, names);
        std::vector<std::string> key(order.size());
        std::ranges::transform(order, key.begin(),
                               [&](const std::string& name) { return python_text(row.at(name)); });
        out(std::exchange(separator, ",\n") + dump_json(fmt::to_string(fmt::join(key, ","))) +
            ": " + dump_json(row));
    });
    out("}\n}\n");
}

void write_wisdom(const std::vector<ExportedSeries>& all, const TextSink& out) {
    const Recording first = with_tried_values(all.front());
    out(dump_json({{"version", "1.0"},
                   {"objective", "time"},
                   {"key", first.kernel},
                   {"tunable_parameters", names_of(first)}}));
    for (const ExportedSeries& series : all) {
        series.trials([&](const Trial& trial) {
            if (trial.status == TrialStatus::ok && trial.awkward != AwkwardCheck::failed) {
                out('\n' + dump_json({{"config", values_of(trial, first)},
                                      {"problem_size", series.header.extents},
                                      {"time", milliseconds(trial)},
                                      {"environment", {{"device_name", series.header.device}}}}));
            }
        });
    }
    out("\n");
}

}  // namespace warpfit
