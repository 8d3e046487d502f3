#pragma once

#include <string>
#include <vector>

#include "spec/spec.hpp"

/// For commands that take several specs. Both throw InputError.
namespace warpfit::cli {

/// Refuses two versions of one name, and gives a spec that is named twice only once.
std::vector<Spec> load_distinct_specs(const std::vector<std::string>& paths);

/// For each spec, those of the sizes and ranges of --size that name only its axes. Refuses one that
/// no spec takes.
std::vector<std::vector<Size>> sizes_of_each(const std::vector<Spec>& specs,
                                             const std::vector<std::string>& ranges);

}  // namespace warpfit::cli
