#include "backend_cuda/toolkit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <vector>

#include "backend_gpu/offline_build.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "driver/cuda/library.hpp"
#include "driver/cuda/release.hpp"
#include "driver/environments.hpp"
#include "driver/runtime.hpp"

namespace warpfit {
namespace {

namespace fs = std::filesystem;
using cuda::Release;

constexpr int majors[] = {13, 12};
/// Where a file's name does not tell the minor release, it is given the benefit of the doubt.
constexpr int unknown_minor = 99;

/// Nothing on a machine without a driver. It does not start the driver.
std::optional<Release> driver_release() {
    static const auto release = []() -> std::optional<Release> {
        try {
            int version = 0;
            cuda::call(cuda::driver().cuDriverGetVersion, &version);
            return cuda::release_of(version);
        } catch (const Failure&) {
            return std::nullopt;
        }
    }();
    return release;
}

bool fits_driver(Release toolkit) {
    return cuda::runs_on_driver(toolkit, driver_release().value_or(toolkit));
}

/// Why this machine cannot run what a release builds; empty if it can.
std::string mismatch(Release toolkit) {
    if (!fits_driver(toolkit)) {
        return "the driver is for " + to_string(driver_release().value());
    }
    const gpu::Runtime* runtime = gpu::cuda_runtime().runtime;
    for (int ordinal = 0; runtime != nullptr && ordinal < runtime->device_count(); ++ordinal) {
        const DeviceClass kind = runtime->describe(ordinal).device_class;
        if (!cuda::serves(toolkit, kind.architecture)) {
            return fmt::format("that release does not serve the {} ({})", kind.model,
                               kind.architecture);
        }
    }
    return "";
}

/// The lower, the better the release suits as a compiler for an architecture.
int drawbacks(Release toolkit, const std::string& architecture) {
    return !cuda::serves(toolkit, architecture) ? 2 : !fits_driver(toolkit) ? 1 : 0;
}

std::vector<fs::path> named_roots() {
    std::vector<fs::path> roots;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const std::string root = environment_variable(variable); !root.empty()) {
            roots.emplace_back(root);
        }
    }
    return roots;
}

std::vector<fs::path> usual_roots() {
    std::vector<fs::path> roots = environments();
    roots.insert(roots.end(), {"/usr/local/cuda", "/usr/local/cuda-13", "/usr/local/cuda-12"});
    return roots;
}

struct LibraryFile {
    fs::path file;  ///< Only a name, if it is left to the loader.
    Release release;
};

/// `file` is such as `libnvrtc.so.12`, and often a link to such as `libnvrtc.so.12.2.140`.
int minor_release_of(const fs::path& file) {
    const std::string start = file.filename().string() + '.';
    const std::string target = fs::canonical(file).filename();
    int minor = unknown_minor;
    if (target.starts_with(start)) {
        std::from_chars(target.data() + start.size(), target.data() + target.size(), minor);
    }
    return minor;
}

std::vector<LibraryFile> copies_of(const std::string& name) {
    std::vector<fs::path> roots = named_roots();
    std::ranges::copy(usual_roots(), std::back_inserter(roots));
    std::vector<LibraryFile> copies;
    for (const fs::path& root : roots) {
        for (const char* below : {"lib64", "lib", "extras/CUPTI/lib64"}) {
            for (const int major : majors) {
                const fs::path file = root / below / fmt::format("{}.{}", name, major);
                if (std::error_code absent; fs::exists(file, absent)) {
                    copies.push_back({file, {major, minor_release_of(file)}});
                }
            }
        }
    }
    for (const int major : majors) {
        copies.push_back({fmt::format("{}.{}", name, major), {major, unknown_minor}});
    }
    return copies;
}

std::string not_found(const std::string& name) {
    return name + " of CUDA 12 or 13 was not found; set CUDA_HOME to a toolkit's folder";
}

std::string best_program(const std::string& name, const std::string& architecture) {
    std::vector<std::string> candidates;
    for (const fs::path& root : named_roots()) {
        candidates.push_back(root / "bin" / name);
    }
    candidates.push_back(name);
    for (const fs::path& root : usual_roots()) {
        candidates.push_back(root / "bin" / name);
    }
    std::map<int, std::string> by_drawbacks;
    for (const std::string& candidate : candidates) {
        const auto file = by_drawbacks.contains(0) ? std::nullopt : find_program({candidate});
        if (file) {
            const auto release = cuda::release_named_in(output_of({*file, "--version"}).output);
            by_drawbacks.try_emplace(release ? drawbacks(*release, architecture) : 0, *file);
        }
    }
    if (by_drawbacks.empty()) {
        throw Failure(name +
                      " was not found; install the CUDA toolkit (conda-forge's cuda-nvcc will "
                      "do), and put its programs on PATH or set CUDA_HOME");
    }
    return by_drawbacks.begin()->second;
}

}  // namespace

SharedLibrary open_toolkit_library(const std::string& name) {
    std::string unfit;
    for (const auto& [file, release] : copies_of(name)) {
        if (const std::string why = mismatch(release); why.empty()) {
            if (const auto library = SharedLibrary::open({file})) {
                return *library;
            }
        } else if (unfit.empty() && file.has_parent_path()) {
            unfit = fmt::format("{} is of CUDA {}, and {}", file.string(), release.major, why);
        }
    }
    for (const int major : majors) {
        if (!unfit.empty() && mismatch({major, unknown_minor}).empty()) {
            throw Failure(unfit + "; " + how_to_get_toolkit(major));
        }
    }
    throw Failure(unfit.empty() ? not_found(name) : unfit);
}

SharedLibrary open_compiler_library(const std::string& name, const std::string& architecture) {
    std::vector<LibraryFile> copies = copies_of(name);
    std::ranges::stable_sort(
        copies, {}, [&](const LibraryFile& copy) { return drawbacks(copy.release, architecture); });
    for (const LibraryFile& copy : copies) {
        if (const auto library = SharedLibrary::open({copy.file})) {
            return *library;
        }
    }
    throw Failure(not_found(name));
}

std::string find_toolkit_program(const std::string& name, const std::string& architecture) {
    // A worker compiles on one thread.
    static std::map<std::pair<std::string, std::string>, std::string> chosen;
    std::string& file = chosen[{name, architecture}];
    return file.empty() ? file = best_program(name, architecture) : file;
}

std::string how_to_get_toolkit(int major) {
    return fmt::format("set CUDA_HOME to a recent toolkit of CUDA {}{}", major,
                       major == 12 ? ", or have `WARPFIT_CUDA=12 scripts/run` install one" : "");
}

}  // namespace warpfit
