#pragma once

#include <optional>
#include <set>
#include <span>

#include "expression/expression.hpp"
#include "expression/syntax.hpp"

namespace warpfit::expression {

/// Puts the known values in place of their names, and works out the parts that then have none. The
/// other names get new slots, in their old order, and those that remain are added to `uses`.
Node fold_constants(Node node, std::span<const std::optional<Value>> known, std::set<int>& uses);

}  // namespace warpfit::expression
