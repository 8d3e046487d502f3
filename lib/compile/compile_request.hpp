#pragma once

#include "backend/compiler.hpp"
#include "spec/spec.hpp"

namespace warpfit {

/// What a compiler needs to make the variant of a config.
CompileRequest compile_request(const Spec& spec, const Target& target, const Config& config);

}  // namespace warpfit
