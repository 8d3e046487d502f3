#include "base/error.hpp"
#include "formats/recording_readers.hpp"

namespace warpfit::recording_readers {
namespace {

TrialStatus status_of(std::string_view error) {
    if (error == "CompilationFailedConfig") {
        return TrialStatus::compile_failed;
    }
    return error == "InvalidConfig" ? TrialStatus::unlaunchable : TrialStatus::crashed;
}

std::vector<Tunable> read_tunables(const Json& cache) {
    std::vector<Tunable> tunables;
    try {
        for (const Json& name : cache.at("tune_params_keys")) {
            Tunable& tunable = tunables.emplace_back(Tunable{.name = name.get<std::string>()});
            for (const Json& value : cache.at("tune_params").at(tunable.name)) {
                tunable.values.push_back(scalar_of(value));
            }
        }
    } catch (...) {
        rethrow_about("tune_params");
    }
    return tunables;
}

}  // namespace

Recording read_kernel_tuner_header(const Json& header) {
    Recording recording{.format = "Kernel Tuner cache",
                        .kernel = text_of(header, "kernel_name"),
                        .device = text_of(header, "device_name"),
                        .extents = extents_of(header.value("problem_size", Json())),
                        .tunables = read_tunables(header)};
    if (!header["cache"].is_object()) {
        throw InputError("cache: must be an object with a member for each config");
    }
    return recording;
}

Trial read_kernel_tuner_row(const Json& row, const std::vector<Tunable>& tunables,
                            const std::string& objective) {
    constexpr double failure_time_ms = 1e20;  // What old versions write for a failure.
    Trial trial;
    for (const Tunable& tunable : tunables) {
        trial.config[tunable.name] = scalar_of(row.at(tunable.name));
    }
    if (row.contains("compile_time")) {
        trial.compile_ms = number_in(row["compile_time"]).value_or(0);
    }
    // A failure's name stands where a number would.
    for (const std::string& member : {std::string("__error__"), std::string("time"), objective}) {
        if (const std::string error = text_of(row, member); !error.empty() && !number_in(error)) {
            trial.status = status_of(error);
            trial.reason = error;
            return trial;
        }
    }
    const Json& time = row.at("time");
    const std::optional<double> time_ms = number_in(time);
    if (!time_ms && !time.is_null()) {
        throw InputError("time: must be a number, or the name of a failure");
    }
    if (!time_ms || *time_ms >= failure_time_ms) {
        trial.status = TrialStatus::crashed;
        trial.reason = "no time was recorded";
    } else {
        trial.timing = timing_of(*time_ms * 1000, samples_of(row.value("times", Json())), 1000);
    }
    return trial;
}

}  // namespace warpfit::recording_readers
