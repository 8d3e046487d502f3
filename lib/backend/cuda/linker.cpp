#include "backend_cuda/linker.hpp"

#include <fmt/format.h>

#include <nvJitLink.h>

#include <filesystem>
#include <memory>

#include "backend_cuda/toolkit.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"

namespace warpfit {
namespace {

/// CUDA 12 exports each function under a name with the release in it.
void* find_versioned(const SharedLibrary& library, const std::string& name) {
    void* plain = library.find(name.c_str());
    return plain != nullptr ? plain : library.find(("__" + name + "_12_0").c_str());
}

#define WARPFIT_JITLINK(function) \
    reinterpret_cast<decltype(&::function)>(find_versioned(library, #function))

}  // namespace

std::string link_device_runtime(const std::string& relocatable, const std::string& architecture) {
    const SharedLibrary library = open_compiler_library("libnvJitLink.so", architecture);
    const auto create = WARPFIT_JITLINK(nvJitLinkCreate);
    const std::string target = "-arch=" + fullest_target(architecture);
    const char* options[] = {target.c_str(), "-no-cache"};
    nvJitLinkHandle handle = nullptr;
    // Releases without a cache refuse the second option.
    if (create == nullptr || (create(&handle, 2, options) != NVJITLINK_SUCCESS &&
                              create(&handle, 1, options) != NVJITLINK_SUCCESS)) {
        throw InputError(fmt::format("{} does not link for {}", library.path(), architecture));
    }
    const auto destroy = [&](nvJitLinkHandle* made) { WARPFIT_JITLINK(nvJitLinkDestroy)(made); };
    const std::unique_ptr<nvJitLinkHandle, decltype(destroy)> owner(&handle, destroy);
    const auto check = [&](nvJitLinkResult result) {
        if (result != NVJITLINK_SUCCESS) {
            std::size_t size = 0;
            WARPFIT_JITLINK(nvJitLinkGetErrorLogSize)(handle, &size);
            std::string log(size + 1, '\0');
            WARPFIT_JITLINK(nvJitLinkGetErrorLog)(handle, log.data());
            std::erase(log, '\0');
            throw InputError(fmt::format("it does not link for {}:\n{}", architecture, trim(log)));
        }
    };
    check(WARPFIT_JITLINK(nvJitLinkAddData)(handle, NVJITLINK_INPUT_CUBIN, relocatable.data(),
                                            relocatable.size(), "kernel"));
    const auto archive =
        std::filesystem::canonical(library.path()).replace_filename("libcudadevrt.a");
    check(WARPFIT_JITLINK(nvJitLinkAddFile)(handle, NVJITLINK_INPUT_LIBRARY, archive.c_str()));
    check(WARPFIT_JITLINK(nvJitLinkComplete)(handle));
    std::size_t size = 0;
    check(WARPFIT_JITLINK(nvJitLinkGetLinkedCubinSize)(handle, &size));
    std::string cubin(size, '\0');
    check(WARPFIT_JITLINK(nvJitLinkGetLinkedCubin)(handle, cubin.data()));
    return cubin;
}

}  // namespace warpfit
