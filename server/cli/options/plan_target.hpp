#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "plans/pinning.hpp"

namespace warpfit::cli {

/// The kernel, device and size that `query`, `pin`, `unpin` and `history` all take.
struct PlanTarget {
    std::string name;
    std::string device;
    std::string size;

    /// The three options, followed by `others`.
    std::vector<Option> options(const std::string& size_help, std::vector<Option> others = {});

    /// For the local store. Throws InputError.
    PinTarget resolve(Store& store) const;
    /// For a daemon: `/v1/kernels/NAME/ROUTE?device=...&size=...`.
    std::string url(const std::string& route) const;
};

}  // namespace warpfit::cli
