#pragma once

#include <cstdint>

#include "core/element_type.hpp"

/// Numbers in the bytes of an element type that is not complex.
namespace warpfit {

/// Rounds to the nearest real, and towards zero for integers.
void store_real(ElementType type, double value, void* to);
/// Keeps all 64 bits for integer types, wrapping where the type is narrower.
void store_integer(ElementType type, std::int64_t value, void* to);
/// A `long double` holds every 64-bit integer exactly.
long double load_real(ElementType type, const void* from);

/// Whether an integer type holds the value. Other types hold any.
bool holds(ElementType type, std::int64_t value);

}  // namespace warpfit
