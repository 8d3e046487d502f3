#include "backend_cuda/ptx_assembler.hpp"

#include <fmt/format.h>

#include "backend_cuda/compiler_options.hpp"
#include "backend_cuda/toolkit.hpp"
#include "backend_gpu/offline_build.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"

namespace warpfit {
namespace {

// In the worker's working folder, which is its own.
constexpr const char* ptx_file = "kernel.ptx";
constexpr const char* cubin_file = "kernel.cubin";

void add_assembler_option(const std::string& option, std::vector<std::string>& words) {
    const std::string_view name = option_name(option);
    const std::string value = option.substr(option.find('=') + 1);
    if (name == "Xptxas" || name == "ptxas-options") {
        for (const std::string_view part : split(value, ',')) {
            words.emplace_back(part);
        }
    } else if (name == "maxrregcount") {
        words.push_back("-maxrregcount=" + value);
    } else if (name == "lineinfo" || name == "generate-line-info") {
        words.emplace_back("-lineinfo");
    } else if (name == "O0" || name == "O1" || name == "O2" || name == "O3") {
        words.push_back(fmt::format("-{}", name));
    } else {
        throw InputError(
            fmt::format("the option {} cannot be applied to PTX, which takes -O0 to -O3, "
                        "-maxrregcount=, -lineinfo and -Xptxas=",
                        option));
    }
}

}  // namespace

std::string assemble_ptx(const std::string& ptx, const CompileRequest& request,
                         std::string& warnings) {
    const std::string& architecture = request.target.architecture;
    std::vector<std::string> words = {find_toolkit_program("ptxas", architecture), ptx_file, "-o",
                                      cubin_file, "-arch=" + fullest_target(architecture)};
    for (const std::string& option : request.options) {
        add_assembler_option(option, words);
    }
    if (request.max_registers > 0) {
        words.push_back(fmt::format("-maxrregcount={}", request.max_registers));
    }
    write_file(ptx_file, ptx);
    const ProgramOutput run = run_compiler(words);
    if (run.status != 0) {
        const std::string prefix = fmt::format("ptxas {}, ", ptx_file);
        std::string log;
        for (std::string_view line : split(trim(run.errors), '\n')) {
            line.remove_prefix(line.starts_with(prefix) ? prefix.size() : 0);
            log.append("\n").append(line);
        }
        throw InputError(fmt::format("it does not assemble for {}:{}", architecture, log));
    }
    warnings += run.errors;
    return read_file(cubin_file, std::uint64_t{1} << 30);
}

}  // namespace warpfit
