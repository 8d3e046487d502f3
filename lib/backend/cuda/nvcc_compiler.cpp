#include <fmt/format.h>

#include "backend_cuda/compiler_options.hpp"
#include "backend_cuda/cuda_backend.hpp"
#include "backend_cuda/stand_in_headers.hpp"
#include "backend_cuda/toolkit.hpp"
#include "backend_gpu/offline_build.hpp"
#include "base/error.hpp"
#include "base/process.hpp"
#include "binary/binary.hpp"

namespace warpfit {
namespace {

class NvccCompiler final : public Compiler {
public:
    explicit NvccCompiler(const std::string& architecture)
        : program_(find_toolkit_program("nvcc", architecture)) {}

    /// `nvcc 13.0.88`, from the line `Cuda compilation tools, release 13.0, V13.0.88`.
    std::string version() const override {
        const std::string text = output_of({program_, "--version"}).output;
        const auto start = text.find(", V");
        if (start == std::string::npos) {
            throw Failure(program_ + " does not tell its version");
        }
        return "nvcc " + text.substr(start + 3, text.find('\n', start) - start - 3);
    }

    Compiled compile(const CompileRequest& request, const std::filesystem::path&) override {
        const bool is_hip = request.target.backend == Backend::hip;
        OfflineBuild build(request, is_hip ? hip_prelude() + hip_host_prelude(request.files) : "");
        const std::string target = fullest_target(request.target.architecture);
        std::vector<std::string> common = {program_, "-cubin", "-arch=" + target};
        std::vector<std::string> options = nvidia_options(request, build.options());
        // GCC would quote, under a diagnostic, a line of any file that a #line directive names.
        options.push_back("-Xcompiler=-fno-diagnostics-show-caret,-imacros," + build.macro_file());
        if (is_hip) {
            write_hip_stand_in_headers(build.path_of("hip_on_cuda"));
            options.push_back("-I" + build.path_of("hip_on_cuda"));
        }
        std::vector<std::string> link = common;
        for (const std::string& unit : build.units()) {
            std::vector<std::string> words = common;
            words.insert(words.end(), options.begin(), options.end());
            words.insert(words.end(), {unit, "-o", link.emplace_back(unit + "bin")});
            build.run(words);
        }
        if (is_relocatable(request)) {
            link.insert(link.end(), {"-dlink", "-o", build.path_of("linked.cubin")});
            build.run(link);
        }
        Compiled compiled = build.result(link.back());
        read_ptxas_report(request, compiled);
        return compiled;
    }

private:
    std::string program_;
};

}  // namespace

std::unique_ptr<Compiler> make_nvcc_compiler(const std::string& architecture) {
    return std::make_unique<NvccCompiler>(architecture);
}

}  // namespace warpfit
