#pragma once

#include <string>
#include <vector>

#include "store/store.hpp"

/// The variants of unmodified programs' kernels that `optimize` keeps for `run`.
namespace warpfit {

struct StoredSubstitute {
    std::string kernel_hash;
    std::string device_key;
    Config config;
    bool confirmed = false;  ///< It gained in whole runs of its program.
    std::string content;     ///< As encode_substitute() writes it.
};

/// Replaces those of a kernel version on a class of device, apart from one that is pinned.
void put_substitutes(Store& store, const std::string& kernel_hash, const std::string& device_key,
                     const std::vector<StoredSubstitute>& substitutes);

/// Those of a kernel version, for all devices.
std::vector<StoredSubstitute> substitutes_of(Store& store, const std::string& kernel_hash);

/// For each kernel version and class of device, the pinned one, or with no pin the confirmed one.
/// The latest come first.
std::vector<StoredSubstitute> served_substitutes(Store& store);

}  // namespace warpfit
