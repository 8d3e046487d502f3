#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpfit {

/// A vendor library loaded at run time. It is never unloaded, since such libraries start threads.
class SharedLibrary {
public:
    /// Loads the first of the names or paths that loads.
    static std::optional<SharedLibrary> open(const std::vector<std::string>& candidates);
    /// The first of them that the process has loaded before.
    static std::optional<SharedLibrary> already_loaded(const std::vector<std::string>& candidates);

    /// Points `function` at the symbol. Throws Failure if the library lacks it.
    template <class Function>
    void bind(Function*& function, const char* symbol) const {
        function = reinterpret_cast<Function*>(require(symbol));
    }

    template <class Function>
    Function* function(const char* symbol) const {
        return reinterpret_cast<Function*>(require(symbol));
    }

    /// The symbol's address, or null.
    void* find(const char* symbol) const;
    /// The file that was loaded.
    std::string path() const;

private:
    explicit SharedLibrary(void* handle) : handle_(handle) {}
    static std::optional<SharedLibrary> open(const std::vector<std::string>& candidates, int flags);
    void* require(const char* symbol) const;

    void* handle_;
};

/// A function of the library, with the type that its header declares. Where the header renames it
/// to a later version, as cuda.h does, that version is looked up.
#define WARPFIT_SYMBOL(library, name) WARPFIT_EXPANDED_SYMBOL(library, name)
#define WARPFIT_EXPANDED_SYMBOL(library, name) (library).function<decltype(::name)>(#name)

}  // namespace warpfit
