#include "web/page.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace warpfit::web {
namespace {

#include "bundle.inc"

constexpr bool included = sizeof(script) > 1;
constexpr std::string_view left_out =
    "this warpfit was built without its web app; install Node.js and npm, and build it again";

/// Only the bundled script and style may run, and no text can be turned into markup.
std::string policy(std::string_view connect) {
    return fmt::format(
        "default-src 'none'; script-src '{}'; style-src '{}'; img-src data:; connect-src {}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        script_hash, style_hash, connect);
}

std::string page(std::string_view head, std::string_view data) {
    return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">{}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>warpfit</title>
<link rel="icon" href="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='%230b6bcb'%3E%3Cpath d='M1 1h6v6H1zM1 9h6v6H1zM9 9h6v6H9z'/%3E%3C/svg%3E">
<style>{}</style>
</head>
<body>
<noscript>This page needs JavaScript. `warpfit report NAME` prints a report without it.</noscript>
{}<script>{}</script>
</body>
</html>
)",
                       head, style, data, script);
}

}  // namespace

std::string app_page() {
    return included ? page("", "")
                    : fmt::format("<!doctype html><title>warpfit</title><p>{}</p>\n", left_out);
}

std::string app_policy() {
    return (included ? policy("'self'") : "default-src 'none'") + "; frame-ancestors 'none'";
}

std::string report_page(std::string_view reports_json) {
    if (!included) {
        throw Failure(std::string(left_out));
    }
    // In JSON, `<` stands only inside strings. Escaped, it can neither end the element nor start
    // a comment.
    std::string data = R"(<script type="application/json" id="reports">)";
    for (const char byte : reports_json) {
        if (byte == '<') {
            data += "\\u003c";
        } else {
            data += byte;
        }
    }
    data += "</script>\n";
    return page(fmt::format("\n<meta http-equiv=\"Content-Security-Policy\" content=\"{}\">",
                            policy("'none'")),
                data);
}

}  // namespace warpfit::web
