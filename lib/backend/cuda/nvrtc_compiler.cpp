#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>
#include <set>

#include "backend_cuda/compiler_options.hpp"
#include "backend_cuda/cuda_backend.hpp"
#include "backend_cuda/linker.hpp"
#include "backend_cuda/ptx_assembler.hpp"
#include "backend_cuda/stand_in_headers.hpp"
#include "backend_cuda/toolkit.hpp"
#include "backend_gpu/c_headers.hpp"
#include "backend_gpu/prebuilt.hpp"
#include "backend_gpu/rtc.hpp"
#include "binary/binary.hpp"
#include "driver/cuda/release.hpp"

namespace warpfit {
namespace {

#define WARPFIT_NVRTC_FUNCTIONS(X)             \
    X(version, nvrtcVersion)                   \
    X(error_string, nvrtcGetErrorString)       \
    X(target_count, nvrtcGetNumSupportedArchs) \
    X(targets, nvrtcGetSupportedArchs)         \
    X(create, nvrtcCreateProgram)              \
    X(destroy, nvrtcDestroyProgram)            \
    X(add_name, nvrtcAddNameExpression)        \
    X(compile, nvrtcCompileProgram)            \
    X(log_size, nvrtcGetProgramLogSize)        \
    X(log, nvrtcGetProgramLog)                 \
    X(code_size, nvrtcGetCUBINSize)            \
    X(code, nvrtcGetCUBIN)                     \
    X(lowered_name, nvrtcGetLoweredName)

struct NvrtcApi {
    using Program = nvrtcProgram;
    static constexpr auto success = NVRTC_SUCCESS;
    static constexpr bool lowers_any_expression = true;
    // NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is declared here.
#define WARPFIT_DECLARE(member, name) decltype(&::name) member = nullptr;
    WARPFIT_NVRTC_FUNCTIONS(WARPFIT_DECLARE)
};

/// Debian keeps the libraries a level deeper than NVIDIA and conda do, in
/// /usr/lib/x86_64-linux-gnu.
std::filesystem::path headers_beside(const SharedLibrary& library) {
    const auto above = std::filesystem::canonical(library.path()).parent_path().parent_path();
    const auto debian = above.parent_path() / "include";
    return !exists(above / "include/cuda_fp16.h") && exists(debian / "cuda_fp16.h")
               ? debian
               : above / "include";
}

class NvrtcCompiler final : public Compiler {
public:
    explicit NvrtcCompiler(const std::string& architecture) {
        const SharedLibrary library = open_compiler_library("libnvrtc.so", architecture);
#define WARPFIT_BIND(member, name) library.bind(api_.member, #name);
        WARPFIT_NVRTC_FUNCTIONS(WARPFIT_BIND)
        api_.version(&version_.first, &version_.second);
        include_ = headers_beside(library);
        // Some installations lack the run path by which NVRTC finds libnvrtc-builtins.
        SharedLibrary::open({std::filesystem::canonical(library.path())
                                 .replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}",
                                                               version_.first, version_.second))});
    }

    std::string version() const override {
        return fmt::format("NVRTC {}.{}", version_.first, version_.second);
    }

    Compiled compile(const CompileRequest& request, const std::filesystem::path& scratch) override {
        if (request.prebuilt) {
            std::string warnings;
            Compiled compiled = take_prebuilt(request, [&](const std::string& ptx) {
                return assemble_ptx(ptx, request, warnings);
            });
            compiled.log += compiled.variant ? warnings : "";
            return compiled;
        }
        check_architecture(request.target.architecture);
        const TranslationUnit unit = translation_unit(request);
        std::vector<std::string> options = options_for(request, unit, scratch);
        std::string text = unit.preamble;
        if (!unit.preamble.empty() && version_ >= std::pair(12, 8)) {
            text += "#pragma nv_hdrstop\n";
            options.insert(options.end(), {"--pch", "--pch-dir=" + scratch.string(),
                                           "--pch-verbose=false", "--pch-messages=false"});
        }
        text += request.target.backend == Backend::hip ? hip_prelude() : "";
        const bool plain =
            unit.preamble.empty() && !is_relocatable(request) && version_ >= std::pair(12, 4);
        try {
            Compiled compiled = compile_quickly(request, text + unit.body, options, plain);
            read_ptxas_report(request, compiled);
            return compiled;
        } catch (const InputError& not_linked) {
            return {.log = not_linked.what()};
        }
    }

private:
    /// Most kernels need neither textures nor the runtime's declarations, which --minimal leaves
    /// out.
    Compiled compile_quickly(const CompileRequest& request, const std::string& text,
                             const std::vector<std::string>& options, bool may_be_minimal) {
        if (may_be_minimal && !needs_everything_.contains(request.file)) {
            std::vector<std::string> minimal = options;
            minimal.emplace_back("--minimal");
            if (Compiled compiled = compile_with_rtc(api_, request, text, minimal);
                compiled.variant) {
                return compiled;
            }
        }
        const auto link = [&](const std::string& code) {
            return is_relocatable(request) ? link_device_runtime(code, request.target.architecture)
                                           : code;
        };
        Compiled compiled = compile_with_rtc(api_, request, text, options, link);
        if (compiled.variant) {
            needs_everything_.insert(request.file);
        }
        return compiled;
    }

    std::vector<std::string> options_for(const CompileRequest& request, const TranslationUnit& unit,
                                         const std::filesystem::path& scratch) const {
        std::vector<std::string> options = nvidia_options(request, unit.options);
        for (const std::string& folder : request.system_folders) {
            options.push_back("-I" + folder);
        }
        if (!std::filesystem::exists(scratch / "include")) {
            write_c_headers(scratch / "include");
            write_hip_stand_in_headers(scratch / "include");
        }
        // The stand-ins come first, since Debian has the C library's headers among the toolkit's.
        options.insert(
            options.end(),
            {"--gpu-architecture=" + fullest_target(request.target.architecture),
             "--device-as-default-execution-space", "-I" + (scratch / "include").string(),
             "-I" + include_.string(), "-I" + (include_ / "cccl").string()});
        // NVRTC's own cache starts the driver in each process, and leaves out ptxas's report.
        if (version_ >= std::pair(12, 9)) {
            options.emplace_back("--no-cache");
        }
        return options;
    }

    void check_architecture(const std::string& architecture) const {
        int count = 0;
        api_.target_count(&count);
        std::vector<int> known(count);
        api_.targets(known.data());
        const auto names_it = [&](int number) {
            const std::string name = fmt::format("sm_{}", number);
            return architecture == name || architecture == name + "a" || architecture == name + "f";
        };
        if (std::ranges::none_of(known, names_it)) {
            const bool in_cuda_12 =
                !cuda::serves({version_.first, version_.second}, architecture) &&
                cuda::serves({12, 9}, architecture);
            throw InputError(fmt::format("{} does not compile for {}; it knows sm_{}{}", version(),
                                         architecture, fmt::join(known, ", sm_"),
                                         in_cuda_12 ? "; " + how_to_get_toolkit(12) : ""));
        }
    }

    NvrtcApi api_;
    std::pair<int, int> version_;
    std::filesystem::path include_;
    std::set<std::string> needs_everything_;
};

}  // namespace

std::unique_ptr<Compiler> make_nvrtc_compiler(const std::string& architecture) {
    return std::make_unique<NvrtcCompiler>(architecture);
}

}  // namespace warpfit
