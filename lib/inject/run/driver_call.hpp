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

struct DriverCall {
    CallKind kind;
    DriverFunction function;
    std::array<Word, 11> words;
    Bypass* bypass = nullptr;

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
    bool is_bypassed() const { return is_launch() && bypass->holds(launched()); }

    /// Makes the call as the program asked for it, and returns its CUresult.
    int forward() const { return std::apply(function, words); }
};

/// The one symbol of libwarpfit_run.so. It makes the call, or one that does the same.
extern "C" int warpfit_driver_call(const DriverCall& call);

}  // namespace warpfit::inject
