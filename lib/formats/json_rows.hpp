#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/results_input.hpp"
#include "protocol/core_json.hpp"

/// Reads a JSON document that is too large to hold, since most of it is rows.
namespace warpfit {

/// One step from the document's root towards a value.
struct JsonStep {
    std::string key;        ///< Empty in a list.
    std::size_t index = 0;  ///< Among its siblings.
};
using JsonPath = std::vector<JsonStep>;

struct JsonOutline {
    Json document = Json::object();  ///< Without its rows.
    /// If the text ends before the document does, the parser's complaint about that.
    std::string cut_off;
};

/// Reads `input` from its start. The values for which `is_row` holds go to `on_row` one at a time,
/// or are skipped if that is empty. Throws InputError.
JsonOutline read_json_rows(ResultsInput& input, const std::function<bool(const JsonPath&)>& is_row,
                           const std::function<void(const JsonPath&, const Json&)>& on_row);

}  // namespace warpfit
