#pragma once

#include <string>
#include <vector>

#include "optimize/optimizer.hpp"
#include "protocol/core_json.hpp"

/// What `optimize` prints, for people and as JSON.
namespace warpfit::cli {

std::string legality_text(const ptx::Kernel& kernel);
Json legality_json(const ptx::Kernel& kernel);

std::string optimized_text(const OptimizedProgram& result, const std::string& program);
Json optimized_json(const OptimizedProgram& result);

}  // namespace warpfit::cli
