#include "http/routes/labels.hpp"

#include <spdlog/spdlog.h>

#include "api/label_header.hpp"
#include "base/text.hpp"

namespace warpfit::http {

Label label_of(const Request& request) {
    return read_label_header(request.header("warpfit-label"));
}

void log_change(const std::string& what, const Label& label) {
    spdlog::info("{}{}{}", printable(what), label == Label{} ? "" : ", for ", to_string(label));
}

}  // namespace warpfit::http
