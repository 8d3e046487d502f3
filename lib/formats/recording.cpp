#include "formats/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/error.hpp"
#include "formats/json_rows.hpp"
#include "formats/recording_readers.hpp"

namespace warpfit {
namespace {

using namespace recording_readers;

bool is_cache_row(const JsonPath& path) { return path.size() == 2 && path[0].key == "cache"; }

bool is_result(const JsonPath& path) { return path.size() == 2 && path[0].key == "results"; }

bool is_sweep_trial(const JsonPath& path) {
    return path.size() == 4 && path[0].key == "results" && path[2].key == "trials";
}

/// The document without its rows. They need a pass of their own, since what says how to read them
/// may follow them. The first of `results` is kept: with `trials`, it is a sweep's and not T4's.
JsonOutline read_header(ResultsInput& input) {
    bool is_sweep = false;
    const auto is_row = [&](const JsonPath& path) {
        is_sweep =
            is_sweep || (path.size() == 3 && path[0].key == "results" && path[2].key == "trials");
        return is_cache_row(path) || is_sweep_trial(path) ||
               (is_result(path) && path[1].index > 0 && !is_sweep);
    };
    return read_json_rows(input, is_row, {});
}

/// Calls `read`, and puts what `place` returns before any complaint from it.
template <class Place, class Read>
auto read_at(Place place, Read read) {
    try {
        return read();
    } catch (...) {
        rethrow_about(place());
    }
}

std::vector<Recording> stream_cache(ResultsInput& input, const JsonOutline& header,
                                    const TrialSink& sink) {
    Recording recording = read_kernel_tuner_header(header.document);
    recording.interrupted = !header.cut_off.empty();
    const std::string objective = text_of(header.document, "objective");
    read_json_rows(input, is_cache_row, [&](const JsonPath& path, const Json& row) {
        sink(0, recording,
             read_at([&] { return fmt::format("cache[\"{}\"]", path[1].key); },
                     [&] { return read_kernel_tuner_row(row, recording.tunables, objective); }));
    });
    return {recording};
}

std::vector<Recording> stream_t4(ResultsInput& input, const Json& header, const TrialSink& sink) {
    const Recording recording = read_t4_header(header);
    const double unit_us = t4_unit_us(header);
    read_json_rows(input, is_result, [&](const JsonPath& path, const Json& result) {
        sink(0, recording,
             read_at([&] { return fmt::format("results[{}]", path[1].index); },
                     [&] { return read_t4_result(result, unit_us); }));
    });
    return {recording};
}

std::vector<Recording> stream_sweep(ResultsInput& input, const Json& sweep, const TrialSink& sink) {
    std::vector<Recording> recordings;
    const Json device = sweep.value("device", Json::object());
    for (const Json& result : sweep.at("results")) {
        try {
            if (!result.at("trials").is_array()) {
                throw InputError("trials: must be a list");
            }
            recordings.push_back({.format = "warpfit",
                                  .kernel = text_of(sweep, "kernel"),
                                  .device = text_of(device, "name"),
                                  .device_key = text_of(device, "key"),
                                  .size = result.value("size", Size())});
        } catch (...) {
            rethrow_about(fmt::format("results[{}]", recordings.size()));
        }
    }
    read_json_rows(input, is_sweep_trial, [&](const JsonPath& path, const Json& trial) {
        const std::size_t number = path[1].index;
        if (number >= recordings.size()) {
            throw InputError("\"results\" is given twice");
        }
        sink(number, recordings[number],
             read_at([&] { return fmt::format("results[{}]", number); },
                     [&] { return trial.get<Trial>(); }));
    });
    return recordings;
}

std::vector<Recording> stream_unchecked(ResultsInput& input, const TrialSink& sink) {
    if (is_wisdom(input)) {
        return read_wisdom(input, sink);
    }
    const JsonOutline header = read_header(input);
    const Json& document = header.document;
    // Kernel Tuner appends rows as it goes, and closes the last two braces only when it ends.
    if (!header.cut_off.empty() &&
        !(document.contains("cache") && document.contains("tune_params_keys"))) {
        throw InputError(header.cut_off);
    }
    if (document.contains("cache")) {
        return stream_cache(input, header, sink);
    }
    if (!document.contains("results") || !document["results"].is_array()) {
        throw InputError(
            "not a Kernel Tuner cache, T4 results or the output of `warpfit tune "
            "--json`: it has neither a \"cache\" nor a list of \"results\"");
    }
    const bool is_sweep = !document["results"].empty() && document["results"][0].contains("trials");
    return is_sweep ? stream_sweep(input, document, sink) : stream_t4(input, document, sink);
}

void check_trial(const Trial& trial, const Config& first) {
    const auto name = [](const auto& entry) -> const std::string& { return entry.first; };
    if (!std::ranges::equal(trial.config, first, {}, name, name)) {
        throw InputError(fmt::format("the config {} has other parameters than the first, {}",
                                     to_string(trial.config), to_string(first)));
    }
    if (trial.timed() && !(trial.timing.time_us >= 0 && std::isfinite(trial.timing.time_us))) {
        throw InputError(fmt::format("the config {} has an impossible time, {} us",
                                     to_string(trial.config), trial.timing.time_us));
    }
}

/// `source` is what makes a ResultsInput.
template <class... Source>
std::vector<Recording> stream_checked(std::string_view origin, const TrialSink& sink,
                                      const Source&... source) {
    try {
        ResultsInput input(source...);
        std::map<std::size_t, Config> firsts;
        return stream_unchecked(input, [&](std::size_t number, const Recording& of, Trial trial) {
            check_trial(trial, firsts.try_emplace(number, trial.config).first->second);
            sink(number, of, std::move(trial));
        });
    } catch (...) {
        rethrow_about(origin);
    }
}

template <class... Source>
std::vector<Recording> read_whole(std::string_view origin, const Source&... source) {
    std::map<std::size_t, std::vector<Trial>> trials;
    const auto keep = [&](std::size_t number, const Recording& /*recording*/, Trial trial) {
        trials[number].push_back(std::move(trial));
    };
    std::vector<Recording> recordings = stream_checked(origin, keep, source...);
    for (auto& [number, kept] : trials) {
        Recording& recording = recordings.at(number);
        recording.trials = std::move(kept);
        add_tried_values(recording.tunables, [&](const auto& visit) {
            std::ranges::for_each(recording.trials, visit);
        });
    }
    return recordings;
}

}  // namespace

void add_tried_values(std::vector<Tunable>& tunables, const TrialSource& trials) {
    std::map<std::string, std::set<Scalar>> tried;
    trials([&](const Trial& trial) {
        for (const auto& [name, value] : trial.config) {
            tried[name].insert(value);
        }
    });
    for (auto& [name, unlisted] : tried) {
        const auto known = std::ranges::find(tunables, name, &Tunable::name);
        Tunable& tunable = known != tunables.end() ? *known : tunables.emplace_back(Tunable{name});
        for (const Scalar& listed : tunable.values) {
            unlisted.erase(listed);
        }
        tunable.values.insert(tunable.values.end(), unlisted.begin(), unlisted.end());
    }
}

std::vector<Recording> stream_recordings(const std::filesystem::path& path, const TrialSink& sink,
                                         std::uint64_t max_bytes) {
    return stream_checked(path.string(), sink, path, max_bytes);
}

std::vector<Recording> read_recordings(const std::filesystem::path& path, std::uint64_t max_bytes) {
    return read_whole(path.string(), path, max_bytes);
}

std::vector<Recording> parse_recordings(std::string_view text, std::string_view origin) {
    return read_whole(origin, text);
}

}  // namespace warpfit
