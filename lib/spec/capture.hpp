#pragma once

#include <optional>
#include <string>

#include "spec/spec.hpp"

namespace warpfit {

/// The value of `"capture"` in the spec of a newly captured launch. From 2 on, arrays may lie
/// closer together than their guard bands, and variables may be written.
constexpr int newest_capture_format = 2;

/// The warning that goes with advice for a capture, if the advised launch has fewer threads along
/// some axis than the program's own had. The capture's sizes `threads_x`, `threads_y` and
/// `threads_z` record those.
std::optional<std::string> skipped_work_warning(const Spec& spec, const Launch& advised);

}  // namespace warpfit
