#include "protocol/size_range.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "protocol/sweep_json.hpp"

namespace warpfit {
namespace {

std::vector<std::int64_t> steps_between(std::int64_t low, std::int64_t high) {
    const bool binary = std::has_single_bit(static_cast<std::uint64_t>(low)) &&
                        std::has_single_bit(static_cast<std::uint64_t>(high));
    const double span = std::log2(static_cast<double>(high) / static_cast<double>(low));
    const int count = static_cast<int>(std::ceil(span / (binary ? 2 : std::log2(10) / 2) - 1e-9));
    std::vector<std::int64_t> steps = {low};
    for (int step = 1; step < count; ++step) {
        const double power = std::log2(static_cast<double>(low)) + span * step / count;
        const double unit =
            std::max(1.0, std::pow(10, std::floor(power * std::log10(2) + 1e-9) - 1));
        steps.push_back(std::llround(binary ? std::exp2(std::round(power))
                                            : std::round(std::exp2(power) / unit) * unit));
    }
    if (high != low) {
        steps.push_back(high);
    }
    return steps;
}

}  // namespace

std::vector<Size> parse_size_range(std::string_view text) {
    std::string lows;
    std::string highs;
    for (const std::string_view part : split(text, ',')) {
        const std::size_t dots = part.find("..");
        const std::string_view comma = lows.empty() ? "" : ",";
        lows.append(comma).append(part.substr(0, dots));
        highs.append(comma).append(part.substr(0, dots == part.npos ? dots : part.find('=') + 1));
        highs.append(dots == part.npos ? "" : part.substr(dots + 2));
    }
    const Size lowest = parse_size(lows);
    const Size highest = parse_size(highs);
    std::vector<Size> sizes = {{}};
    for (const auto& [axis, low] : lowest) {
        if (highest.at(axis) < low) {
            throw InputError(
                fmt::format("size \"{}\": the range of {} runs backwards", text, axis));
        }
        std::vector<Size> longer;
        for (Size& size : sizes) {
            for (const std::int64_t extent : steps_between(low, highest.at(axis))) {
                size[axis] = extent;
                longer.push_back(size);
            }
        }
        sizes = std::move(longer);
        if (sizes.size() > max_sweep_sizes) {
            throw InputError(
                fmt::format("size \"{}\": a sweep takes at most {} sizes", text, max_sweep_sizes));
        }
    }
    return sizes;
}

}  // namespace warpfit
