#include "backend_cuda/compiler_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "binary/binary.hpp"

namespace warpfit {
namespace {

/// In nvcc these options concern only host code, and NVRTC refuses them.
constexpr std::string_view for_the_host = "O0 O1 O2 O3 Os Ofast g";
/// NVRTC needs none of these, since it takes every function for a device function.
constexpr std::string_view only_for_nvcc =
    "expt-relaxed-constexpr expt-extended-lambda extended-lambda allow-unsupported-compiler";
/// nvcc needs none of these: they only make NVRTC more like it, or quicker.
constexpr std::string_view only_for_nvrtc =
    "default-device device-as-default-execution-space device-int128 device-float128 "
    "builtin-move-forward builtin-initializer-list minimal no-cache";
constexpr std::string_view for_relocation = "rdc relocatable-device-code fgpu-rdc fno-gpu-rdc";

bool is_among(std::string_view name, std::string_view list) {
    return std::ranges::count(split(list, ' '), name) > 0;
}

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

}  // namespace

std::string_view option_name(std::string_view option) {
    option = option.substr(0, option.find('='));
    return option.substr(std::min(option.size(), option.find_first_not_of('-')));
}

bool is_relocatable(const CompileRequest& request) {
    return request.device_launch || !request.linked_files.empty() ||
           std::ranges::any_of(request.options, [](const std::string& option) {
               return is_among(option_name(option), for_relocation) &&
                      (option.ends_with("=true") || option_name(option) == "fgpu-rdc");
           });
}

std::vector<std::string> nvidia_options(const CompileRequest& request,
                                        const std::vector<std::string>& given) {
    const bool offline = request.target.compiler == CompilerKind::offline;
    std::vector<std::string> options;
    for (const std::string& option : given) {
        const std::string_view name = option_name(option);
        if (!name.starts_with('W') && !is_among(name, for_the_host) &&
            !is_among(name, for_relocation) &&
            !is_among(name, offline ? only_for_nvrtc : only_for_nvcc)) {
            options.push_back(option);
        }
    }
    options.emplace_back("--ptxas-options=-v");
    if (is_relocatable(request)) {
        options.emplace_back("--relocatable-device-code=true");
    }
    if (request.max_registers > 0) {
        options.push_back(fmt::format("--maxrregcount={}", request.max_registers));
    }
    return options;
}

void read_ptxas_report(const CompileRequest& request, Compiled& compiled) {
    if (request.entry.empty()) {
        return;
    }
    if (compiled.variant) {
        for (const auto& kernel : read_binary(compiled.log, "the compiler's log").kernels) {
            if (kernel.symbol == compiled.variant->symbol) {
                compiled.variant->resources.spill_bytes = kernel.resources.spill_bytes;
            }
        }
    }
    compiled.log = without_report(compiled.log);
}

}  // namespace warpfit
