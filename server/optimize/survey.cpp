#include "optimize/survey.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/error.hpp"
#include "base/mapped_file.hpp"
#include "binary/binary.hpp"
#include "ptx/parser.hpp"

namespace warpfit {
namespace {

ptx::Kernel without_ptx(const CompiledKernel& compiled) {
    ptx::Kernel kernel{.symbol = compiled.symbol};
    kernel.interleave_refusal = missing_ptx_advice(compiled.target);
    kernel.refusals.fill(kernel.interleave_refusal);
    return kernel;
}

unsigned legal_set(const ptx::Kernel& kernel) {
    unsigned bits = 0;
    for (const std::string& refusal : kernel.refusals) {
        bits = 2 * bits + (refusal.empty() ? 1 : 0);
    }
    return bits;
}

}  // namespace

std::string missing_ptx_advice(std::string_view architecture) {
    return fmt::format(
        "the file has no PTX for it; embed it with nvcc -arch=sm_{0} or -gencode "
        "arch=compute_{0},code=compute_{0}, or in CMake with CUDA_ARCHITECTURES {0} and not "
        "{0}-real",
        architecture.substr(architecture.find('_') + 1));
}

std::vector<ptx::Kernel> survey_file(const std::filesystem::path& path) {
    const MappedFile file(path);
    std::vector<ptx::Kernel> kernels;
    // Every source file that uses a template has a copy of its kernel, which is listed once. Static
    // kernels of different files may share a symbol and yet differ.
    std::map<std::string, std::set<unsigned>> listed;
    const std::vector<std::string> texts = read_ptx(file.bytes(), path.string());
    for (std::size_t i = 0; i < texts.size(); ++i) {
        const std::string origin = texts.size() == 1
                                       ? path.string()
                                       : fmt::format("{}: PTX module {}", path.string(), i + 1);
        for (ptx::Kernel& kernel : ptx::survey_kernels(ptx::parse_module(texts[i], origin))) {
            if (listed[kernel.symbol].insert(legal_set(kernel)).second) {
                kernels.push_back(std::move(kernel));
            }
        }
    }
    for (const CompiledKernel& compiled : read_binary(file.bytes(), path.string()).kernels) {
        if (compiled.target.starts_with("sm_") && listed.try_emplace(compiled.symbol).second) {
            kernels.push_back(without_ptx(compiled));
        }
    }
    if (kernels.empty()) {
        throw InputError(
            fmt::format("{}: it has no kernel for an NVIDIA GPU; if a program's kernels are in a "
                        "library, name that",
                        path.string()));
    }
    return kernels;
}

}  // namespace warpfit
