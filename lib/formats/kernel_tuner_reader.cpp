#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "formats/recording_readers.hpp"

namespace warpfit::recording_readers {
namespace {

/// Where the string that starts at `quote` ends; past the text if it never does.
std::size_t end_of_string(std::string_view text, std::size_t quote) {
    std::size_t at = quote + 1;
    while (at < text.size() && text[at] != '"') {
        at += text[at] == '\\' ? 2 : 1;
    }
    return at + 1;
}

/// The length of the word for a non-finite number that `text` starts with, or 0.
std::size_t non_finite_length(std::string_view text) {
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (text.front() == word.front() && text.starts_with(word)) {
            return word.size();
        }
    }
    return 0;
}

TrialStatus status_of(std::string_view error) {
    if (error == "CompilationFailedConfig") {
        return TrialStatus::compile_failed;
    }
    return error == "InvalidConfig" ? TrialStatus::unlaunchable : TrialStatus::crashed;
}

Trial read_row(const Json& row, const std::vector<Tunable>& tunables,
               const std::string& objective) {
    constexpr double failure_time_ms = 1e20;  // What old versions write for a failure.
    Trial trial;
    for (const Tunable& tunable : tunables) {
        trial.config[tunable.name] = scalar_of(row.at(tunable.name));
    }
    if (row.contains("compile_time") && row["compile_time"].is_number()) {
        trial.compile_ms = row["compile_time"];
    }
    for (const std::string& member : {std::string("__error__"), std::string("time"), objective}) {
        if (trial.reason = text_of(row, member); !trial.reason.empty()) {
            trial.status = status_of(trial.reason);
            return trial;
        }
    }
    const Json& time_ms = row.at("time");
    if (time_ms.is_null() || time_ms.get<double>() >= failure_time_ms) {
        trial.status = TrialStatus::crashed;
        trial.reason = "no time was recorded";
    } else {
        trial.timing = timing_of(time_ms.get<double>() * 1000,
                                 row.contains("times") ? row["times"].size() : 1);
    }
    return trial;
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

// Kernel Tuner appends rows as it goes, and closes the last two braces only when it ends. Python
// also writes NaN and Infinity, which JSON lacks.
MendedCache mend_kernel_tuner_cache(std::string_view text) {
    MendedCache mended;
    mended.text.reserve(text.size());
    int depth = 0;
    bool in_cache = false;
    std::size_t end_of_rows = 0;
    for (std::size_t at = 0; at < text.size();) {
        if (text[at] == '"') {
            const std::string_view string = text.substr(at, end_of_string(text, at) - at);
            in_cache = depth == 1 ? string == "\"cache\"" : in_cache;
            mended.text += string;
            at += string.size();
        } else if (const std::size_t length = non_finite_length(text.substr(at))) {
            mended.text += "null";
            at += length;
        } else {
            const char letter = text[at++];
            mended.text += letter;
            depth += (letter == '{') - (letter == '}');
            if (in_cache && depth == 2 && (letter == '{' || letter == '}')) {
                end_of_rows = mended.text.size();
            }
        }
    }
    if (depth > 0 && end_of_rows > 0) {
        mended.text.resize(end_of_rows);
        mended.text += "}}";
        mended.interrupted = true;
    }
    return mended;
}

Recording read_kernel_tuner_cache(const Json& cache) {
    Recording recording{.format = "Kernel Tuner cache",
                        .kernel = text_of(cache, "kernel_name"),
                        .device = text_of(cache, "device_name"),
                        .extents = extents_of(cache.value("problem_size", Json())),
                        .tunables = read_tunables(cache)};
    if (!cache["cache"].is_object()) {
        throw InputError("cache: must be an object with a member for each config");
    }
    // Parsing sorted the rows by key; their timestamps bring back the order in which they ran.
    std::vector<std::pair<std::string, Json::const_iterator>> rows;
    for (auto row = cache["cache"].begin(); row != cache["cache"].end(); ++row) {
        rows.emplace_back(text_of(*row, "timestamp"), row);
    }
    std::ranges::stable_sort(rows, {}, [](const auto& row) { return std::string_view(row.first); });
    const std::string objective = text_of(cache, "objective");
    for (const auto& [timestamp, row] : rows) {
        try {
            recording.trials.push_back(read_row(*row, recording.tunables, objective));
        } catch (...) {
            rethrow_about(fmt::format("cache[\"{}\"]", row.key()));
        }
    }
    return recording;
}

}  // namespace warpfit::recording_readers
