#pragma once

#include <string>

#include "backend/compiler.hpp"

namespace warpfit {

/// A line for each define that is also the name of a template parameter in the request's files.
/// The macro replaces that name, and the compiler's own message does not tell why.
std::string template_parameter_collisions(const CompileRequest& request);

}  // namespace warpfit
