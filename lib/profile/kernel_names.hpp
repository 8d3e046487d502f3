#pragma once

#include <string>
#include <vector>

namespace warpfit {

/// A kernel's name without its namespaces and parameters, and short enough for a table.
std::string short_name(const std::string& name);

/// For each demangled name, a short one that none of the others has. Names of one function keep
/// their template arguments, namespaces or parameters if those fit in a table. Otherwise they get
/// their rarest words: `elementwise_kernel [MulFunctor, Half]`.
std::vector<std::string> distinct_names(const std::vector<std::string>& names);

}  // namespace warpfit
