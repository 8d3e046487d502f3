#pragma once

#include <string>
#include <vector>

#include "substitute/substitute.hpp"
#include "wire.hpp"

namespace warpfit {

/// A kernel's launches of one block and shared memory, whose numbers of blocks lie between the same
/// two powers of two.
struct LaunchClass {
    LaunchRange range;
    int magnitude = 0;  ///< The bits of that number.
    std::uint64_t launches = 0;
    std::uint64_t next_checked = 1;  ///< The number of the launch that is checked next.
    /// Sums over the checked launches; 0 if there were none.
    double original_us = 0;
    double variant_us = 0;
};

/// What one process found by running a substitute beside its original.
struct RunFindings {
    std::string name;        ///< The substitute's.
    std::string difference;  ///< How its output differed; empty if it never did.
    std::string obstacle;    ///< Why a launch could not be checked; empty if all could.
    std::vector<LaunchClass> classes;

    std::string encode() const {
        return wire::Message::of(name, difference, obstacle, classes).bytes();
    }
    static RunFindings decode(std::string bytes) {
        wire::Message message(std::move(bytes));
        return {message.take<std::string>(), message.take<std::string>(),
                message.take<std::string>(), message.take<std::vector<LaunchClass>>()};
    }
};

inline constexpr const char* findings_extension = ".findings";

}  // namespace warpfit
