#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "expression/scalar.hpp"

namespace warpfit {

/// One value for each parameter and define.
using Config = std::map<std::string, Scalar>;

/// The extent of each of a problem's named axes.
using Size = std::map<std::string, std::int64_t>;

/// `ROWS=2,bx=16`
std::string to_string(const Config& config);
/// `nx=1024,ny=768`
std::string to_string(const Size& size);
/// The same for a sentence, where a kernel without axes has `its only size`.
std::string describe_size(const Size& size);

/// Reads `nx=1024,ny=768`; `1e6` is a whole number too. Extents are from 1 to 2^62.
/// Throws InputError.
Size parse_size(std::string_view text);

/// Reads `bx=16,T=float4`. What reads as a number is one. Throws InputError.
Config parse_config(std::string_view text);

/// `defaults` with the axes that `given` names replaced. Throws InputError for an unknown axis.
Size complete_size(const Size& given, const Size& defaults);

}  // namespace warpfit
