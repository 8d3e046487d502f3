#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/mapped_file.hpp"
#include "calculator/calculator.hpp"
#include "calculator_local/source.hpp"

namespace warpfit::calculator {

/// The kernels of any file that the calculator takes, compiled or assembled where they have to be.
class KernelFile {
public:
    /// `-` is standard input. A source needs at least one target. Throws InputError.
    KernelFile(const std::string& path, const SourceOptions& options,
               const std::vector<Target>& targets);

    const Binary& binary() const { return binary_; }
    const std::vector<std::string>& compilers() const { return compilers_; }

    /// The cubin or code object that holds one of its kernels; empty if the file is a log.
    std::string code_of(const CompiledKernel& kernel) const;

    /// Whether the kernel came from a source or PTX, so that bounded() can build it again.
    bool was_built(const CompiledKernel& kernel) const;
    /// The kernels of its module, built again under these bounds. Throws InputError.
    std::vector<CompiledKernel> bounded(const CompiledKernel& kernel, const LaunchBounds& bounds);

private:
    struct Module {
        std::string target;
        std::string ptx;  ///< Empty for a source.
        std::string code;
    };

    void assemble_what_is_missing(const std::vector<Target>& targets);
    void add_ptx(const std::string& ptx, const std::string& target);
    void add(const std::string& target, const std::string& ptx, MachineCode code);

    std::string path_;
    MappedFile file_;
    CompileWorker worker_;
    std::optional<SourceCompiler> source_;
    Binary binary_;
    /// The file's own images come first, and then these, in CompiledKernel::image.
    std::vector<Module> built_;
    std::size_t first_built_ = 0;
    std::vector<std::string> compilers_;
};

}  // namespace warpfit::calculator
