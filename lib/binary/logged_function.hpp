#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "binary/binary.hpp"

namespace warpfit::binary {

/// A kernel or a device function, as one run of ptxas or nvlink describes it.
struct LoggedFunction {
    CompiledKernel kernel;
    bool is_kernel = false;
    bool has_frame = false;
    bool has_usage = false;
    bool certain = true;
    std::int64_t own_frame = 0;  ///< The stack without that of the functions which it calls.
    /// The same kernel for another target, whose lines came at the same time.
    std::optional<std::size_t> twin;
    /// Of a device function: the latest kernel before it that has a stack.
    std::optional<std::size_t> follows;
};

/// Where nvlink describes a kernel, that takes the place of what ptxas said, but for the spills and
/// warnings. Returns whether nvlink describes any.
bool apply_nvlinks_figures(std::vector<LoggedFunction>& functions);

}  // namespace warpfit::binary
