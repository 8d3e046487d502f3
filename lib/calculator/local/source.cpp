#include "calculator_local/source.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "calculator_local/toolkit_programs.hpp"
#include "spec/includes.hpp"

namespace warpfit::calculator {
namespace {

namespace fs = std::filesystem;

bool is_amd(const std::string& target) { return target.starts_with("gfx"); }

/// Every compiler here has `__global__` as a macro, so no source has to be parsed to be bounded.
std::string bounds_prelude(const std::string& target, const LaunchBounds& bounds) {
    const std::string attributes =
        is_amd(target) ? fmt::format("amdgpu_flat_work_group_size(1, {}), amdgpu_waves_per_eu({})",
                                     bounds.threads, bounds.residents)
                       : fmt::format("launch_bounds({}, {})", bounds.threads, bounds.residents);
    return fmt::format(R"(#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __maxnreg__
#define __maxnreg__(...)
#undef __global__
#define __global__ __attribute__((global, {}))
)",
                       attributes);
}

/// The source and its own headers, under their absolute paths.
CompileRequest request_for(const fs::path& file, const SourceOptions& options) {
    CompileRequest request;
    std::vector<std::string> folders;
    for (const std::string& folder : options.include_folders) {
        folders.push_back(fs::weakly_canonical(fs::absolute(folder)).relative_path());
        request.options.push_back("-I/" + folders.back());
    }
    for (const std::string& define : options.defines) {
        const auto equals = define.find('=');
        request.defines[define.substr(0, equals)] =
            equals == std::string::npos ? "1" : define.substr(equals + 1);
    }
    FileTree tree(file.parent_path(), {});
    const std::string source = tree.require(file.filename().string(), FileTree::Content::text);
    request.file = "/" + source;
    request.files[request.file] = tree.bytes(source);
    for (const std::string& header : gather_headers(tree, source, folders)) {
        request.files["/" + header] = tree.bytes(header);
    }
    return request;
}

[[noreturn]] void throw_compile_error(const std::string& target, std::string_view log) {
    throw InputError(fmt::format("it does not compile for {}:\n{}", target, trim(log)));
}

}  // namespace

std::optional<Backend> language_of(const fs::path& file) {
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".cu" || extension == ".cuh") {
        return Backend::cuda;
    }
    return extension == ".hip" ? std::optional(Backend::hip) : std::nullopt;
}

SourceCompiler::SourceCompiler(fs::path file, SourceOptions options)
    : file_(std::move(file)), options_(std::move(options)) {}

MachineCode SourceCompiler::compile(const std::string& target,
                                    const std::optional<LaunchBounds>& bounds) {
    const std::string prelude = bounds ? bounds_prelude(target, *bounds) : "";
    if (is_amd(target) || language_of(file_) == Backend::hip) {
        return compile_in_worker(target, prelude);
    }
    if (needs_nvcc_) {
        return compile_with_nvcc(target, prelude).value();
    }
    try {
        return compile_in_worker(target, prelude);
    } catch (const std::runtime_error&) {
        // NVRTC is several times quicker, but takes no host code and few standard headers.
        auto code = compile_with_nvcc(target, prelude);
        if (!code) {
            throw;
        }
        needs_nvcc_ = true;
        return std::move(*code);
    }
}

MachineCode SourceCompiler::compile_in_worker(const std::string& target,
                                              const std::string& prelude) {
    CompileRequest request = request_for(file_, options_);
    request.target = {is_amd(target) ? Backend::hip : language_of(file_).value(), target};
    request.files[request.file].insert(0, prelude);
    try {
        Compiled compiled = worker_.compile(request);
        if (!compiled.variant) {
            throw_compile_error(target, compiled.log);
        }
        return {std::move(compiled.variant->binary), worker_.compiler_version(request.target)};
    } catch (const WorkerLost& lost) {
        worker_ = Worker();
        throw Failure(fmt::format(
            "the compiler failed on {} for {}{}: {}", file_.string(), target,
            is_amd(target) ? ", as hiprtc does for an architecture newer than itself" : "",
            lost.what()));
    }
}

std::optional<MachineCode> SourceCompiler::compile_with_nvcc(const std::string& target,
                                                             const std::string& prelude) const {
    const MemoryFile included(prelude);
    std::vector<std::string> arguments = {
        "-cubin", "-arch=" + target, "-x", "cu", fs::absolute(file_), "-include", included.path()};
    for (const std::string& define : options_.defines) {
        arguments.push_back("-D" + define);
    }
    for (const std::string& folder : options_.include_folders) {
        arguments.push_back("-I" + folder);
    }
    auto result = run_toolkit_program("nvcc", arguments);
    if (result && !result->succeeded) {
        throw_compile_error(target, result->log);
    }
    return result ? std::optional(MachineCode{std::move(result->output), "nvcc"}) : std::nullopt;
}

}  // namespace warpfit::calculator
