#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>

#include "replay/code_image.hpp"
#include "replay/variant_function.hpp"
#include "substitute/substitute.hpp"

namespace warpfit::inject {

/// A module or library that the program has loaded.
class LoadedModule {
public:
    LoadedModule(CodeImage image, bool is_library)
        : image_(std::move(image)), is_library_(is_library) {}

    bool is_library() const { return is_library_; }
    /// Whether its kernel of the substitute's name is the one that the substitute was made from.
    bool has_original_of(const Substitute& substitute);

private:
    std::string code_hash_of(const Substitute& substitute) const;

    const CodeImage image_;
    const bool is_library_;
    std::mutex mutex_;
    std::string module_hash_;
    std::map<const Substitute*, bool> answers_;
};

/// The program's modules and libraries, and the variants that have been loaded beside them. No lock
/// is held across a call to the driver.
class LoadedCode {
public:
    void add(void* handle, CodeImage image, bool is_library);
    void remove(void* handle);

    /// Where a launched CUfunction or CUkernel comes from; null if its loading was not seen.
    std::shared_ptr<LoadedModule> origin_of(CUfunction handle, const std::string& symbol);

    /// The substitute's function in the current context, loaded once for each set of attributes.
    CUfunction variant(const Substitute& substitute, std::uint64_t context,
                       const KernelSettings& settings);

private:
    std::shared_ptr<LoadedModule> find(void* handle);
    std::shared_ptr<LoadedModule> library_with(CUfunction function, const std::string& symbol);

    std::mutex mutex_;
    std::map<void*, std::shared_ptr<LoadedModule>> modules_;
    std::map<std::tuple<const Substitute*, std::uint64_t, KernelSettings>, CUfunction> variants_;
};

}  // namespace warpfit::inject
