#pragma once

#include <string>
#include <vector>

#include "core/launch.hpp"
#include "ptx_launch/variant.hpp"

namespace warpfit {

/// One way in which a variant differs from its kernel.
struct Change {
    std::string what;
    std::string
        source_edit;  ///< What would do the same in the source; empty if nothing short does.
};

std::vector<Change> changes_of(const ptx::Variant& variant, const Launch& original);

}  // namespace warpfit
