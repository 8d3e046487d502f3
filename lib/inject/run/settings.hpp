#pragma once

#include <cstdlib>

/// The environment variables through which `warpfit run` directs its libraries.
namespace warpfit::inject {

/// The bundle that holds the substitutes.
inline constexpr const char* substitutes_variable = "WARPFIT_SUBSTITUTES";
/// `--report` and `--verify`.
inline constexpr const char* report_variable = "WARPFIT_REPORT";
inline constexpr const char* verify_variable = "WARPFIT_VERIFY";
/// With `--verify`, for `optimize`: substitutes are tried outside their ranges of launches too, and
/// what is found goes to files in this folder. See run/findings.hpp.
inline constexpr const char* findings_variable = "WARPFIT_FINDINGS";

/// Empty and `0` count as not set.
inline bool is_set(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && value[0] != '\0' && value[0] != '0';
}

}  // namespace warpfit::inject
