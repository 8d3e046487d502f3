#include "driver/hip/rocm.hpp"

#include "base/files.hpp"
#include "driver/environments.hpp"

namespace warpfit::gpu {

std::optional<SharedLibrary> open_rocm_library(const std::string& name) {
    const auto versions_in = [&](const std::filesystem::path& folder) {
        const std::string file = folder / name;
        return std::vector{file + ".7", file + ".6", file + ".5"};
    };
    std::vector<std::filesystem::path> folders = {"", "/opt/rocm/lib"};
    if (const std::string chosen = environment_variable("ROCM_PATH"); !chosen.empty()) {
        folders.insert(folders.begin(), chosen + "/lib");
    }
    for (const std::filesystem::path& root : environments()) {
        folders.push_back(root / "lib");
    }
    // PyTorch's copy has no version in its name.
    std::vector<std::string> names = versions_in("");
    names.push_back(name);
    auto library = SharedLibrary::already_loaded(names);
    for (auto folder = folders.begin(); !library && folder != folders.end(); ++folder) {
        library = SharedLibrary::open(versions_in(*folder));
    }
    return library;
}

}  // namespace warpfit::gpu
