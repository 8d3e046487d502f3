#include "calculator_local/kernel_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "calculator_local/ptx.hpp"

namespace warpfit::calculator {
namespace {

/// ptxas takes some seconds for each megabyte.
constexpr std::size_t max_ptx_bytes = std::size_t{64} << 20;

std::set<std::string> compiler_targets(const std::vector<Target>& targets) {
    std::set<std::string> names;
    for (const Target& target : targets) {
        names.insert(std::string(target.arch->name) + target.suffix);
    }
    return names;
}

void check_ptx_size(const std::vector<std::string>& modules) {
    std::size_t bytes = 0;
    for (const std::string& ptx : modules) {
        bytes += ptx.size();
    }
    if (bytes > max_ptx_bytes) {
        throw InputError(fmt::format("it has {} MiB of PTX to assemble, past the limit of {} MiB",
                                     bytes >> 20, max_ptx_bytes >> 20));
    }
}

/// Gives each kernel the warnings that the log has for it, and returns the others.
std::vector<std::string> hand_out_warnings(std::string_view log,
                                           std::vector<CompiledKernel>& kernels) {
    std::map<std::string_view, CompiledKernel*> by_symbol;
    for (CompiledKernel& kernel : kernels) {
        by_symbol[kernel.symbol] = &kernel;
    }
    Binary logged = read_log(log);
    for (CompiledKernel& kernel : logged.kernels) {
        if (const auto found = by_symbol.find(kernel.symbol); found != by_symbol.end()) {
            found->second->warnings = std::move(kernel.warnings);
        }
    }
    return std::move(logged.warnings);
}

}  // namespace

KernelFile::KernelFile(const std::string& path, const SourceOptions& options,
                       const std::vector<Target>& targets)
    : path_(path), file_(path == "-" ? "/dev/stdin" : path) {
    if (language_of(path)) {
        source_.emplace(worker_, path, options);
    } else if (options != SourceOptions{}) {
        throw InputError(path +
                         ": -D, -I, --option and --link apply only to a .cu, .cuh or .hip file");
    } else {
        binary_ = read_binary(file_.bytes(), path);
    }
    for (const CompiledKernel& kernel : binary_.kernels) {
        first_built_ = std::max(first_built_, kernel.image + 1);
    }
    try {
        if (!source_) {
            assemble_what_is_missing(targets);
            return;
        }
        for (const std::string& target : compiler_targets(targets)) {
            add(target, "", source_->compile(target));
        }
        if (binary_.kernels.empty()) {
            throw InputError("it defines no kernel; a template counts once it is instantiated");
        }
    } catch (const InputError& error) {
        throw InputError(path + ": " + error.what());
    }
}

void KernelFile::assemble_what_is_missing(const std::vector<Target>& targets) {
    if (targets.empty() && binary_.kernels.empty()) {
        check_ptx_size(binary_.ptx);
        for (const std::string& ptx : std::exchange(binary_.ptx, {})) {
            add_ptx(ptx, ptx_target(ptx));
        }
    }
    std::set<std::string> missing = compiler_targets(targets);
    std::erase_if(missing, [&](const std::string& target) {
        const auto runs = [&](const CompiledKernel& each) { return runs_on(each.target, target); };
        return !target.starts_with("sm_") || std::ranges::any_of(binary_.kernels, runs);
    });
    if (missing.empty()) {
        return;
    }
    if (binary_.kernels.empty()) {
        binary_.ptx.clear();
    }
    for (const std::string& target : missing) {
        const std::vector<std::string> modules = read_ptx(file_.bytes(), path_, target);
        check_ptx_size(modules);
        for (const std::string& ptx : modules) {
            add_ptx(ptx, target);
        }
    }
}

void KernelFile::add_ptx(const std::string& ptx, const std::string& target) {
    add(target, ptx, assemble(worker_, ptx, target));
}

void KernelFile::add(const std::string& target, const std::string& ptx, MachineCode code) {
    std::vector<CompiledKernel> kernels = read_binary(code.bytes, "the compiled code").kernels;
    for (std::string& warning : hand_out_warnings(code.log, kernels)) {
        binary_.warnings.push_back(std::move(warning));
    }
    for (CompiledKernel& kernel : kernels) {
        kernel.image = first_built_ + built_.size();
        kernel.target = target.starts_with("sm_") ? target : kernel.target;
        binary_.kernels.push_back(std::move(kernel));
    }
    built_.push_back({target, ptx, std::move(code.bytes)});
    if (std::ranges::find(compilers_, code.compiler) == compilers_.end()) {
        compilers_.push_back(code.compiler);
    }
}

bool KernelFile::was_built(const CompiledKernel& kernel) const {
    return kernel.image >= first_built_;
}

std::string KernelFile::code_of(const CompiledKernel& kernel) const {
    return was_built(kernel) ? built_.at(kernel.image - first_built_).code
                             : device_code_of(file_.bytes(), kernel);
}

std::vector<CompiledKernel> KernelFile::bounded(const CompiledKernel& kernel,
                                                const LaunchBounds& bounds) {
    const Module& module = built_.at(kernel.image - first_built_);
    const std::string code =
        source_ ? source_->compile(module.target, bounds).bytes
                : assemble(worker_, with_launch_bounds(module.ptx, bounds), module.target).bytes;
    return read_binary(code, "the compiled code").kernels;
}

}  // namespace warpfit::calculator
