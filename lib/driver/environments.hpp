#pragma once

#include <filesystem>
#include <vector>

namespace warpfit {

/// The folders, each with a `lib` and a `bin`, in which vendors' libraries and programs came along
/// with warpfit: those that a build folder links to, the one in which this program is installed, as
/// by conda, and those that the scripts have installed in the user's cache. No path is compiled in,
/// so an installed file names nothing of the machine that built it.
std::vector<std::filesystem::path> environments();

}  // namespace warpfit
