#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ptx_launch/grid_mapping.hpp"
#include "ptx_launch/mismatch.hpp"
#include "ptx_launch/variant.hpp"

/// How to launch a rewritten kernel in place of the original. None of this needs the parser.
namespace warpfit::ptx {

/// A parameter or variable from which a kernel derives addresses.
struct Pointer {
    Slot slot;                              ///< Where it is, unless it is a variable.
    std::optional<std::uint32_t> variable;  ///< Its place in `LaunchRule::variables`.
    /// It is only ever added to other pointers, as a `size_t` offset would be.
    bool may_be_number = false;
};

/// The driver gives out no address below 4 GiB.
inline constexpr std::uint64_t lowest_address = std::uint64_t{1} << 32;

/// Whether a value, positive or negative, is too small to be an address.
constexpr bool is_offset(std::uint64_t value) {
    return value + lowest_address < 2 * lowest_address;
}

/// The most pointers that the analysis follows in one kernel.
inline constexpr std::size_t most_pointers = 250;

/// When a variant may stand in for its kernel, and what it needs then.
///
/// The variant takes the kernel's parameters, then `VariantLaunch::geometry`, and then, if there
/// are `variables`, `LoadedVariant::variables` as one array. It takes the same stream and dynamic
/// shared memory, and needs the attributes that the program has set on the original.
struct LaunchRule {
    Variant variant;
    std::uint32_t parameter_count = 0;  ///< Of the original kernel.
    /// The limits on the original block. A launch that breaks the kernel's own must still fail.
    std::uint32_t max_threads = 1024;
    Extent required_block{};
    /// The `__device__` and `__constant__` variables that it uses. It has no copies of them, and
    /// reaches those of the original module by address.
    std::vector<std::string> variables;
    std::vector<Pointer> pointers;
    /// Pairs of `pointers` that must point into different allocations.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> apart;
    /// The kernel's blocks may wait for each other. Then the variant may stand in only where a
    /// multiprocessor holds at least as many of its blocks as of the original's.
    bool blocks_may_wait = false;
};

/// What is found once, when a variant is loaded into a context.
struct LoadedVariant {
    /// The number of multiprocessors times the variant's blocks on each; for `persistent`.
    std::uint32_t blocks_at_once = 0;
    /// `CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK`. With more registers, it is below the original's.
    std::uint32_t max_threads = 1024;
    /// What `cuModuleGetGlobal` gives, in the original module, for each of the rule's `variables`.
    std::vector<std::uint64_t> variables;
    /// The start of the allocation that holds an address, or 0 if it is not known. Two mappings of
    /// the same memory must get the same answer, or 0. It must not throw.
    std::function<std::uint64_t(std::uint64_t)> allocation_of;
};

/// The launch that the program asked for.
struct OriginalLaunch {
    Extent grid{};
    Extent block{};
    const void* const* parameters = nullptr;  ///< As `cuLaunchKernel` takes them.
    bool cooperative_or_clustered = false;
};

struct VariantLaunch {
    Mismatch mismatch = Mismatch::none;  ///< Unless this is `none`, the rest means nothing.
    Extent grid{};
    Extent block{};
    Geometry geometry;
};

/// Checks every guard of the rule, and gives the launch that runs exactly the original's threads.
/// It allocates nothing and calls nothing but `allocation_of`.
VariantLaunch plan_launch(const LaunchRule& rule, const LoadedVariant& loaded,
                          const OriginalLaunch& original) noexcept;

/// Fills `parameters`, for which `parameter_count + 2` places are enough, with the variant's, as
/// `cuLaunchKernel` takes them. They point into the other arguments.
void list_parameters(const LaunchRule& rule, const LoadedVariant& loaded,
                     const OriginalLaunch& original, const VariantLaunch& launch,
                     const void** parameters) noexcept;

/// The first part of plan_launch(). It does not read the parameters, so its result holds for every
/// launch of the same shape. If it accepts two grids, it accepts all that lie between them along
/// each axis.
VariantLaunch plan_shape(const LaunchRule& rule, const LoadedVariant& loaded,
                         const OriginalLaunch& original) noexcept;

/// Why the variant cannot stand in, given how many of its blocks and of the original's fit on one
/// multiprocessor; empty if it can.
std::string_view describe_misfit(const LaunchRule& rule, int variant_blocks,
                                 int original_blocks) noexcept;

/// Nothing if the ids of a valid launch would not fit the variant's 32-bit arithmetic.
std::optional<Geometry> geometry_of(const Variant& variant, const Extent& grid,
                                    const Extent& block) noexcept;

}  // namespace warpfit::ptx
