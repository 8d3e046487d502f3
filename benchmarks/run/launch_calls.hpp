#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <link.h>

#include <string_view>

/// The driver's two launch calls.
struct LaunchCalls {
    decltype(&cuLaunchKernel) plain = nullptr;
    decltype(&cuLaunchKernelEx) extended = nullptr;
};

template <class LookUp>
LaunchCalls launch_calls(const LookUp& look_up) {
    void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    return {reinterpret_cast<decltype(&cuLaunchKernel)>(look_up(driver, "cuLaunchKernel")),
            reinterpret_cast<decltype(&cuLaunchKernelEx)>(look_up(driver, "cuLaunchKernelEx"))};
}

/// As `dlsym`, for a function that the library has. It reads the library's table of symbols itself,
/// so `warpfit run`, which the dynamic linker asks, cannot put a stub in the function's place.
inline ElfW(Addr) address_in(void* library, std::string_view name) {
    link_map* map = nullptr;
    dlinfo(library, RTLD_DI_LINKMAP, &map);
    const auto table = [&](ElfW(Sxword) tag) {
        const ElfW(Dyn)* entry = map->l_ld;
        while (entry->d_tag != tag) {
            ++entry;
        }
        return entry->d_un.d_ptr;
    };
    const auto* const names = reinterpret_cast<const char*>(table(DT_STRTAB));
    const auto* symbol = reinterpret_cast<const ElfW(Sym)*>(table(DT_SYMTAB));
    while (names + symbol->st_name != name) {
        ++symbol;
    }
    return map->l_addr + symbol->st_value;
}
