#include <cstdlib>
#include <span>

#include "backend_gpu/compiled_variant.hpp"
#include "backend_gpu/offline_build.hpp"
#include "backend_hip/hip_backend.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace warpfit {
namespace {

std::string find_hipcc() {
    std::vector<std::string> candidates = {"hipcc", "/opt/rocm/bin/hipcc"};
    if (const std::string root = environment_variable("ROCM_PATH"); !root.empty()) {
        candidates.insert(candidates.begin(), root + "/bin/hipcc");
    }
    if (auto found = find_program(candidates)) {
        return std::move(*found);
    }
    throw Failure(
        "hipcc was not found; install ROCm or Debian's hipcc, and put it on PATH or set ROCM_PATH");
}

class HipccCompiler final : public Compiler {
public:
    /// Where hipcc finds no AMD GPU but nvcc, it would pass the work on to that.
    HipccCompiler() { setenv("HIP_PLATFORM", "amd", /*replace=*/1); }

    std::string version() const override {
        // Without an architecture, hipcc first looks for a GPU.
        const std::string text = output_of({program_, "--offload-arch=gfx90a", "--version"}).output;
        constexpr std::string_view label = "HIP version: ";
        const auto start = text.find(label);
        if (start == std::string::npos) {
            throw Failure(program_ + " does not tell its version");
        }
        const std::string rest = text.substr(start + label.size());
        return "hipcc " + rest.substr(0, rest.find('\n'));
    }

    Compiled compile(const CompileRequest& request, const std::filesystem::path&) override {
        OfflineBuild build(request, "#include <hip/hip_runtime.h>\n" + amd_register_limit(request));
        std::vector<std::string> common = {program_,
                                           "--offload-arch=" + request.target.architecture,
                                           "--cuda-device-only",
                                           "--no-gpu-bundle-output",
                                           "-c",
                                           "-O3",
                                           "-std=c++17",
                                           "-imacros",
                                           build.macro_file()};
        common.insert(common.end(), build.options().begin(), build.options().end());
        std::erase(common, "-fgpu-rdc");
        // The other sources become bitcode, which the first one's compilation links in.
        std::vector<std::string> first = common;
        for (const std::string& unit : std::span(build.units()).subspan(1)) {
            std::vector<std::string> words = common;
            words.insert(words.end(), {"-fgpu-rdc", "-emit-llvm", unit, "-o", unit + ".bc"});
            build.run(words);
            first.insert(first.end(), {"-Xclang", "-mlink-bitcode-file", "-Xclang", unit + ".bc"});
        }
        first.insert(first.end(), {build.units().front(), "-o", build.path_of("kernel.co")});
        build.run(first);
        Compiled compiled = build.result(first.back());
        enforce_register_limit(request, compiled);
        return compiled;
    }

private:
    std::string program_ = find_hipcc();
};

}  // namespace

std::unique_ptr<Compiler> make_hipcc_compiler() { return std::make_unique<HipccCompiler>(); }

}  // namespace warpfit
