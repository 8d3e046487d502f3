#pragma once

#include <filesystem>
#include <optional>

#include "core/loop_shape.hpp"

namespace warpfit::client {

/// The disk cache of loops without a spec: a file for each key, replaced in one step, so that any
/// number of processes can share it. A file that is damaged or of another version counts as absent.
class LoopFolder {
public:
    /// `loops` in the cache folder.
    LoopFolder();

    std::optional<LoopProgress> find(const LoopKey& key) const;
    /// Saves a record, unless it is unfinished and a settled one is there already. Throws Failure.
    void keep(const LoopRecord& record) const;

private:
    std::filesystem::path file_of(const LoopKey& key) const;

    std::filesystem::path folder_;
};

}  // namespace warpfit::client
