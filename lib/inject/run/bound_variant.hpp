#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "run/process.hpp"

namespace warpfit::inject {

/// A launch that the program asks for, directly or as a node of a graph.
struct KernelLaunch {
    CUfunction handle = nullptr;  ///< It may be a CUkernel.
    wire::Shape shape;
    void** parameters = nullptr;
};

bool was_tuned_for(const Substitute& substitute, const wire::Shape& shape);
inline constexpr std::string_view untuned_shape =
    "the grid, block or shared memory is none for which the variant was tuned";

/// One thread's use of a substitute in place of one kernel in one context. It remembers its plan
/// for the last shape, so a launch like the last one only has its arguments checked.
class BoundVariant {
public:
    BoundVariant(Process& process, const Substitute& substitute, CUfunction handle,
                 std::uint64_t context, int sm_count);

    const Substitute& substitute() const { return substitute_; }

    /// Why it cannot stand in for this launch; empty if it can, and replacement() is then ready.
    /// The variant is loaded at the first launch that is in its ranges.
    std::string_view refusal_of(const KernelLaunch& launch);
    /// It points into the last launch's parameters.
    const KernelLaunch& replacement() const { return replacement_; }

    /// From now on it refuses every launch.
    void give_up(std::string reason) { failure_ = std::move(reason); }

private:
    /// How the variant suits one block and amount of shared memory.
    struct Fit {
        ptx::Extent block;
        std::uint32_t shared_bytes;
        std::uint32_t blocks_at_once = 0;
        std::string_view misfit;  ///< Empty if it does.
    };

    void adopt(const wire::Shape& shape);
    std::string_view plan_for(const wire::Shape& shape);
    [[gnu::cold, gnu::noinline]] const Fit& add_fit(const wire::Shape& shape);
    void load();

    Process& process_;
    const Substitute& substitute_;
    CUfunction original_;
    std::uint64_t context_;
    int sm_count_;
    std::string failure_;
    ptx::LoadedVariant loaded_;

    std::vector<Fit> fits_;
    std::optional<wire::Shape> planned_shape_;
    std::string_view shape_refusal_;
    ptx::VariantLaunch plan_;
    std::vector<const void*> parameters_;
    KernelLaunch replacement_;
};

}  // namespace warpfit::inject
