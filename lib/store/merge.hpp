#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/store.hpp"

namespace warpfit {

/// Which version of a kernel that both stores have is current after a merge.
enum class MergedCurrent {
    ours,
    theirs,
    newer  ///< Theirs, unless that has been current here before, and so was followed by an edit.
};

std::string_view to_string(MergedCurrent current);
MergedCurrent parse_merged_current(std::string_view name);

struct MergeOptions {
    MergedCurrent current = MergedCurrent::ours;
    bool with_verdicts = true;   ///< Else only versions and trials come.
    Trust trust = Trust::local;  ///< For the specs that are new here.
    Label label;
};

struct Merged {
    std::int64_t trials = 0;  ///< Those that were new.
    std::int64_t verdicts = 0;
    /// `NAME@HASH` of each version that is current in the other store and not in this one.
    std::vector<std::string> not_current;
    /// Likewise, those that replaced another as the current one here.
    std::vector<std::string> promoted;
};

/// Adds what `into` lacks of all versions of `from`'s kernels, and of its loops and profiles. A
/// kernel that is new comes as it is; of another, the new versions are drafts. Where both stores
/// have a winner at one size, the later is served. With any `current` but `ours`, theirs is, and
/// their pins of served versions hold too.
///
/// All or nothing, and merging the same store again changes nothing. Throws InputError if a current
/// spec fails the checks of `trust`; another version then comes without its spec.
Merged merge_store(Store& into, Store& from, const MergeOptions& options = {});

}  // namespace warpfit
