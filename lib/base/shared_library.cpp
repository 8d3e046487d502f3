#include "base/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "base/error.hpp"

namespace warpfit {

std::optional<SharedLibrary> SharedLibrary::open(const std::vector<std::string>& candidates) {
    return open(candidates, 0);
}

std::optional<SharedLibrary> SharedLibrary::already_loaded(
    const std::vector<std::string>& candidates) {
    return open(candidates, RTLD_NOLOAD);
}

std::optional<SharedLibrary> SharedLibrary::open(const std::vector<std::string>& candidates,
                                                 int flags) {
    for (const std::string& candidate : candidates) {
        if (void* handle = dlopen(candidate.c_str(), RTLD_LAZY | RTLD_LOCAL | flags)) {
            return SharedLibrary(handle);
        }
    }
    return std::nullopt;
}

void* SharedLibrary::find(const char* symbol) const { return dlsym(handle_, symbol); }

std::string SharedLibrary::path() const {
    const link_map* map = nullptr;
    return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

void* SharedLibrary::require(const char* symbol) const {
    void* address = find(symbol);
    if (address == nullptr) {
        throw Failure(path() + " is too old: it lacks " + symbol);
    }
    return address;
}

}  // namespace warpfit
