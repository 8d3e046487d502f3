#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "binary/binary.hpp"
#include "protocol/field.hpp"

namespace warpfit {

/// The kernels of a file that was sent to the calculator, without their code.
struct KeptFile {
    std::string id;
    std::string origin;
    Binary binary;
    /// By symbol. A worker has demangled them, since a crafted symbol can take very long.
    std::unordered_map<std::string, std::string> names;
    std::size_t listing_bytes = 0;
};

/// Reads the request's `file` into a listing for KeptFiles::keep(). Runs in a worker. Throws
/// InputError.
std::string list_uploaded_kernels(const Field& request);

/// The files that were used last, so that a page can search and rank a library's kernels without
/// sending it again. They are in memory only. Safe to use from many threads.
class KeptFiles {
public:
    /// Equal listings have the same id.
    std::shared_ptr<const KeptFile> keep(const std::string& listing);
    /// Throws NotFound.
    std::shared_ptr<const KeptFile> find(const std::string& id);

private:
    std::mutex mutex_;
    std::list<std::shared_ptr<const KeptFile>> files_;  ///< The latest used first.
};

}  // namespace warpfit
