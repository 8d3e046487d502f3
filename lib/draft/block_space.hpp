#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/launch.hpp"
#include "draft/launch_site.hpp"
#include "draft/usage.hpp"

namespace warpfit::draft {

/// A tunable that sets the block's extent on one or more axes.
struct BlockTunable {
    std::string name;  ///< In the spec. A define's is that of the source's macro.
    bool is_define = false;
    std::string symbol;  ///< In polynomials.
    std::vector<std::int64_t> candidates;
    std::int64_t chosen = 1;  ///< The default.
};

struct BlockSpace {
    std::array<BlockExtent, 3> axes;
    std::vector<BlockTunable> tunables;
    std::int64_t max_threads = 1024;
    std::string reason;  ///< Where the default comes from.

    Polynomial threads() const { return axes[0].extent * axes[1].extent * axes[2].extent; }
    /// The tunables' symbols, at the default.
    std::map<std::string, Polynomial> default_values() const;
};

/// A block whose every extent is a symbol, with which to learn how a kernel uses its block.
std::array<BlockExtent, 3> open_block();

/// An extent is tuned if the kernel reads it, from blockDim or from a macro that also sets the
/// launch. Otherwise the kernel relies on one value, and that is kept.
BlockSpace guess_block_space(const Usage& with_open_block, const LaunchSite& site,
                             const KernelResources& resources);

}  // namespace warpfit::draft
