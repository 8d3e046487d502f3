#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "run/parameter_buffer.hpp"
#include "run/pointer_checks.hpp"
#include "run/process.hpp"

namespace warpfit::inject {

/// A launch of a kernel, directly or as a node of a graph.
struct KernelLaunch {
    CUfunction handle = nullptr;  ///< It may be a CUkernel.
    wire::Shape shape;
    void** parameters = nullptr;
    void** extra = nullptr;  ///< A variant's parameters are here instead.
};

/// One thread's use of a substitute in place of one kernel in one context. It checks each range of
/// shapes once, so a launch only has its arguments checked, and its grid worked out if that
/// changes.
class alignas(64) BoundVariant {
public:
    BoundVariant(Process& process, ParameterBuffer& buffer, const Substitute& substitute,
                 CUfunction handle, std::uint64_t context, int sm_count);

    const Substitute& substitute() const { return substitute_; }
    /// The original kernel in this context; never a CUkernel.
    CUfunction original() const { return original_; }

    /// Why it cannot stand in for this launch; empty if it can, and replacement() is then ready.
    /// The variant is loaded at the first launch that is in its ranges.
    std::string_view refusal_of(const KernelLaunch& launch);
    const KernelLaunch& replacement() const { return replacement_; }

    /// From now on it refuses every launch.
    void give_up(std::string reason);

private:
    /// How the variant makes the launches of one range.
    struct Route {
        LaunchRange range;
        ptx::Extent block{};
        ptx::GridMapping grids;
        std::optional<std::string_view> refusal;  ///< Unset until checked; empty if there is none.
    };

    /// Returns a refusal, or else makes this the `shape_`.
    [[gnu::flatten, gnu::noinline]] std::string_view take_shape(const wire::Shape& shape);
    [[gnu::cold, gnu::noinline]] Route& replace_routes(const wire::Shape& shape);
    [[gnu::cold, gnu::noinline]] void check(Route& route);
    std::string_view plan(Route& route);
    void load();

    // What every launch reads comes first.
    std::optional<wire::Shape> shape_;  ///< The original's, for which the next two are ready.
    ptx::Geometry geometry_;
    KernelLaunch replacement_;
    ParameterBuffer& buffer_;
    std::vector<std::pair<ptx::Slot, std::uint64_t>> fixed_scalars_;
    bool has_guards_;  ///< On its scalars or pointers.
    CUfunction original_;
    ParameterPacking packing_;
    PointerChecks pointer_checks_;

    std::vector<Route> routes_;
    const Substitute& substitute_;
    ptx::LoadedVariant loaded_;
    Process& process_;
    std::uint64_t context_;
    int sm_count_;
    std::string failure_;
};

}  // namespace warpfit::inject
