#pragma once

#include <string>
#include <vector>

#include "optimize/optimizer.hpp"
#include "protocol/core_json.hpp"

/// What `optimize` prints, for people and as JSON.
namespace warpfit::cli {

std::string legality_text(const ptx::Kernel& kernel);
Json legality_json(const ptx::Kernel& kernel);

std::string optimized_text(const std::vector<OptimizedKernel>& kernels);
Json optimized_json(const std::vector<OptimizedKernel>& kernels);

}  // namespace warpfit::cli
