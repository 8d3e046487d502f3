#pragma once

#include <string>

/// How figures are rounded and worded. Documents carry these texts beside their numbers, so that
/// the terminal and the web app show the same digits.
namespace warpfit {

/// `812 ns`, `23.4 us`, `1.20 ms` or `3.50 s`.
std::string format_time(double microseconds);

/// `1.51x`
std::string format_ratio(double ratio);

/// `62%` for a share of 0.625.
std::string format_share(double share, int decimals = 0);

}  // namespace warpfit
