#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backend/translation_unit.hpp"
#include "backend_opencl/opencl_backend.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "driver/opencl/devices.hpp"
#include "driver/opencl/program.hpp"

namespace warpfit {
namespace {

using opencl::api;
using opencl::info;

std::optional<std::vector<std::string>> parameter_types(cl_kernel kernel) {
    std::vector<std::string> types(
        info<cl_uint>(api().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
    for (cl_uint index = 0; index < types.size(); ++index) {
        const auto space = info<cl_kernel_arg_address_qualifier>(
            api().clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
        types[index] =
            (space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local " : "") +
            info<std::string>(api().clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
        if (types[index].empty()) {
            return std::nullopt;
        }
    }
    return types;
}

std::string binary_of(cl_program program) {
    std::string binary(info<std::size_t>(api().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES),
                       '\0');
    char* target = binary.data();
    WARPFIT_CL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof(char*), &target, nullptr);
    return binary;
}

class OpenclCompiler final : public Compiler {
public:
    explicit OpenclCompiler(int ordinal) : device_(opencl::devices().at(ordinal)) {}

    std::string version() const override { return opencl::describe(device_).compiler_version; }

    Compiled compile(const CompileRequest& request, const std::filesystem::path&) override {
        if (!context_) {
            context_ = opencl::create_context(device_);
        }
        if (request.prebuilt) {
            return load_prebuilt(request);
        }
        const TranslationUnit unit = translation_unit(request);
        const std::string text = unit.preamble + unit.body;
        const char* start = text.c_str();
        const auto program =
            WARPFIT_CL_CREATE(clCreateProgramWithSource, context_.get(), 1, &start, nullptr);
        try {
            opencl::build(program.get(), device_,
                          "-cl-kernel-arg-info " + options_for(request, unit.options));
        } catch (const Failure& failure) {
            return {.log = failure.what()};
        }
        return describe(program.get(), substitute_defines(request.entry, request.defines));
    }

private:
    /// Throws Failure for a limit on registers that the device cannot apply.
    std::string options_for(const CompileRequest& request, std::vector<std::string> words) const {
        for (const std::string& folder : request.system_folders) {
            words.push_back(folder.find(' ') == std::string::npos ? "-I" + folder
                                                                  : "-I \"" + folder + '"');
        }
        if (request.max_registers > 0) {
            if (info<std::string>(api().clGetDeviceInfo, device_, CL_DEVICE_EXTENSIONS)
                    .find("cl_nv_compiler_options") == std::string::npos) {
                throw Failure(
                    "max_registers cannot be applied: of OpenCL's drivers, only NVIDIA's "
                    "limit a kernel's registers");
            }
            words.push_back(fmt::format("-cl-nv-maxrregcount={}", request.max_registers));
        }
        return fmt::to_string(fmt::join(words, " "));
    }

    static bool is_spirv(const std::string& file) { return file.starts_with("\x03\x02\x23\x07"); }

    opencl::Owned<cl_program> program_of(const std::string& file) const {
        const std::size_t size = file.size();
        if (is_spirv(file)) {
            if (info<std::string>(api().clGetDeviceInfo, device_, CL_DEVICE_IL_VERSION).empty()) {
                throw Failure("it is SPIR-V, which this device's driver does not read");
            }
            return WARPFIT_CL_CREATE(clCreateProgramWithIL, context_.get(), file.data(), size);
        }
        const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
        return WARPFIT_CL_CREATE(clCreateProgramWithBinary, context_.get(), 1, &device_, &size,
                                 &bytes, nullptr);
    }

    Compiled load_prebuilt(const CompileRequest& request) const {
        const std::string& file = request.files.at(request.file);
        // SPIR-V has been preprocessed, so only options for code generation still apply; to a
        // program binary, none do.
        for (const std::string& option : request.options) {
            if (!is_spirv(file) || !option.starts_with("-cl-") || option.starts_with("-cl-std")) {
                return {.log = fmt::format("{}: the option {} cannot be applied to a prebuilt file",
                                           request.file, option)};
            }
        }
        if (request.max_registers > 0) {
            return {.log = request.file + ": max_registers cannot be applied to a prebuilt file"};
        }
        try {
            const auto program = program_of(file);
            opencl::build(program.get(), device_, options_for(request, request.options));
            return describe(program.get(), substitute_defines(request.entry, request.defines));
        } catch (const Failure& failure) {
            return {.log = fmt::format("{} is damaged, or not for this device: {}", request.file,
                                       failure.what())};
        }
    }

    Compiled describe(cl_program program, const std::string& entry) const {
        cl_int result = CL_SUCCESS;
        const opencl::Owned<cl_kernel> kernel(
            api().clCreateKernel(program, entry.c_str(), &result));
        if (result != CL_SUCCESS) {
            return {
                .log = fmt::format(
                    "the entry \"{}\" is not among the program's kernels: {}", entry,
                    info<std::string>(api().clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES))};
        }
        Variant variant{.binary = binary_of(program),
                        .symbol = entry,
                        .resources = opencl::resources(kernel.get(), device_)};
        variant.hash = Hasher().add(variant.binary).add(entry).hash();
        return {.variant = std::move(variant), .parameter_types = parameter_types(kernel.get())};
    }

    cl_device_id device_;
    opencl::Owned<cl_context> context_;
};

}  // namespace

std::unique_ptr<Compiler> make_opencl_compiler(int ordinal) {
    return std::make_unique<OpenclCompiler>(ordinal);
}

}  // namespace warpfit
