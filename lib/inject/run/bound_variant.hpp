#pragma once

#include <string>
#include <string_view>

#include "run/process.hpp"
#include "run/route.hpp"

namespace warpfit::inject {

/// One thread's use of a substitute in place of one kernel, in one context and for one range of
/// shapes. It checks the range once, so a launch only has its arguments checked, and its grid
/// worked out if that changes.
class BoundVariant {
public:
    /// `original` is the kernel in this context, and never a CUkernel.
    BoundVariant(Process& process, const Substitute& substitute, const LaunchRange& range,
                 CUfunction original, std::uint64_t context, int sm_count);

    const Substitute& substitute() const { return substitute_; }
    Route& route() { return route_; }

    /// Makes this shape its range, in place of any other.
    void move_range_to(const wire::Shape& shape);
    /// Why it cannot stand in for a launch that its route covers; empty if it can. The first call
    /// loads the variant.
    std::string_view refusal_of(const KernelLaunch& launch);

    /// From now on it refuses every launch.
    void give_up(std::string reason);

private:
    void check_range();
    std::string_view plan();
    void load();

    Route route_;
    const Substitute& substitute_;
    CUfunction original_;
    ptx::LoadedVariant loaded_;
    Process& process_;
    std::uint64_t context_;
    int sm_count_;
    bool has_given_up_ = false;
    std::string refusal_;  ///< Why the route is closed.
};

}  // namespace warpfit::inject
