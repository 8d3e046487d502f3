#pragma once

#include <array>
#include <string>

#include "hooks/driver.hpp"

namespace warpfit::inject {

/// The attributes that a program may set on a kernel, and that its variants must share.
inline constexpr std::array shared_attributes{CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                              CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT};
using KernelSettings = std::array<int, shared_attributes.size()>;

KernelSettings settings_of(CUfunction original);

/// Loads a variant into the current context, for as long as that lasts.
CUfunction load_variant(const std::string& cubin, const std::string& symbol,
                        const KernelSettings& settings);

/// 0 if the block has more threads than the function's registers allow.
int blocks_per_sm(CUfunction function, int threads, std::size_t shared_bytes);

}  // namespace warpfit::inject
