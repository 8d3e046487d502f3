#pragma once

#include "store/store.hpp"

namespace warpfit {

struct StoreTotals {
    std::int64_t kernels = 0;
    std::int64_t trials = 0;
    std::int64_t bytes = 0;
};

StoreTotals store_totals(Store& store);

/// Reads the whole store, and throws a Failure that says what to do if it is damaged.
void check_integrity(Store& store);

/// Writes a consistent copy of the store, which only its owner can read, while others use it.
/// Throws InputError if the file exists.
void back_up(Store& store, const std::filesystem::path& file);

}  // namespace warpfit
