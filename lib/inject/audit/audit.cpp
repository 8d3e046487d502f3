// An auditing library for the dynamic linker (see rtld-audit(7)), which LD_AUDIT brings into every
// process under `warpfit run`. Wherever a process looks up one of a few functions of NVIDIA's
// driver, it gets a stub instead. This library lives in a namespace with a second C library, so it
// does nothing else: the first call of a stub loads libwarpfit_run.so beside the program, and all
// the work is there. A process that never calls the driver never loads it.
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>

#include "hooks/call_names.hpp"
#include "run/driver_call.hpp"
#include "run/settings.hpp"

namespace warpfit::inject {
namespace {

constexpr std::pair<std::string_view, CallKind> hooked_calls[] = {
    {"cuGetProcAddress", CallKind::get_address},
    {"cuLaunchKernel", CallKind::launch},
    {"cuLaunchKernelEx", CallKind::launch_extended},
    {"cuModuleLoadData", CallKind::load_module},
    {"cuModuleLoadDataEx", CallKind::load_module},
    {"cuModuleLoadFatBinary", CallKind::load_module},
    {"cuModuleLoad", CallKind::load_module_file},
    {"cuLibraryLoadData", CallKind::load_library},
    {"cuLibraryLoadFromFile", CallKind::load_library_file},
    {"cuModuleUnload", CallKind::unload},
    {"cuLibraryUnload", CallKind::unload},
    {"cuFuncSetAttribute", CallKind::set_function_attribute},
    {"cuKernelSetAttribute", CallKind::set_kernel_attribute},
    {"cuMemAlloc", CallKind::allocate},
    {"cuMemAllocAsync", CallKind::allocate},
    {"cuMemAllocFromPoolAsync", CallKind::allocate},
    {"cuMemAllocHost", CallKind::allocate},
    {"cuMemHostAlloc", CallKind::allocate},
    {"cuMemAllocPitch", CallKind::allocate_pitched},
    {"cuMemFree", CallKind::release},
    {"cuMemFreeAsync", CallKind::release},
    {"cuMemFreeHost", CallKind::release},
    {"cuCtxSetCurrent", CallKind::switch_context},
    {"cuCtxPushCurrent", CallKind::switch_context},
    {"cuCtxPopCurrent", CallKind::switch_context},
    {"cuCtxCreate", CallKind::switch_context},
    {"cuGLCtxCreate", CallKind::switch_context},
    {"cuVDPAUCtxCreate", CallKind::switch_context},
    {"cuCtxDestroy", CallKind::end_context},
    {"cuCtxDetach", CallKind::end_context},
    {"cuGreenCtxDestroy", CallKind::end_context},
    {"cuDevicePrimaryCtxRelease", CallKind::end_context},
    {"cuDevicePrimaryCtxReset", CallKind::end_context},
    {"cuStreamBeginCapture", CallKind::begin_capture},
    {"cuStreamBeginCaptureToGraph", CallKind::begin_capture},
    {"cuStreamEndCapture", CallKind::end_capture},
    {"cuGraphInstantiate", CallKind::instantiate_graph},
    {"cuGraphInstantiateWithFlags", CallKind::instantiate_graph},
    {"cuGraphInstantiateWithParams", CallKind::instantiate_graph}};

std::optional<CallKind> kind_of(std::string_view name) {
    // An exported name may go on with a version, and with `_ptsz` for per-thread streams.
    name.remove_suffix(name.size() - std::min(name.find('_'), name.size()));
    for (const auto& [hooked, kind] : hooked_calls) {
        if (name == hooked) {
            return kind;
        }
    }
    return changes_memory(name) && is_set(verify_variable) ? std::optional(CallKind::change_memory)
                                                           : std::nullopt;
}

constinit Bypass bypass;
/// Null until libwarpfit_run.so has been loaded.
constinit std::atomic<decltype(Handlers::any)> any_handler = nullptr;
constinit std::atomic<DriverFunction> launch_handler = nullptr;
constinit std::atomic<ExtendedLaunchFunction> extended_launch_handler = nullptr;

[[gnu::cold, gnu::noinline]] Handlers load_handlers() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(load_handlers), &self);
    const auto folder_length = static_cast<int>(std::string_view(self.dli_fname).rfind('/') + 1);
    char path[PATH_MAX];
    std::snprintf(path, sizeof path, "%.*slibwarpfit_run.so", folder_length, self.dli_fname);
    if (void* library = dlmopen(LM_ID_BASE, path, RTLD_NOW)) {
        if (void* attach = dlsym(library, "warpfit_attach")) {
            return reinterpret_cast<decltype(&warpfit_attach)>(attach)(bypass);
        }
    }
    if (is_set(report_variable)) {
        dprintf(2, "warpfit: no launch is replaced: %s\n", dlerror());
    }
    return {.any = [](const DriverCall& call) { return call.forward(); }};
}

Word hook(const char* name, Word function);

[[gnu::cold, gnu::noinline]] int get_address(const DriverCall& call) {
    const int result = call.forward();
    if (auto* const found = call.argument<Word*>(1); result == 0 && *found != 0) {
        *found = hook(call.argument<const char*>(0), *found);
    }
    return result;
}

[[gnu::noinline]] int handle(const DriverCall& call) {
    if (call.kind == CallKind::get_address) {
        return get_address(call);
    }
    if (any_handler == nullptr) [[unlikely]] {
        const Handlers loaded = load_handlers();
        any_handler = loaded.any;
        launch_handler = loaded.launch;
        extended_launch_handler = loaded.launch_extended;
    }
    return any_handler.load()(call);
}

/// A stub's target is a function's address, with the CallKind in its unused top byte.
constexpr int kind_shift = 56;

Word address_in(Word target) { return target & ((Word{1} << kind_shift) - 1); }

template <class... Words>
int handle(Word target, Words... words) {
    return handle(
        {static_cast<CallKind>(target >> kind_shift), function_at(address_in(target)), {words...}});
}

/// The driver has several versions of each call, and each needs a stub of its own. This returns the
/// one for a target, or the target's own function if all are taken.
template <class Stubs>
Word claim(Word target) {
    static constexpr auto stubs = []<std::size_t... Index>(std::index_sequence<Index...>) {
        return std::array<typename Stubs::Function, sizeof...(Index)>{
            Stubs::template stub<Index>...};
    }(std::make_index_sequence<Stubs::targets.size()>());
    for (std::size_t index = 0; index < stubs.size(); ++index) {
        if (Word held = 0;
            Stubs::targets[index].compare_exchange_strong(held, target) || held == target) {
            return reinterpret_cast<Word>(stubs[index]);
        }
    }
    return address_in(target);
}

struct AnyStubs {
    using Function = DriverFunction;
    static inline constinit std::array<std::atomic<Word>, 384> targets{};

    template <std::size_t Index, class... Words>
    static int stub(Words... words) {
        return handle(targets[Index], words...);
    }
};

/// `Call` has just a launch call's own arguments, of which `extra` is the last. Jumping to the
/// driver or the handler may write all arguments back, and a caller has left room for no others.
template <class Call, std::size_t KernelPlace, std::atomic<Call>& Handler>
struct LaunchStubs {
    using Function = Call;
    static inline constinit std::array<std::atomic<Word>, 16> targets{};

    template <std::size_t Index, class... Words>
    [[gnu::flatten]] static int stub(Words... words) {
        const Word target = targets[Index];
        const Word address = address_in(target);
        std::array given{words...};
        if (bypass.holds(given[KernelPlace])) [[unlikely]] {
            return function_at<Call>(address)(words...);
        }
        if (const Call handler = Handler; handler != nullptr && given.back() == 0) [[likely]] {
            given.back() = address;
            return std::apply(handler, given);
        }
        return handle(target, words...);
    }
};

Word hook(const char* name, Word function) {
    const std::optional<CallKind> kind = kind_of(name);
    if (!kind) {
        return function;
    }
    const Word target = function | static_cast<Word>(*kind) << kind_shift;
    switch (*kind) {
        case CallKind::launch:
            return claim<LaunchStubs<DriverFunction, 0, launch_handler>>(target);
        case CallKind::launch_extended:
            return claim<LaunchStubs<ExtendedLaunchFunction, 1, extended_launch_handler>>(target);
        default:
            return claim<AnyStubs>(target);
    }
}

}  // namespace
}  // namespace warpfit::inject

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): link.h has reserved names.

unsigned la_version(unsigned version) { return version; }

/// An object's cookie says whether it is the driver.
unsigned la_objopen(link_map* object, Lmid_t, std::uintptr_t* is_driver) {
    std::string_view file = object->l_name;
    file.remove_prefix(file.rfind('/') + 1);
    *is_driver = file.starts_with("libcuda.so") ? 1 : 0;
    return *is_driver != 0 ? LA_FLG_BINDTO : LA_FLG_BINDFROM;
}

std::uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned, std::uintptr_t* from_driver,
                            std::uintptr_t* to_driver, unsigned* flags, const char* name) {
    *flags |= LA_SYMB_NOPLTENTER | LA_SYMB_NOPLTEXIT;
    return *to_driver != 0 && *from_driver == 0 ? warpfit::inject::hook(name, symbol->st_value)
                                                : symbol->st_value;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
