#pragma once

#include <array>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "run/bound_variant.hpp"

namespace warpfit::inject {

/// How a launch is to be made. It is valid until the thread's next one.
struct Choice {
    std::string_view symbol;
    BoundVariant* variant = nullptr;  ///< Null if the original goes through,
    std::string_view reason;          ///< and then why.
    bool lacks_substitutes = false;   ///< So no launch of this kernel will be replaced.
    CUfunction original = nullptr;  ///< In the current context, if its variants refused the launch.
};

/// The kernels that one thread has launched. Each thread has its own, so a launch takes no lock.
/// Asking the driver for the current context would double what a launch costs here, so it is asked
/// only for a kernel that is not among the recent ones, and after forget_context().
class KnownKernels {
public:
    explicit KnownKernels(Process& process) : process_(process) {}

    /// `obstacle` is empty, or a reason that the caller has to keep the original.
    Choice choose(const KernelLaunch& launch, std::string_view obstacle);

    bool has_substitutes(CUfunction handle) { return look_up(handle).has_substitutes; }

    /// The thread may have another current context from now on.
    void forget_context() { context_ = unknown_context; }

private:
    static constexpr std::uint64_t unknown_context = UINT64_MAX;
    static constexpr int place_bits = 8;

    struct InContext {
        std::uint64_t context = 0;
        std::vector<BoundVariant> variants;
        std::string why_none;
    };
    struct Kernel {
        std::string symbol;
        bool has_substitutes = false;  ///< By its name alone.
        std::deque<InContext> contexts;
    };

    /// All that a launch needs of a kernel in a context, in one line of the processor's cache.
    struct alignas(64) Recent {
        CUfunction handle = nullptr;
        std::uint64_t context = 0;
        std::span<BoundVariant> variants;
        const Kernel* kernel = nullptr;  ///< Null in a free place.
        std::string_view why_none;
    };

    /// The place that has them, or else the free one where they belong.
    Recent& place_of(CUfunction handle, std::uint64_t context);
    bool is_usable(const Recent& recent) const;
    /// Null if the thread has no context.
    [[gnu::noinline]] const Recent* in_current_context(CUfunction handle);
    [[gnu::noinline]] Kernel& look_up(CUfunction handle);
    [[gnu::cold, gnu::noinline]] const Recent& add_recent(CUfunction handle, std::uint64_t context);
    void clear_recent();
    InContext& bind(CUfunction handle, Kernel& kernel, std::uint64_t context);

    Process& process_;
    PFN_cuCtxGetId_v12000 context_id_ = driver().cuCtxGetId.pointer;
    std::uint64_t context_ = unknown_context;
    std::uint64_t code_changes_ = 0;
    std::unordered_map<CUfunction, Kernel> kernels_;
    std::size_t recent_count_ = 0;
    /// Some of `kernels_`, each at or after the place that its handle and context hash to. At most
    /// half of the places are taken.
    std::array<Recent, 1 << place_bits> recent_{};
    ParameterBuffer buffer_;
};

}  // namespace warpfit::inject
