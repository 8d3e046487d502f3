// The way into libwarpfit_run.so. Whatever goes wrong behind it only ends the substituting: from
// then on, every call goes straight to the driver.
#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "base/files.hpp"
#include "run/settings.hpp"
#include "run/substituter.hpp"
#include "select/bundle.hpp"

namespace warpfit::inject {
namespace {

/// Null while calls go straight through. It is never destroyed, since other threads may launch
/// while the program exits.
std::atomic<Substituter*> substituter = nullptr;
std::atomic<Bypass*> stubs_bypass = nullptr;

struct Thread {
    bool is_inside = false;  ///< This library's own calls of the driver come back to it.
    KnownKernels* kernels = nullptr;
};

/// With this model, a launch finds it without calling the dynamic linker.
[[gnu::tls_model("initial-exec")]] thread_local Thread this_thread;
/// It frees a thread's kernels. A destructor would do so before the exit handlers, which may
/// launch.
pthread_key_t kernels_key;

[[gnu::cold, gnu::noinline]] void stop(const std::exception& error) {
    substituter = nullptr;
    if (is_set(report_variable) || is_set(verify_variable)) {
        std::fprintf(stderr, "warpfit: no further launch is replaced: %s\n", error.what());
    }
}

void finish() {
    try {
        if (Substituter* const running = substituter) {
            running->finish();
        }
    } catch (const std::exception& error) {
        stop(error);
    }
}

[[gnu::cold, gnu::noinline]] bool start() {
    try {
        const std::string file = environment_variable(substitutes_variable);
        std::vector<Substitute> substitutes;
        if (!file.empty()) {
            substitutes = substitutes_among(
                decode_bundle(read_file(file, max_bundle_bytes), file).variants, file);
        }
        const auto free_kernels = [](void*) { delete std::exchange(this_thread.kernels, nullptr); };
        if ((!substitutes.empty() || is_set(report_variable)) &&
            pthread_key_create(&kernels_key, free_kernels) == 0) {
            substituter = new Substituter(std::move(substitutes), *stubs_bypass);
            std::atexit(finish);
            // A forked child cannot use its parent's contexts, and its copy of a lock may be held.
            pthread_atfork(nullptr, nullptr, [] { substituter = nullptr; });
        }
    } catch (const std::exception& error) {
        stop(error);
    }
    return true;
}

/// Null if calls go straight through.
[[gnu::cold, gnu::noinline]] Substituter* started() {
    [[maybe_unused]] static const bool once = start();
    return substituter;
}

[[gnu::cold, gnu::noinline]] KnownKernels* new_kernels(Substituter& running) {
    auto* const kernels = new KnownKernels(running.process());
    pthread_setspecific(kernels_key, kernels);
    return kernels;
}

// Between two launches, the driver's own code pushes this library's out of the processor's caches.
// So all that a usual launch needs is inlined into its handler, in few lines of memory, and the
// rest is `cold`.
int handle(const DriverCall& call) {
    Substituter* running = substituter;
    running = running != nullptr ? running : started();
    Thread& thread = this_thread;
    if (running == nullptr || thread.is_inside) [[unlikely]] {
        return call.forward();
    }
    std::optional<int> result;
    thread.is_inside = true;
    try {
        if (thread.kernels == nullptr) {
            thread.kernels = new_kernels(*running);
        }
        running->handle(call, *thread.kernels, result);
    } catch (const std::exception& error) {
        stop(error);
    }
    thread.is_inside = false;
    return result ? *result : call.forward();
}

/// Some programs set their context before every launch.
[[gnu::flatten]] int handle_any(const DriverCall& call) {
    if (call.kind != CallKind::switch_context) {
        return handle(call);
    }
    if (KnownKernels* const kernels = this_thread.kernels) {
        kernels->forget_context();
    }
    return call.forward();
}

[[gnu::flatten]] int handle_launch(Word kernel, Word grid_x, Word grid_y, Word grid_z, Word block_x,
                                   Word block_y, Word block_z, Word shared_bytes, Word stream,
                                   Word parameters, Word function) {
    return handle({CallKind::launch,
                   function_at(function),
                   {kernel, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
                    parameters, 0}});
}

[[gnu::flatten]] int handle_extended_launch(Word config, Word kernel, Word parameters,
                                            Word function) {
    // With any word left out, GCC first clears them all with a slow instruction.
    return handle({CallKind::launch_extended,
                   function_at(function),
                   {config, kernel, parameters, 0, 0, 0, 0, 0, 0, 0, 0}});
}

}  // namespace

extern "C" [[gnu::visibility("default")]] Handlers warpfit_attach(Bypass& bypass) {
    stubs_bypass = &bypass;
    return {handle_any, handle_launch, handle_extended_launch};
}

}  // namespace warpfit::inject
