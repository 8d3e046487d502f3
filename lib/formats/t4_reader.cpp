#include <fmt/format.h>

#include <map>
#include <numeric>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/recording_readers.hpp"

namespace warpfit::recording_readers {
namespace {

std::optional<double> microseconds_in(std::string_view unit) {
    // Kernel Tuner spells milliseconds with one l.
    static const std::map<std::string, double> units = {
        {"seconds", 1e6},    {"s", 1e6}, {"milliseconds", 1e3}, {"miliseconds", 1e3}, {"ms", 1e3},
        {"microseconds", 1}, {"us", 1},  {"nanoseconds", 1e-3}, {"ns", 1e-3}};
    const auto found = units.find(lower_case(trim(unit)));
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

double known_unit(std::string_view unit) {
    if (const auto microseconds = microseconds_in(unit)) {
        return *microseconds;
    }
    throw InputError(
        fmt::format("unknown unit of time \"{}\"; use seconds, milliseconds, "
                    "microseconds or nanoseconds",
                    unit));
}

TrialStatus status_of(const std::string& invalidity) {
    static const std::map<std::string, TrialStatus> statuses = {
        {"correct", TrialStatus::ok},
        {"compile", TrialStatus::compile_failed},
        {"constraints", TrialStatus::unlaunchable},
        {"correctness", TrialStatus::wrong_output},
        {"runtime", TrialStatus::crashed},
        {"timeout", TrialStatus::timed_out}};
    const auto found = statuses.find(lower_case(invalidity));
    if (found == statuses.end()) {
        throw InputError(fmt::format("unknown invalidity \"{}\"", invalidity));
    }
    return found->second;
}

/// The measurement named `time`, or else an objective that is in a unit of time.
const Json* time_measurement(const Json& result) {
    const Json* chosen = nullptr;
    if (!result.contains("measurements")) {
        return chosen;
    }
    const Json objectives = result.value("objectives", Json::array());
    for (const Json& measurement : result["measurements"]) {
        const std::string name = text_of(measurement, "name");
        const bool is_objective =
            std::find(objectives.begin(), objectives.end(), Json(name)) != objectives.end();
        if (name == "time" ||
            (chosen == nullptr && is_objective && microseconds_in(text_of(measurement, "unit")))) {
            chosen = &measurement;
        }
    }
    return chosen;
}

}  // namespace

Trial read_t4_result(const Json& result, double file_unit_us) {
    Trial trial;
    if (!result.at("configuration").is_object()) {
        throw InputError("configuration: must be an object");
    }
    for (const auto& [name, value] : result["configuration"].items()) {
        trial.config[name] = scalar_of(value);
    }
    const std::string invalidity = result.at("invalidity");
    const Json* measurement = time_measurement(result);
    const std::optional<double> measured =
        measurement != nullptr ? number_in(measurement->value("value", Json())) : std::nullopt;
    const std::string error =
        measurement != nullptr && !measured ? text_of(*measurement, "value") : "";
    trial.status = status_of(invalidity);
    if (!trial.timed() || !error.empty()) {
        trial.status = trial.timed() ? TrialStatus::crashed : trial.status;
        trial.reason = error.empty() ? "invalidity: " + invalidity : error;
        return trial;
    }
    const std::string unit = measurement != nullptr ? text_of(*measurement, "unit") : "";
    const double unit_us = unit.empty() ? file_unit_us : known_unit(unit);
    const std::vector<double> runs =
        samples_of(result.value("/times/runtimes"_json_pointer, Json()));
    if (!measured && runs.empty()) {
        throw InputError("it is \"correct\", but has neither a measured time nor runtimes");
    }
    const double time =
        measured ? *measured : std::accumulate(runs.begin(), runs.end(), 0.0) / runs.size();
    trial.timing = timing_of(time * unit_us, runs, unit_us);
    return trial;
}

Recording read_t4_header(const Json& header) {
    const Json metadata = header.value("metadata", Json::object());
    Recording recording{.format = "T4",
                        .kernel = text_of(metadata, "kernel_name"),
                        .device = text_of(metadata, "device_name")};
    if (metadata.contains("problem_size")) {
        recording.extents = extents_of(metadata["problem_size"]);
    }
    return recording;
}

double t4_unit_us(const Json& header) {
    const std::string unit = text_of(header.value("metadata", Json::object()), "timeunit");
    return known_unit(unit.empty() ? "ms" : unit);
}

}  // namespace warpfit::recording_readers
