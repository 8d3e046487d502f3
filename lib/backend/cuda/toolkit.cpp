#include "backend_cuda/toolkit.hpp"

#include <vector>

#include "backend_gpu/offline_build.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace warpfit {

SharedLibrary open_toolkit_library(const std::string& name) {
    std::vector<std::string> folders;
    const auto add_toolkit = [&](const std::string& root) {
        for (const char* below : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"}) {
            if (!root.empty()) {
                folders.push_back(root + below);
            }
        }
    };
    add_toolkit(environment_variable("CUDA_HOME"));
    add_toolkit(environment_variable("CUDA_PATH"));
    folders.emplace_back(WARPFIT_CUDA_LIBRARY_DIR "/");
    add_toolkit("/usr/local/cuda");
    folders.emplace_back();

    std::vector<std::string> candidates;
    for (const std::string& folder : folders) {
        candidates.push_back(folder + name + ".13");
        candidates.push_back(folder + name + ".12");
    }
    if (auto library = SharedLibrary::open(candidates)) {
        return *library;
    }
    throw Failure(name + " of CUDA 12 or 13 was not found; set CUDA_HOME to a toolkit's folder");
}

std::string find_toolkit_program(const std::string& name) {
    std::vector<std::string> candidates;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const std::string root = environment_variable(variable); !root.empty()) {
            candidates.push_back(root + "/bin/" + name);
        }
    }
    candidates.insert(candidates.end(),
                      {name, WARPFIT_CUDA_PROGRAM_DIR "/" + name, "/usr/local/cuda/bin/" + name});
    if (auto found = find_program(candidates)) {
        return std::move(*found);
    }
    throw Failure(name +
                  " was not found; install the CUDA toolkit (conda-forge's cuda-nvcc will do), and "
                  "put its programs on PATH or set CUDA_HOME");
}

}  // namespace warpfit
