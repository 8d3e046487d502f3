#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>
#include <set>

#include "backend_cuda/cuda_backend.hpp"
#include "backend_cuda/linker.hpp"
#include "backend_cuda/stand_in_headers.hpp"
#include "backend_cuda/toolkit.hpp"
#include "backend_gpu/prebuilt.hpp"
#include "backend_gpu/rtc.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"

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

/// The log without ptxas's report, which describes a success.
std::string without_report(std::string_view log) {
    std::string rest;
    for (const std::string_view line : split(log, '\n')) {
        if (!line.starts_with("ptxas info") && line.find("bytes stack frame") == line.npos) {
            rest.append(line).append("\n");
        }
    }
    return std::string(trim(rest));
}

class NvrtcCompiler final : public Compiler {
public:
    NvrtcCompiler() {
        const SharedLibrary library = open_toolkit_library("libnvrtc.so");
#define WARPFIT_BIND(member, name) library.bind(api_.member, #name);
        WARPFIT_NVRTC_FUNCTIONS(WARPFIT_BIND)
        api_.version(&version_.first, &version_.second);
        include_ =
            std::filesystem::canonical(library.path()).parent_path().parent_path() / "include";
        // Some installations lack the run path by which NVRTC finds its other half.
        SharedLibrary::open({std::filesystem::canonical(library.path())
                                 .replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}",
                                                               version_.first, version_.second))});
    }

    std::string version() const override {
        return fmt::format("NVRTC {}.{}", version_.first, version_.second);
    }

    Compiled compile(const CompileRequest& request, const std::filesystem::path& scratch) override {
        const std::string& architecture = request.target.architecture;
        if (request.prebuilt) {
            return take_prebuilt(
                request, [&](const std::string& ptx) { return assemble_ptx(ptx, architecture); });
        }
        check_architecture(architecture);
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
            unit.preamble.empty() && !request.device_launch && version_ >= std::pair(12, 4);
        Compiled compiled = compile_quickly(request, text + unit.body, options, plain);
        if (compiled.variant && request.device_launch) {
            compiled.variant->binary = link_device_runtime(compiled.variant->binary, architecture);
        }
        if (compiled.variant && !request.entry.empty()) {
            // Only the report tells spills from the rest of the stack frame.
            for (const auto& kernel : read_binary(compiled.log, "NVRTC's log").kernels) {
                if (kernel.symbol == compiled.variant->symbol) {
                    compiled.variant->resources.spill_bytes = kernel.resources.spill_bytes;
                }
            }
        }
        compiled.log = request.entry.empty() ? compiled.log : without_report(compiled.log);
        return compiled;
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
        Compiled compiled = compile_with_rtc(api_, request, text, options);
        if (compiled.variant) {
            needs_everything_.insert(request.file);
        }
        return compiled;
    }

    std::vector<std::string> options_for(const CompileRequest& request, const TranslationUnit& unit,
                                         const std::filesystem::path& scratch) const {
        std::vector<std::string> options = unit.options;
        options.insert(options.end(),
                       {"--gpu-architecture=" + request.target.architecture, "--ptxas-options=-v",
                        "--device-as-default-execution-space", "-I" + include_.string(),
                        "-I" + (include_ / "cccl").string()});
        if (!std::filesystem::exists(scratch / "include")) {
            write_stand_in_headers(scratch / "include");
        }
        options.push_back("-I" + (scratch / "include").string());
        if (request.device_launch) {
            options.emplace_back("--relocatable-device-code=true");
        }
        if (request.max_registers > 0) {
            options.push_back(fmt::format("--maxrregcount={}", request.max_registers));
        }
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
            throw InputError(fmt::format("{} does not compile for {}; it knows sm_{}", version(),
                                         architecture, fmt::join(known, ", sm_")));
        }
    }

    NvrtcApi api_;
    std::pair<int, int> version_;
    std::filesystem::path include_;
    std::set<std::string> needs_everything_;
};

}  // namespace

std::unique_ptr<Compiler> make_nvrtc_compiler() { return std::make_unique<NvrtcCompiler>(); }

}  // namespace warpfit
