#include <type_traits>

#include "backend_gpu/c_headers.hpp"
#include "backend_gpu/prebuilt.hpp"
#include "backend_gpu/rtc.hpp"
#include "backend_hip/hip_backend.hpp"
#include "base/shared_library.hpp"
#include "driver/hip/declarations.hpp"
#include "driver/hip/rocm.hpp"

namespace warpfit {
namespace {

struct HiprtcApi {
    using Program = hip::Program;
    using Result = hip::Result;
    static constexpr auto success = hip::success;
    /// ROCm 5 finds a name by comparing its text with the demangled symbols.
    static constexpr bool lowers_any_expression = false;
    // NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is declared here.
#define WARPFIT_DECLARE(member, name, type) std::add_pointer_t<type> member = nullptr;
    WARPFIT_HIPRTC_FUNCTIONS(WARPFIT_DECLARE)
};

SharedLibrary open_hiprtc() {
    // In early ROCm 5 it is part of the runtime's library.
    for (const char* name : {"libhiprtc.so", "libamdhip64.so"}) {
        if (auto library = gpu::open_rocm_library(name)) {
            return *library;
        }
    }
    throw Failure("hiprtc (libhiprtc.so) was not found; install ROCm, or set ROCM_PATH");
}

class HiprtcCompiler final : public Compiler {
public:
    HiprtcCompiler() {
        const SharedLibrary library = open_hiprtc();
#define WARPFIT_BIND(member, name, type) library.bind(api_.member, #name);
        WARPFIT_HIPRTC_FUNCTIONS(WARPFIT_BIND)
        // hiprtcVersion gives 9.0 in every release, so the file's name tells them apart.
        version_ = "hiprtc " + std::filesystem::canonical(library.path()).filename().string();
    }

    std::string version() const override { return version_; }

    Compiled compile(const CompileRequest& request, const std::filesystem::path& scratch) override {
        if (request.prebuilt) {
            return take_prebuilt(request);
        }
        // hiprtc has the runtime's declarations built in, and fails on their header.
        TranslationUnit unit = translation_unit(request, "hip/hip_runtime.h");
        unit.options.insert(unit.options.begin(),
                            {"--gpu-architecture=" + request.target.architecture, "-std=c++17"});
        // One source needs no linking, and hiprtc would give bitcode in place of a code object.
        std::erase(unit.options, "-fgpu-rdc");
        for (const std::string& folder : request.system_folders) {
            unit.options.push_back("-I" + folder);
        }
        const std::filesystem::path headers = scratch / "hiprtc_include";
        if (!exists(headers)) {
            write_c_headers(headers);
        }
        unit.options.push_back("-I" + headers.string());
        Compiled compiled = compile_with_rtc(
            api_, request, unit.preamble + amd_register_limit(request) + unit.body, unit.options);
        enforce_register_limit(request, compiled);
        return compiled;
    }

private:
    HiprtcApi api_;
    std::string version_;
};

}  // namespace

std::string amd_register_limit(const CompileRequest& request) {
    return request.max_registers == 0
               ? ""
               : fmt::format(
                     "#undef __global__\n"
                     "#define __global__ __attribute__((global, amdgpu_num_vgpr({})))\n",
                     request.max_registers);
}

std::unique_ptr<Compiler> make_hiprtc_compiler() { return std::make_unique<HiprtcCompiler>(); }

}  // namespace warpfit
