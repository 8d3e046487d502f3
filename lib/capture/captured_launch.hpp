#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/launch.hpp"

namespace warpfit {

/// The memory is kept twice, as it was before and after, and all of it passes through the host's.
constexpr std::uint64_t max_capture_bytes = std::uint64_t{240} << 20;

/// The bytes of an allocation or a variable, on either side of the launch.
struct Images {
    std::string before;
    std::string after;

    bool changed() const { return before != after; }
};

struct CapturedLaunch {
    std::string symbol;
    Launch launch;
    std::vector<std::string> parameters;
    std::map<std::string, Images> variables;      ///< By symbol.
    std::map<std::uint64_t, Images> allocations;  ///< By device address.
};

/// Reads what the injected library left in the folder `records`:
///
///     manifest   lines of `kernel SYMBOL`, `launch GRID*3 BLOCK*3 SHARED CLUSTER*3 COOPERATIVE`,
///                `parameter N`, `variable N SYMBOL` and `memory ADDRESS`
///     module     the cubin
///     parameter-N, variable-N, before-ADDRESS and after-ADDRESS
///     changed-variable-N, if the launch changed that variable
CapturedLaunch read_captured_launch(const std::filesystem::path& records);

}  // namespace warpfit
