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
std::atomic<SharedState*> shared_state = nullptr;
/// It frees a thread's kernels. A destructor would do so before the exit handlers, which may
/// launch.
pthread_key_t kernels_key;

void end_substituting() {
    shared_state.load()->allows_quick_launches = false;
    substituter = nullptr;
}

void stop(const std::exception& error) {
    end_substituting();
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

bool start() {
    try {
        const std::string file = environment_variable(substitutes_variable);
        std::vector<Substitute> substitutes;
        if (!file.empty()) {
            substitutes = substitutes_among(
                decode_bundle(read_file(file, max_bundle_bytes), file).variants, file);
        }
        const auto free_kernels = [](void* thread) {
            delete std::exchange(*static_cast<ThreadState*>(thread), {}).kernels;
        };
        if ((!substitutes.empty() || is_set(report_variable)) &&
            pthread_key_create(&kernels_key, free_kernels) == 0) {
            substituter = new Substituter(std::move(substitutes), *shared_state);
            shared_state.load()->allows_quick_launches = !substituter.load()->is_watching();
            std::atexit(finish);
            // A forked child cannot use its parent's contexts, and its copy of a lock may be held.
            pthread_atfork(nullptr, nullptr, end_substituting);
        }
    } catch (const std::exception& error) {
        stop(error);
    }
    return true;
}

/// Null if calls go straight through.
Substituter* started() {
    [[maybe_unused]] static const bool once = start();
    return substituter;
}

template <class Call>
int handle(const Call& call, ThreadState& thread) {
    Substituter* const running = started();
    if (running == nullptr || thread.is_inside) {
        return call.forward();
    }
    std::optional<int> result;
    thread.is_inside = true;
    try {
        if (thread.kernels == nullptr) {
            thread.kernels = new KnownKernels(running->process());
            thread.recent = &thread.kernels->recent();
            pthread_setspecific(kernels_key, &thread);
        }
        running->handle(call, *thread.kernels, result);
    } catch (const std::exception& error) {
        stop(error);
    }
    thread.is_inside = false;
    return result ? *result : call.forward();
}

}  // namespace

extern "C" [[gnu::visibility("default")]] Handlers warpfit_attach_v3(SharedState& state) {
    shared_state = &state;
    return {handle<DriverCall>, handle<LaunchCall>};
}

}  // namespace warpfit::inject
