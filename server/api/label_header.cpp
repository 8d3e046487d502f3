#include "api/label_header.hpp"

#include "protocol/core_json.hpp"
#include "protocol/field.hpp"

namespace warpfit {

std::string label_header(const Label& label) {
    // Servers and proxies may decode a `%`, and need not pass anything but ASCII.
    std::string header;
    for (const char letter : Json(label).dump(-1, ' ', true, Json::error_handler_t::replace)) {
        header += letter == '%' ? "\\u0025" : std::string(1, letter);
    }
    return header;
}

Label read_label_header(const std::string& header) {
    if (header.empty()) {
        return {};
    }
    try {
        const Field fields = Field::parse_request(header);
        fields.allow_only({"user", "host", "commit", "note"});
        const auto text = [&](const char* name) { return fields.string_at(name).value_or(""); };
        Label label{text("user"), text("host"), text("commit"), text("note")};
        check_label(label);
        return label;
    } catch (const InputError& error) {
        throw InputError(std::string("Warpfit-Label: ") + error.what());
    }
}

}  // namespace warpfit
