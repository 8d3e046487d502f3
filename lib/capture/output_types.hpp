#pragma once

#include "capture/captured_launch.hpp"
#include "core/element_type.hpp"

/// Captured memory has no types. These decide where the user's `--type` applies: a tolerance for
/// reals would pass wrong integers, since small integers read as reals next to zero.
namespace warpfit {

/// Whether the launch changed these bytes, and what it wrote looks like numbers of this type.
bool holds_output_of(ElementType type, const Images& images);

/// The same for the allocation at an address. If the kernel's symbol declares the type of a
/// parameter that points into it, that declaration decides.
bool holds_output_of(ElementType type, const CapturedLaunch& captured, std::uint64_t address);

}  // namespace warpfit
