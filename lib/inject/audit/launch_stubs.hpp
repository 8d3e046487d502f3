#pragma once

#include <array>
#include <atomic>

#include "audit/handlers.hpp"
#include "run/launch_calls.hpp"
#include "run/recent_kernels.hpp"

/// Between two launches, the driver's own code pushes ours out of the processor's caches, and even
/// a jump to another library then takes about 15 ns. So all that a usual launch needs is inlined
/// into handle_launch(), and is laid out to run straight through.
namespace warpfit::inject {

/// Where the thread's routes lead a launch. With both members null, they do not say.
struct Lead {
    Route* route = nullptr;
    CUfunction original = nullptr;  ///< For a launch that no route takes.
};

/// KnownKernels::choose() comes to the same choices, and also gives reasons.
inline Lead find_lead(const KernelLaunch& launch, RecentKernels& recent) {
    if (has_obstacle(launch) || !shared_state.allows_quick_launches ||
        shared_state.open_captures != 0 || shared_state.code_changes != recent.code_changes())
        [[unlikely]] {
        return {};
    }
    const int magnitude = magnitude_of(grid_of(*launch.config));
    const RecentKernels::Entry* entry = recent.find(launch.handle, magnitude);
    if (entry == nullptr) [[unlikely]] {
        if (!shared_state.bypass.holds(launch.handle)) {
            entry = recent.find_in_current_context(launch.handle, magnitude);
        }
        if (entry == nullptr) {
            return {};
        }
    }
    for (Route* route = entry->first_route; route != nullptr; route = route->next) {
        if (!route->covers(*launch.config) || route->state == Route::State::closed) [[unlikely]] {
            continue;
        }
        if (route->state == Route::State::unchecked) [[unlikely]] {
            return {};
        }
        if (route->has_guards || launch.parameters == nullptr) [[unlikely]] {
            const ptx::Mismatch mismatch = route->recall_guards(launch.parameters);
            if (mismatch == ptx::Mismatch::not_loaded) [[unlikely]] {
                return {};
            }
            if (mismatch != ptx::Mismatch::none) {
                continue;
            }
        }
        return {route};
    }
    return {nullptr, entry->original};
}

/// Makes a launch for which the routes have no answer.
[[gnu::noinline]] inline int hand_over(const CUlaunchConfig* config, CUfunction handle,
                                       void** parameters, void** extra, Word function,
                                       bool is_extended) {
    const LaunchCall call{{config, handle, parameters, extra}, function, is_extended};
    return shared_state.bypass.holds(handle) ? call.forward()
                                             : launch_handler.load()(call, this_thread);
}

/// It takes the members of a LaunchCall one by one, so that they come in registers.
[[gnu::noinline, gnu::flatten]] inline int handle_launch(const CUlaunchConfig* config,
                                                         CUfunction handle, void** parameters,
                                                         void** extra, Word function,
                                                         bool is_extended) {
    ThreadState& thread = this_thread;
    const LaunchCall call{{config, handle, parameters, extra}, function, is_extended};
    const auto make = [&](const KernelLaunch& instead) {
        thread.is_inside = true;
        const int result = call.make(instead);
        thread.is_inside = false;
        return result;
    };
    if (!thread.is_inside && thread.recent != nullptr) [[likely]] {
        // A changed launch that fails has done nothing, and the handler finds out why.
        RecentKernels& recent = *thread.recent;
        const auto [route, original] = find_lead(call.launch, recent);
        if (route != nullptr) [[likely]] {
            if (make(route->replace(call.launch, recent.buffer())) == CUDA_SUCCESS) [[likely]] {
                return CUDA_SUCCESS;
            }
        } else if (original != nullptr) {
            const int result = make({config, original, parameters});
            if (result == CUDA_SUCCESS || original == handle) [[likely]] {
                return result;
            }
        }
    }
    return hand_over(config, handle, parameters, extra, function, is_extended);
}

struct LaunchStubs {
    using Function = int (*)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                             unsigned, CUstream, void**, void**);
    static inline constinit std::array<std::atomic<Word>, 8> targets{};

    template <std::size_t Index>
    static int stub(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                    unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                    CUstream stream, void** parameters, void** extra) {
        const CUlaunchConfig config{grid_x,  grid_y,  grid_z,       block_x,
                                    block_y, block_z, shared_bytes, stream};
        return handle_launch(&config, kernel, parameters, extra, targets[Index], false);
    }
};

struct ExtendedLaunchStubs {
    using Function = int (*)(const CUlaunchConfig*, CUfunction, void**, void**);
    static inline constinit std::array<std::atomic<Word>, 8> targets{};

    template <std::size_t Index>
    static int stub(const CUlaunchConfig* config, CUfunction kernel, void** parameters,
                    void** extra) {
        return handle_launch(config, kernel, parameters, extra, targets[Index], true);
    }
};

}  // namespace warpfit::inject
