#include "calculator_local/source.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "spec/includes.hpp"

namespace warpfit::calculator {
namespace {

namespace fs = std::filesystem;

bool is_amd(const std::string& target) { return target.starts_with("gfx"); }

/// Text that gives every kernel of a source these launch bounds. All compilers define `__global__`
/// as a macro, so redefining it does that without parsing the source.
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

/// The sources and their own headers, under their paths from the root.
CompileRequest request_for(const fs::path& file, const SourceOptions& options) {
    CompileRequest request{.options = options.options};
    std::vector<std::string> folders;
    for (const std::string& given : options.include_folders) {
        if (const fs::path folder = fs::weakly_canonical(fs::absolute(given));
            is_system_path(folder)) {
            request.system_folders.push_back(folder);
        } else {
            request.options.push_back("-I" + folders.emplace_back(folder.relative_path()));
        }
    }
    for (const std::string& define : options.defines) {
        const auto equals = define.find('=');
        request.defines[define.substr(0, equals)] =
            equals == std::string::npos ? "1" : define.substr(equals + 1);
    }
    FileTree tree(file.parent_path(), {});
    request.file = tree.require(file.filename().string(), FileTree::Content::text);
    std::vector<std::string> sources = {request.file};
    for (const std::string& other : options.linked_files) {
        request.linked_files.push_back(sources.emplace_back(
            tree.require(fs::absolute(other).string(), FileTree::Content::text)));
    }
    for (const auto& paths : {sources, gather_headers(tree, sources, folders, options.options)}) {
        for (const std::string& path : paths) {
            request.files[path] = tree.bytes(path);
        }
    }
    return request;
}

}  // namespace

std::optional<Backend> language_of(const fs::path& file) {
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".cu" || extension == ".cuh") {
        return Backend::cuda;
    }
    return extension == ".hip" ? std::optional(Backend::hip) : std::nullopt;
}

SourceCompiler::SourceCompiler(CompileWorker& worker, fs::path file, SourceOptions options)
    : worker_(worker), file_(std::move(file)), options_(std::move(options)) {}

MachineCode SourceCompiler::compile(const std::string& target,
                                    const std::optional<LaunchBounds>& bounds) {
    CompileRequest request = request_for(file_, options_);
    const Backend vendor = is_amd(target) ? Backend::hip : Backend::cuda;
    request.target = {is_amd(target) ? Backend::hip : language_of(file_).value(), target};
    request.files[request.file].insert(0, bounds ? bounds_prelude(target, *bounds) : "");
    const bool known = chosen_.contains(vendor);
    request.target.compiler = known ? chosen_[vendor] : CompilerKind::runtime;
    Build build = known ? worker_.build(request)
                        : worker_.build_with_either(
                              request, [&](CompilerKind kind) { chosen_[vendor] = kind; });
    if (!build.compiled.variant) {
        throw InputError(
            fmt::format("it does not compile for {}:\n{}", target, trim(build.compiled.log)));
    }
    // The answer names an offline compiler without its version.
    const std::string& version = build.compiler_version;
    const bool offline = chosen_[vendor] == CompilerKind::offline;
    return {std::move(build.compiled.variant->binary),
            offline ? version.substr(0, version.find(' ')) : version,
            std::move(build.compiled.log)};
}

}  // namespace warpfit::calculator
