#pragma once

#include <gnu/libc-version.h>

#include <cstring>
#include <map>
#include <string>

#include "run/allocations.hpp"
#include "run/loaded_code.hpp"
#include "run/shared_state.hpp"

namespace warpfit::inject {

/// What all threads of a program under `warpfit run` share.
struct Process {
    SharedState& shared;
    /// By symbol, and then in the order in which they are tried.
    std::multimap<std::string, Substitute, std::less<>> substitutes;
    bool ignores_ranges = false;  ///< While `optimize` finds out what they should be.
    /// Before glibc 2.35, code that was linked with `-z now` calls the driver unseen.
    bool sees_all_calls = strverscmp(gnu_get_libc_version(), "2.35") >= 0;

    LoadedCode code;
    Allocations allocations;
};

}  // namespace warpfit::inject
