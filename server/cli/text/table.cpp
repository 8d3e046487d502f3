#include "text/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "base/text.hpp"

namespace warpfit::cli {

std::string format_table(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size());
        }
    }
    std::string text;
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            line += fmt::format("{:<{}}", printable(row[column]), widths[column] + 2);
        }
        line.erase(line.find_last_not_of(' ') + 1);
        text += line + '\n';
    }
    return text;
}

std::string format_time(double microseconds) {
    double value = microseconds * 1000;
    const char* unit = "ns";
    for (const char* larger : {"us", "ms", "s"}) {
        if (value >= 999.5) {
            value /= 1000;
            unit = larger;
        }
    }
    return fmt::format("{:.{}f} {}", value, value < 10 ? 2 : value < 100 ? 1 : 0, unit);
}

std::string short_name(std::string name) {
    constexpr std::size_t width = 44;
    static const std::regex qualifier(R"(^void |\(anonymous namespace\)::|\b\w+::)");
    name = std::regex_replace(name.substr(0, 20 * width), qualifier, "");
    name = name.substr(0, name.find('('));
    return name.size() > width ? name.substr(0, width - 3) + "..." : name;
}

}  // namespace warpfit::cli
