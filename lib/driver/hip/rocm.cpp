#include "driver/hip/rocm.hpp"

#include "base/files.hpp"

namespace warpfit::gpu {

std::vector<std::string> rocm_library_candidates(const std::string& library) {
    std::vector<std::string> folders = {"", "/opt/rocm/lib/"};
    if (const std::string chosen = environment_variable("ROCM_PATH"); !chosen.empty()) {
        folders.insert(folders.begin(), chosen + "/lib/");
    }
    std::vector<std::string> candidates;
    for (const std::string& folder : folders) {
        for (const char* version : {".7", ".6", ".5"}) {
            candidates.push_back(folder + library + version);
        }
    }
    return candidates;
}

}  // namespace warpfit::gpu
