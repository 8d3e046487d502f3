#pragma once

#include <atomic>
#include <cstdint>

#include "run/bypass.hpp"
#include "run/driver_call.hpp"

/// What libwarpfit_audit.so and libwarpfit_run.so share. It all lives in the former, which reads it
/// at every launch.
namespace warpfit::inject {

class KnownKernels;
class RecentKernels;

struct SharedState {
    /// Grows when a kernel's handle may have come to mean other code, or has other attributes, and
    /// when a context may have ended.
    std::atomic<std::uint64_t> code_changes = 0;
    std::atomic<int> open_captures = 0;
    /// Whether a stub may follow a route itself. It may not while launches are counted or verified,
    /// or once the substituting has ended.
    std::atomic<bool> allows_quick_launches = false;
    Bypass bypass;
};

struct ThreadState {
    bool is_inside = false;  ///< The libraries' own calls of the driver come back to them.
    /// Both are null until the thread's first call of a handler.
    RecentKernels* recent = nullptr;
    KnownKernels* kernels = nullptr;
};

/// Each makes a call, or one that does the same, and returns its CUresult.
struct Handlers {
    int (*any)(const DriverCall& call, ThreadState& thread) = nullptr;
    int (*launch)(const LaunchCall& call, ThreadState& thread) = nullptr;
};

/// The one symbol of libwarpfit_run.so. An upgrade may replace that library under a process that
/// has yet to load it, so the number must grow with any change to what the two libraries share.
extern "C" Handlers warpfit_attach_v3(SharedState& state);

}  // namespace warpfit::inject
