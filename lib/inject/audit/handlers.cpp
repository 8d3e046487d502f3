#include "audit/handlers.hpp"

#include <dlfcn.h>

#include <climits>
#include <cstdio>
#include <string_view>

#include "run/settings.hpp"

namespace warpfit::inject {
namespace {

Handlers load_handlers() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(load_handlers), &self);
    const auto folder_length = static_cast<int>(std::string_view(self.dli_fname).rfind('/') + 1);
    char path[PATH_MAX];
    std::snprintf(path, sizeof path, "%.*slibwarpfit_run.so", folder_length, self.dli_fname);
    if (void* library = dlmopen(LM_ID_BASE, path, RTLD_NOW)) {
        if (void* attach = dlsym(library, "warpfit_attach_v3")) {
            return reinterpret_cast<decltype(&warpfit_attach_v3)>(attach)(shared_state);
        }
    }
    if (is_set(report_variable)) {
        dprintf(2, "warpfit: no launch is replaced: %s\n", dlerror());
    }
    constexpr auto forward = [](const auto& call, ThreadState&) { return call.forward(); };
    return {forward, forward};
}

Handlers attach() {
    const Handlers loaded = load_handlers();
    any_handler = loaded.any;
    launch_handler = loaded.launch;
    return loaded;
}

}  // namespace

constinit std::atomic<decltype(Handlers::any)> any_handler{
    [](const DriverCall& call, ThreadState& thread) { return attach().any(call, thread); }};
constinit std::atomic<decltype(Handlers::launch)> launch_handler{
    [](const LaunchCall& call, ThreadState& thread) { return attach().launch(call, thread); }};

}  // namespace warpfit::inject
