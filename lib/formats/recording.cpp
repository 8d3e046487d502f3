#include "formats/recording.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <memory>
#include <set>

#include "base/error.hpp"
#include "formats/recording_readers.hpp"

namespace warpfit {
namespace recording_readers {

Scalar scalar_of(const Json& value) {
    return value.is_structured() || value.is_null() ? Scalar(dump_json(value))
                                                    : value.get<Scalar>();
}

std::vector<std::int64_t> extents_of(const Json& problem_size) {
    std::vector<std::int64_t> extents;
    for (const Json& given : problem_size) {  // A number iterates as a list of itself.
        const Json extent =
            given.is_string() ? Json::parse(given.get<std::string>(), nullptr, false) : given;
        if (!extent.is_number() || extent < 1 || extent > 0x1p62) {
            return {};
        }
        extents.push_back(extent.get<std::int64_t>());
    }
    return extents;
}

std::string text_of(const Json& object, const std::string& member) {
    const auto found = object.find(member);
    return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

Timing timing_of(double time_us, std::size_t samples) {
    return {time_us, time_us, time_us, static_cast<int>(std::max<std::size_t>(samples, 1))};
}

void rethrow_about(std::string_view field) {
    try {
        throw;
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", field, error.what()));
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw InputError(fmt::format("{}: {}", field, message.substr(message.find(']') + 2, 300)));
    }
}

}  // namespace recording_readers

namespace {

using namespace recording_readers;

std::vector<Recording> read_sweep_result(const Json& sweep) {
    std::vector<Recording> recordings;
    const Json device = sweep.value("device", Json::object());
    for (const Json& result : sweep.at("results")) {
        try {
            recordings.push_back({.format = "warpfit",
                                  .kernel = text_of(sweep, "kernel"),
                                  .device = text_of(device, "name"),
                                  .device_key = text_of(device, "key"),
                                  .size = result.value("size", Size()),
                                  .trials = result.at("trials").get<std::vector<Trial>>()});
        } catch (...) {
            rethrow_about(fmt::format("results[{}]", recordings.size()));
        }
    }
    return recordings;
}

std::vector<Recording> read_document(const Json& document) {
    std::vector<Recording> recordings;
    if (document.contains("cache")) {
        recordings.push_back(read_kernel_tuner_cache(document));
    } else if (!document.contains("results") || !document["results"].is_array()) {
        throw InputError(
            "not a Kernel Tuner cache, T4 results or the output of `warpfit tune "
            "--json`: it has neither a \"cache\" nor a list of \"results\"");
    } else if (!document["results"].empty() && document["results"][0].contains("trials")) {
        recordings = read_sweep_result(document);
    } else {
        recordings.push_back(read_t4_results(document));
    }
    return recordings;
}

void check_trials(const Recording& recording) {
    for (const Trial& trial : recording.trials) {
        const bool whole = trial.config.size() == recording.tunables.size() &&
                           std::ranges::all_of(recording.tunables, [&](const Tunable& tunable) {
                               return trial.config.contains(tunable.name);
                           });
        if (!whole) {
            throw InputError(fmt::format("the config {} has other parameters than the first, {}",
                                         to_string(trial.config),
                                         to_string(recording.trials.front().config)));
        }
        if (trial.timed() && !(trial.timing.time_us >= 0 && std::isfinite(trial.timing.time_us))) {
            throw InputError(fmt::format("the config {} has an impossible time, {} us",
                                         to_string(trial.config), trial.timing.time_us));
        }
    }
}

/// Makes the trials' values candidates, after any that the file lists.
void complete_tunables(Recording& recording) {
    if (recording.tunables.empty() && !recording.trials.empty()) {
        for (const auto& entry : recording.trials.front().config) {
            recording.tunables.push_back({.name = entry.first});
        }
    }
    check_trials(recording);
    add_tried_values(recording.tunables, recording.trials);
}

}  // namespace

void add_tried_values(std::vector<Tunable>& tunables, const std::vector<Trial>& trials) {
    for (Tunable& tunable : tunables) {
        std::set<Scalar> unlisted;
        for (const Trial& trial : trials) {
            unlisted.insert(trial.config.at(tunable.name));
        }
        for (const Scalar& listed : tunable.values) {
            unlisted.erase(listed);
        }
        tunable.values.insert(tunable.values.end(), unlisted.begin(), unlisted.end());
    }
}

std::string read_unpacked(const std::filesystem::path& path, std::uint64_t max_bytes) {
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
    if (!file) {
        throw InputError(fmt::format("{}: cannot read: {}", path.string(), std::strerror(errno)));
    }
    std::string bytes;
    char block[1 << 16];
    // Stops at the first short read, since one more would clear the error of a truncated stream.
    for (int got = sizeof block; got == sizeof block;) {
        got = std::max(0, gzread(file.get(), block, sizeof block));
        if (bytes.size() + got > max_bytes) {
            throw InputError(
                fmt::format("{}: unpacked, the file is larger than the limit of {} MiB",
                            path.string(), max_bytes >> 20));
        }
        bytes.append(block, got);
    }
    int code = Z_OK;
    const char* message = gzerror(file.get(), &code);  // It starts with the path.
    if (code != Z_OK) {
        throw InputError(message + std::string(code == Z_ERRNO ? "" : " (damaged gzip data)"));
    }
    return bytes;
}

std::vector<Recording> parse_recordings(std::string_view text, std::string_view origin) {
    if (is_wisdom(text)) {
        try {
            std::vector<Recording> recordings = read_wisdom(text);
            std::ranges::for_each(recordings, complete_tunables);
            return recordings;
        } catch (...) {
            rethrow_about(origin);
        }
    }
    MendedCache mended;
    if (text.find("\"tune_params_keys\"") != std::string_view::npos) {
        mended = mend_kernel_tuner_cache(text);
        text = mended.text;
    }
    const Json document = parse_json(text, origin);
    try {
        std::vector<Recording> recordings = read_document(document);
        for (Recording& recording : recordings) {
            recording.interrupted = mended.interrupted;
            complete_tunables(recording);
        }
        return recordings;
    } catch (...) {
        rethrow_about(origin);
    }
}

std::vector<Recording> read_recordings(const std::filesystem::path& path) {
    return parse_recordings(read_unpacked(path), path.string());
}

}  // namespace warpfit
