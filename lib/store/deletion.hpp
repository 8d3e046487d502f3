#pragma once

#include <string>
#include <vector>

#include "store/store.hpp"

namespace warpfit {

struct DeleteOptions {
    /// Keeps the current version, drafts, and older ones that are pinned or hold imported results.
    bool only_old_versions = false;
    bool force = false;    ///< With `only_old_versions`, keeps the current version alone.
    bool dry_run = false;  ///< Changes nothing.
    std::string version;   ///< Deletes only the version whose hash starts with this.
    Label label;
};

/// What a version of a kernel holds.
struct VersionContents {
    std::string hash;
    std::int64_t trials = 0;  ///< 0 if another name shares the version, and so keeps them.
    std::int64_t pins = 0;    ///< Those that hold.
    bool imported = false;
    bool draft = false;
};

struct Deleted {
    std::vector<VersionContents> removed;
    std::vector<VersionContents> kept;  ///< The old versions that `force` would have removed.
    bool whole_kernel = false;          ///< No version is left.
};

/// The daemon's queue holds a sweep of the kernel.
class KernelInUse : public InputError {
public:
    using InputError::InputError;
};

/// Deletes versions of a kernel in one transaction. Their trials are only hidden by it; `then` is
/// called, and afterwards they are erased in steps and the file shrinks. Cancels the sweeps of a
/// deleted kernel that the daemon queued by itself. Throws NotFound, KernelInUse, or an InputError
/// for the served version alone while there are others.
Deleted delete_kernel(Store& store, const std::string& name, const DeleteOptions& options,
                      const std::function<void(const Deleted&)>& then = {});

}  // namespace warpfit
