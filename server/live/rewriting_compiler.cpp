#include "live/rewriting_compiler.hpp"

#include <fmt/format.h>

#include "base/version.hpp"
#include "live/rewrite_space.hpp"

namespace warpfit {
namespace {

class RewritingCompiler final : public Compiler {
public:
    RewritingCompiler(const LiveJob& job, std::unique_ptr<Compiler> assembler)
        : job_(job), assembler_(std::move(assembler)) {}

    std::string version() const override {
        return fmt::format("{} after the rewrites of warpfit {}", assembler_->version(),
                           warpfit::version());
    }

    Compiled compile(const CompileRequest& request, const std::filesystem::path& scratch) override {
        if (request.file != rewrites_file) {
            return assembler_->compile(request, scratch);
        }
        if (!kernel_) {
            kernel_ = analyse_kernel(job_);
        }
        const ptx::Variant variant = variant_of(job_, request.defines);
        CompileRequest assembly{.target = request.target,
                                .file = "variant.ptx",
                                .entry = job_.symbol,
                                .prebuilt = true};
        try {
            assembly.files[assembly.file] = make_variant(*kernel_, variant).ptx;
        } catch (const InputError& refusal) {
            return {.log = refusal.what()};
        }
        Compiled compiled = assembler_->compile(assembly, scratch);
        if (!compiled.variant && variant == ptx::Variant()) {
            compiled.log +=
                "\nIf the program was built with a newer CUDA toolkit, set CUDA_HOME to that one.";
        }
        // The parameters are the program's, so there is nothing to hold against the spec's.
        compiled.parameter_sizes.reset();
        return compiled;
    }

private:
    const LiveJob& job_;
    std::unique_ptr<Compiler> assembler_;
    std::optional<ptx::Kernel> kernel_;
};

}  // namespace

std::unique_ptr<Compiler> make_rewriting_compiler(const LiveJob& job,
                                                  std::unique_ptr<Compiler> assembler) {
    return std::make_unique<RewritingCompiler>(job, std::move(assembler));
}

}  // namespace warpfit
