#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/loop_shape.hpp"
#include "store/store.hpp"

/// The launch shapes that applications chose for their self-tuning loops, which have no spec.
namespace warpfit {

constexpr std::int64_t max_stored_loops = 100'000;

struct StoredLoop {
    std::int64_t id = 0;  ///< Grows with each report.
    LoopRecord record;
    std::int64_t reported_at = 0;
};

/// Replaces the record with its key. Beyond `capacity`, the least recently reported are dropped.
void put_loop(Store& store, const LoopRecord& record, std::int64_t capacity = max_stored_loops);

std::optional<StoredLoop> find_loop(Store& store, const LoopKey& key);

/// In order of id, starting after `after`.
std::vector<StoredLoop> stored_loops(Store& store, std::int64_t after, std::int64_t limit);

}  // namespace warpfit
