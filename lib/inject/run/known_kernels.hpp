#pragma once

#include <list>
#include <map>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>

#include "run/bound_variant.hpp"
#include "run/recent_kernels.hpp"

namespace warpfit::inject {

/// How a launch is to be made. It is valid until the thread's next one.
struct Choice {
    std::string_view symbol;
    BoundVariant* variant = nullptr;  ///< Null if the original goes through,
    std::string_view reason;          ///< and then why.
    bool lacks_substitutes = false;   ///< So no launch of this kernel will be replaced.
    KernelLaunch replacement;         ///< The variant's launch.
};

/// The kernels that one thread has launched. Each thread has its own, so a launch takes no lock.
class KnownKernels {
public:
    explicit KnownKernels(Process& process);

    /// `obstacle` is empty, or a reason that the caller has to keep the original. Without one, the
    /// kernel becomes one of the recent ones.
    Choice choose(const KernelLaunch& launch, std::string_view obstacle);

    bool has_substitutes(CUfunction handle) { return look_up(handle).has_substitutes; }
    RecentKernels& recent() { return recent_; }

private:
    struct InContext {
        explicit InContext(std::pmr::memory_resource* arena) : variants(arena) {}
        Route* first_route_for(int magnitude);

        CUfunction original = nullptr;  ///< As in RecentKernels::Entry.
        std::pmr::list<BoundVariant> variants;
        std::string why_none;  ///< For a launch that is in no variant's range.
    };
    struct Kernel {
        std::string symbol;
        bool has_substitutes = false;  ///< By its name alone.
        std::map<std::uint64_t, InContext> contexts;
    };

    Kernel& look_up(CUfunction handle);
    InContext& bind(CUfunction handle, Kernel& kernel, std::uint64_t context);
    /// Appends one for each of the substitute's ranges, and links each route to the one before.
    void add_variants(InContext& bound, const Substitute& substitute, std::uint64_t context,
                      int sm_count);

    Process& process_;
    std::pmr::monotonic_buffer_resource arena_{16 << 10};  ///< It keeps the routes on few pages.
    std::unordered_map<CUfunction, Kernel> kernels_;
    RecentKernels recent_;
};

}  // namespace warpfit::inject
