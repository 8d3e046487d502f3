#include "base/figures.hpp"

#include <fmt/format.h>

namespace warpfit {

std::string format_time(double microseconds) {
    double value = microseconds * 1000;
    const char* unit = "ns";
    for (const char* larger : {"us", "ms", "s"}) {
        if (value >= 999.5) {
            value /= 1000;
            unit = larger;
        }
    }
    return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, unit);
}

std::string format_ratio(double ratio) { return fmt::format("{:.2f}x", ratio); }

std::string format_share(double share, int decimals) {
    return fmt::format("{:.{}f}%", 100 * share, decimals);
}

}  // namespace warpfit
