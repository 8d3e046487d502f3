#pragma once

#include <atomic>

#include "run/shared_state.hpp"

/// The stubs' side of libwarpfit_run.so.
namespace warpfit::inject {

inline constinit SharedState shared_state;
/// With this model, a launch finds it without calling the dynamic linker.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadState this_thread;

/// The first call of either loads libwarpfit_run.so. If that fails, they pass every call on.
extern std::atomic<decltype(Handlers::any)> any_handler;
extern std::atomic<decltype(Handlers::launch)> launch_handler;

}  // namespace warpfit::inject
