#pragma once

#include <gnu/libc-version.h>

#include <atomic>
#include <cstring>
#include <map>
#include <string>

#include "run/allocations.hpp"
#include "run/loaded_code.hpp"

namespace warpfit::inject {

/// What all threads of a program under `warpfit run` share.
struct Process {
    /// By symbol, and then in the order in which they are tried.
    std::multimap<std::string, Substitute, std::less<>> substitutes;
    bool ignores_ranges = false;  ///< While `optimize` finds out what they should be.
    /// Before glibc 2.35, code that was linked with `-z now` calls the driver unseen.
    bool sees_all_calls = strverscmp(gnu_get_libc_version(), "2.35") >= 0;

    LoadedCode code;
    Allocations allocations;
    /// Grows when a kernel's handle may have come to mean other code, or has other attributes, and
    /// when a context may have ended.
    std::atomic<std::uint64_t> code_changes = 0;
    std::atomic<int> open_captures = 0;
};

}  // namespace warpfit::inject
