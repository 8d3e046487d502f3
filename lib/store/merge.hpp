#pragma once

#include "store/store.hpp"

namespace warpfit {

struct Merged {
    std::int64_t trials = 0;  ///< Those that were new.
    std::int64_t verdicts = 0;
};

/// Adds the current kernels of `from`, and those of their trials that `into` lacks. With
/// `with_verdicts`, the latest winner of each series comes too, with its finalists and binaries.
/// All or nothing, and merging the same store again changes nothing. A spec that `into` does not
/// know must pass the checks of `trust`, or an InputError is thrown.
Merged merge_store(Store& into, Store& from, bool with_verdicts, Trust trust = Trust::local);

}  // namespace warpfit
