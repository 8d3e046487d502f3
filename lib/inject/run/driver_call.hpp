#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include "run/bypass.hpp"

/// How libwarpfit_audit.so hands a program's calls of the driver to libwarpfit_run.so.
namespace warpfit::inject {

/// The calls of one kind begin with the same arguments, in all versions of the driver.
enum class CallKind : std::uint8_t {
    get_address,       ///< A name, and where its function goes.
    launch,            ///< As cuLaunchKernel.
    launch_extended,   ///< As cuLaunchKernelEx.
    load_module,       ///< Where the handle goes, and the code.
    load_module_file,  ///< Where the handle goes, and a file's name.
    load_library,
    load_library_file,
    unload,                  ///< A module or library.
    set_function_attribute,  ///< A function, an attribute and its value.
    set_kernel_attribute,    ///< An attribute, its value, a kernel and a device.
    allocate,                ///< Where the address goes, and the bytes.
    allocate_pitched,        ///< Where the address and the pitch go, a width, and a height.
    release,                 ///< An address.
    switch_context,          ///< It may give the thread another current context.
    end_context,             ///< It may destroy a context, with all that is loaded there.
    begin_capture,
    end_capture,
    instantiate_graph,  ///< Where the executable graph goes, and the graph.
    change_memory,      ///< Any other for which changes_memory() holds.
};

/// Every argument of these calls is an integer or a pointer, and there are at most eleven. On
/// x86-64 and AArch64 each takes one word, so one signature passes any of the calls on. The words
/// past a call's last argument, and the upper half of a 32-bit one, hold anything.
using Word = std::uintptr_t;
using DriverFunction = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
using ExtendedLaunchFunction = int (*)(Word config, Word kernel, Word parameters, Word extra);

template <class Function = DriverFunction>
Function function_at(Word address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the dynamic linker gives addresses as integers.
    return reinterpret_cast<Function>(address);
}

struct DriverCall {
    CallKind kind;
    DriverFunction function;
    std::array<Word, 11> words;

    template <class Value>
    Value argument(std::size_t index) const {
        if constexpr (std::is_pointer_v<Value>) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the program passed a pointer.
            return reinterpret_cast<Value>(words[index]);
        } else {
            return static_cast<Value>(words[index]);
        }
    }

    bool is_launch() const { return kind == CallKind::launch || kind == CallKind::launch_extended; }

    /// The handle of a launch's kernel.
    Word launched() const { return kind == CallKind::launch ? words[0] : words[1]; }

    /// Makes the call as the program asked for it, and returns its CUresult.
    int forward() const { return std::apply(function, words); }
};

/// Each makes a call, or one that does the same, and returns its CUresult. The two for launches
/// serve those that have no `extra`, and take the driver's function in that last argument's place.
/// So a stub can jump to them, and leaves no frame to return through.
struct Handlers {
    int (*any)(const DriverCall& call) = nullptr;
    DriverFunction launch = nullptr;
    ExtendedLaunchFunction launch_extended = nullptr;
};

/// The one symbol of libwarpfit_run.so.
extern "C" Handlers warpfit_attach(Bypass& bypass);

}  // namespace warpfit::inject
