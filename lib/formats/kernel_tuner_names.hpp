#pragma once

#include <set>
#include <string>
#include <vector>

#include "spec/spec.hpp"

namespace warpfit {

/// What Kernel Tuner's cache says of a kernel, where that differs from the store. Kernel Tuner
/// replays a cache only if all of it matches the script.
struct KernelTunerNames {
    std::string entry;               ///< Empty to use the kernel's name.
    std::vector<std::string> order;  ///< Of the tunables; empty to keep the spec's.
    std::set<std::string> booleans;  ///< The tunables whose 1 and 0 are True and False.
};

KernelTunerNames kernel_tuner_names(const Spec& spec, Backend backend);

}  // namespace warpfit
