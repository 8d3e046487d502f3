#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "backend/compiler.hpp"

namespace warpfit {

/// Compiled variants on disk, shared by all threads and processes. A file that is damaged or cannot
/// be written only costs a compilation.
class VariantCache {
public:
    /// In the user's cache folder, of at most WARPFIT_CACHE_MB. Throws InputError.
    VariantCache();
    VariantCache(std::filesystem::path folder, std::int64_t max_bytes);
    VariantCache(const VariantCache&) = delete;
    ~VariantCache();

    /// Covers all that can change a variant. `toolchain` is the compiler's version and whatever
    /// else the request does not say.
    static std::string key(const CompileRequest& request, const std::string& toolchain);

    std::optional<Compiled> find(const std::string& key) const;
    void put(const std::string& key, const Compiled& compiled);

private:
    /// Removes the least recently used files until the rest fit.
    void trim() noexcept;

    std::filesystem::path folder_;
    std::int64_t max_bytes_;
    std::atomic<std::int64_t> bytes_since_trim_ = 0;
};

}  // namespace warpfit
