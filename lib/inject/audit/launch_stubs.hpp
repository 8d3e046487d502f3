#pragma once

#include <array>
#include <atomic>

#include "audit/handlers.hpp"
#include "run/launch_calls.hpp"
#include "run/recent_kernels.hpp"

/// Between two launches, the driver's own code pushes ours out of the processor's caches, and even
/// a jump to another library then takes about 15 ns. So all that a usual launch needs is inlined
/// into its stub.
namespace warpfit::inject {

/// Puts in `instead` what to hand to the driver for a launch, if the thread's routes already say.
/// Otherwise it returns false, and the launch needs libwarpfit_run.so. KnownKernels::choose() comes
/// to the same choices, and also gives reasons.
inline bool redirect(const KernelLaunch& launch, RecentKernels& recent, KernelLaunch& instead) {
    if (!shared_state.allows_quick_launches || shared_state.open_captures != 0 ||
        shared_state.code_changes != recent.code_changes() || has_obstacle(launch)) [[unlikely]] {
        return false;
    }
    const RecentKernels::Entry* const entry = recent.find(launch.handle);
    if (entry == nullptr) [[unlikely]] {
        return false;
    }
    for (Route* route = entry->first_route; route != nullptr; route = route->next) {
        if (!route->covers(*launch.config) || route->state == Route::State::closed) [[unlikely]] {
            continue;
        }
        if (route->state == Route::State::unchecked) [[unlikely]] {
            return false;
        }
        if (route->has_guards || launch.parameters == nullptr) {
            const ptx::Mismatch mismatch = route->recall_guards(launch.parameters);
            if (mismatch == ptx::Mismatch::not_loaded) [[unlikely]] {
                return false;
            }
            if (mismatch != ptx::Mismatch::none) {
                continue;
            }
        }
        instead = route->replace(launch, recent.buffer());
        return true;
    }
    instead = {launch.config, entry->original, launch.parameters};
    return true;
}

inline int handle_launch(const KernelLaunch& launch, Word function, bool is_extended) {
    ThreadState& thread = this_thread;
    if (KernelLaunch instead; !thread.is_inside && thread.recent != nullptr &&
                              redirect(launch, *thread.recent, instead)) [[likely]] {
        thread.is_inside = true;
        const int result = LaunchCall{instead, function, is_extended}.forward();
        thread.is_inside = false;
        // A changed launch that fails has done nothing, and the handler finds out why.
        if (result == CUDA_SUCCESS || instead.handle == launch.handle) [[likely]] {
            return result;
        }
    }
    return launch_handler.load()({launch, function, is_extended}, thread);
}

struct LaunchStubs {
    using Function = int (*)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                             unsigned, CUstream, void**, void**);
    static inline constinit std::array<std::atomic<Word>, 8> targets{};

    template <std::size_t Index>
    [[gnu::flatten]] static int stub(CUfunction kernel, unsigned grid_x, unsigned grid_y,
                                     unsigned grid_z, unsigned block_x, unsigned block_y,
                                     unsigned block_z, unsigned shared_bytes, CUstream stream,
                                     void** parameters, void** extra) {
        const Word function = targets[Index];
        if (shared_state.bypass.holds(kernel)) {
            return function_at<Function>(function)(kernel, grid_x, grid_y, grid_z, block_x, block_y,
                                                   block_z, shared_bytes, stream, parameters,
                                                   extra);
        }
        const CUlaunchConfig config{grid_x,  grid_y,  grid_z,       block_x,
                                    block_y, block_z, shared_bytes, stream};
        return handle_launch({&config, kernel, parameters, extra}, function, false);
    }
};

struct ExtendedLaunchStubs {
    using Function = int (*)(const CUlaunchConfig*, CUfunction, void**, void**);
    static inline constinit std::array<std::atomic<Word>, 8> targets{};

    template <std::size_t Index>
    [[gnu::flatten]] static int stub(const CUlaunchConfig* config, CUfunction kernel,
                                     void** parameters, void** extra) {
        const Word function = targets[Index];
        if (shared_state.bypass.holds(kernel)) {
            return function_at<Function>(function)(config, kernel, parameters, extra);
        }
        return handle_launch({config, kernel, parameters, extra}, function, true);
    }
};

}  // namespace warpfit::inject
