#include <fmt/format.h>

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/recording_readers.hpp"

namespace warpfit::recording_readers {
namespace {

/// Takes the next line that is neither blank nor a comment off the text; empty at its end.
std::string_view next_line(std::string_view& text, std::size_t& number) {
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
        const std::string_view line = trim(without_bom(text.substr(0, end)));
        text.remove_prefix(end);
        ++number;
        if (!line.empty() && !line.starts_with('#')) {
            return line;
        }
    }
    return {};
}

Recording read_header(const Json& header) {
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
    trial.timing = timing_of(record.at("time").get<double>() * 1000, 1);
    return trial;
}

}  // namespace

bool is_wisdom(std::string_view text) {
    std::size_t number = 0;
    return next_line(text, number).find("\"tunable_parameters\"") != std::string_view::npos;
}

std::vector<Recording> read_wisdom(std::string_view text) {
    std::size_t number = 0;
    std::optional<Recording> header;
    std::vector<Recording> recordings;
    std::map<std::pair<std::string, std::vector<std::int64_t>>, std::size_t> places;
    for (auto line = next_line(text, number); !line.empty(); line = next_line(text, number)) {
        const std::string place = fmt::format("line {}", number);
        const Json record = parse_json(line, place);
        try {
            if (!header) {
                header = read_header(record);
                continue;
            }
            header->device = text_of(record.value("environment", Json::object()), "device_name");
            header->extents = extents_of(record.at("problem_size"));
            const auto [known, fresh] =
                places.emplace(std::pair(header->device, header->extents), recordings.size());
            if (fresh) {
                recordings.push_back(*header);
            }
            recordings[known->second].trials.push_back(read_record(record, header->tunables));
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
