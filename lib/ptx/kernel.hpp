#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/module.hpp"
#include "ptx_launch/launch_rule.hpp"

/// Which rewrites of a kernel are legal, and the PTX of its variants. A rewrite is legal if the
/// variant runs every original thread, with its original ids, in an order that CUDA could have
/// chosen.
namespace warpfit::ptx {

struct Kernel {
    std::string symbol;
    /// In the order of Rewrite: empty if it is legal, and otherwise why not, as in "it uses a
    /// barrier (bar.sync, line 42)". A rewrite that would change nothing is refused too.
    std::array<std::string, rewrite_names.size()> refusals;
    /// Why `coarsen` cannot interleave; empty if it can.
    std::string interleave_refusal;
    /// What `constants` can fix. A pointer that is only stored or compared may be among them.
    std::vector<Slot> scalars;

    struct Plans;
    std::shared_ptr<const Plans> plans;  ///< For `make_variant`. Null if every rewrite is refused.

    const std::string& refusal(Rewrite rewrite) const {
        return refusals[static_cast<std::size_t>(rewrite)];
    }
    bool allows(Rewrite rewrite) const { return refusal(rewrite).empty(); }
};

/// The result does not refer to the module. Throws NotFound if the module defines no such kernel.
/// A kernel whose analysis would take more than some seconds is refused as too large.
Kernel analyse_kernel(const Module& module, std::string_view symbol);

/// All of a module's kernels, without their `plans`, in time linear in the module's size.
std::vector<Kernel> survey_kernels(const Module& module);

struct RewrittenKernel {
    std::string ptx;  ///< A module that holds only the variant, under the kernel's symbol.
    LaunchRule rule;
};

/// The same variant always gives the same text. Several threads may call this at once.
/// Throws InputError if the variant is malformed, or uses a rewrite that is refused.
RewrittenKernel make_variant(const Kernel& kernel, const Variant& variant);

}  // namespace warpfit::ptx
