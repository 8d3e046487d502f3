// An auditing library for the dynamic linker (see rtld-audit(7)), which LD_AUDIT brings into every
// process under `warpfit run`. Wherever a process looks up one of a few functions of NVIDIA's
// driver, it gets a stub instead. This library lives in a namespace with a second C library, so it
// allocates nothing and only repeats launches that libwarpfit_run.so has prepared. The first stub
// that needs that library loads it beside the program, and a process that never calls the driver
// never loads it.
#include <link.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <string_view>
#include <utility>

#include "audit/handlers.hpp"
#include "audit/launch_stubs.hpp"
#include "hooks/call_names.hpp"
#include "run/settings.hpp"

namespace warpfit::inject {
namespace {

constexpr std::pair<std::string_view, CallKind> hooked_calls[] = {
    {"cuGetProcAddress", CallKind::get_address},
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
    for (const auto& [hooked, kind] : hooked_calls) {
        if (name == hooked) {
            return kind;
        }
    }
    return changes_memory(name) && is_set(verify_variable) ? std::optional(CallKind::change_memory)
                                                           : std::nullopt;
}

Word hook(const char* full_name, Word function);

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
    if (call.kind != CallKind::switch_context) {
        return any_handler.load()(call, this_thread);
    }
    if (this_thread.recent != nullptr) {
        this_thread.recent->forget_context();
    }
    return call.forward();
}

/// A stub's target is a function's address, with any CallKind in its unused top byte.
constexpr int kind_shift = 56;

Word address_in(Word target) { return target & ((Word{1} << kind_shift) - 1); }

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
        const Word target = targets[Index];
        return handle({static_cast<CallKind>(target >> kind_shift),
                       function_at(address_in(target)),
                       {words...}});
    }
};

Word hook(const char* full_name, Word function) {
    // An exported name may go on with a version, and with `_ptsz` for per-thread streams.
    std::string_view name = full_name;
    name.remove_suffix(name.size() - std::min(name.find('_'), name.size()));
    if (name == "cuLaunchKernel") {
        return claim<LaunchStubs>(function);
    }
    if (name == "cuLaunchKernelEx") {
        return claim<ExtendedLaunchStubs>(function);
    }
    const std::optional<CallKind> kind = kind_of(name);
    return kind ? claim<AnyStubs>(function | static_cast<Word>(*kind) << kind_shift) : function;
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
