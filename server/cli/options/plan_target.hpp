#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "options/kernel_name.hpp"
#include "plans/pinning.hpp"

namespace warpfit::cli {

/// The kernel, version, device and size that `query`, `pin`, `unpin` and `history` all take. All
/// but options() throw InputError.
class PlanTarget {
public:
    /// Those options, followed by `others`.
    std::vector<Option> options(const std::string& size_help, std::vector<Option> others = {});

    const KernelName& kernel();
    /// With the device as it was given.
    PinTarget given();
    /// For the local store.
    PinTarget resolve(Store& store);
    /// For a daemon: `/v1/kernels/NAME/ROUTE?device=...&size=...`.
    std::string url(const std::string& route);

private:
    std::string name_;
    std::string hash_;
    std::string device_;
    std::string size_;
    std::optional<KernelName> kernel_;
};

}  // namespace warpfit::cli
