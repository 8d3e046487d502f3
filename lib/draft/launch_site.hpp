#pragma once

#include <array>
#include <optional>
#include <vector>

#include "draft/types.hpp"

namespace warpfit::draft {

/// What the host code of a kernel's own file passes at a launch, where that is a constant.
struct LaunchSite {
    std::array<std::optional<Constant>, 3> block;
    std::size_t axes = 3;  ///< How many the grid or the block has, at most.
    std::optional<Constant> shared_bytes;
    std::vector<std::optional<Constant>> arguments;
    /// For each axis, the argument that is also the grid's extent, if one is.
    std::array<std::optional<std::size_t>, 3> grid_argument;
};

/// The first launch of the kernel, with `<<<...>>>` or hipLaunchKernelGGL. Without one, nothing is
/// set.
LaunchSite find_launch_site(const Outline& outline, const Function& kernel);

}  // namespace warpfit::draft
