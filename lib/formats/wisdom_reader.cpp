#include <fmt/format.h>

#include <map>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/recording_readers.hpp"

namespace warpfit::recording_readers {
namespace {

/// The next line that is neither blank nor a comment; empty at the end of the text.
std::string next_line(std::istream& text, std::size_t& number) {
    for (std::string raw; std::getline(text, raw);) {
        ++number;
        if (const auto line = trim(without_bom(raw)); !line.empty() && !line.starts_with('#')) {
            return std::string(line);
        }
    }
    return {};
}

Recording read_wisdom_header(const Json& header) {
    Recording recording{.format = "Kernel Launcher wisdom", .kernel = text_of(header, "key")};
    for (const Json& name : header.at("tunable_parameters")) {
        recording.tunables.push_back({.name = name.get<std::string>()});
    }
    return recording;
}

Trial read_record(const Json& record, const std::vector<Tunable>& tunables) {
    const Json& values = record.at("config");
    if (!values.is_array() || values.size() != tunables.size()) {
        throw InputError(fmt::format("config: must list {} values, one for each tunable parameter",
                                     tunables.size()));
    }
    Trial trial;
    for (std::size_t at = 0; at < tunables.size(); ++at) {
        trial.config[tunables[at].name] = scalar_of(values[at]);
    }
    const std::optional<double> time_ms = number_in(record.at("time"));
    if (!time_ms) {
        throw InputError("time: must be a number");
    }
    trial.timing = timing_of(*time_ms * 1000, {}, 1000);
    return trial;
}

}  // namespace

bool is_wisdom(ResultsInput& input) {
    std::string start(1 << 20, '\0');  // Other formats may be one very long line.
    start.resize(input.sgetn(start.data(), std::ssize(start)));
    std::istringstream text(start);
    std::size_t number = 0;
    return next_line(text, number).find("\"tunable_parameters\"") != std::string::npos;
}

std::vector<Recording> read_wisdom(ResultsInput& input, const TrialSink& sink) {
    input.rewind();
    std::istream text(&input);
    text.exceptions(std::ios::badbit);  // Passes on what the input throws.
    std::size_t number = 0;
    std::optional<Recording> header;
    std::vector<Recording> recordings;
    std::map<std::pair<std::string, std::vector<std::int64_t>>, std::size_t> places;
    for (auto line = next_line(text, number); !line.empty(); line = next_line(text, number)) {
        input.end_row();
        const std::string place = fmt::format("line {}", number);
        const Json record = parse_json(line, place);
        try {
            if (!header) {
                header = read_wisdom_header(record);
                continue;
            }
            header->device = text_of(record.value("environment", Json::object()), "device_name");
            header->extents = extents_of(record.at("problem_size"));
            const auto [known, fresh] =
                places.emplace(std::pair(header->device, header->extents), recordings.size());
            if (fresh) {
                recordings.push_back(*header);
            }
            sink(known->second, recordings[known->second], read_record(record, header->tunables));
        } catch (...) {
            rethrow_about(place);
        }
    }
    if (recordings.empty()) {
        throw InputError("the wisdom file has a header but no results");
    }
    return recordings;
}

}  // namespace warpfit::recording_readers
