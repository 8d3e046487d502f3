#pragma once

#include "core/loop_shape.hpp"
#include "protocol/core_json.hpp"

namespace warpfit {

constexpr std::size_t max_loop_record_bytes = 64 << 10;

void to_json(Json& json, const LoopRecord& record);

/// Ignores members that it does not know, so that newer clients can report to older daemons.
/// Throws InputError.
LoopRecord read_loop_record(std::string_view json);

}  // namespace warpfit
