#pragma once

#include <algorithm>
#include <string_view>

namespace warpfit::inject {

/// Whether the driver's call of this name can change or free device memory, or queue work that
/// does. Launches are among them.
inline bool changes_memory(std::string_view name) {
    constexpr std::string_view prefixes[] = {"cuLaunch",
                                             "cuGraphLaunch",
                                             "cuMemcpy",
                                             "cuMemset",
                                             "cuMemBatchDecompress",
                                             "cuStreamWriteValue",
                                             "cuStreamBatchMemOp",
                                             "cuMemFree",
                                             "cuMemUnmap"};
    return std::ranges::any_of(prefixes,
                               [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace warpfit::inject
