#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"

namespace warpfit {
namespace {

/// 90 for `sm_90a`; zero for AMD's targets.
int sm_version(std::string_view target) {
    int version = 0;
    if (target.starts_with("sm_")) {
        std::from_chars(target.data() + 3, target.data() + target.size(), version);
    }
    return version;
}

/// AMD's generic targets, each with the processors that run it.
constexpr auto generic_targets = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
    {"gfx9-4-generic", "gfx940 gfx941 gfx942 gfx950"},
    {"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
    {"gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
    {"gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"},
    {"gfx12-generic", "gfx1200 gfx1201"},
});

bool runs_on_amd(std::string_view target, std::string_view processor) {
    return target == processor || std::ranges::any_of(generic_targets, [&](const auto& generic) {
               return generic.first == target &&
                      std::ranges::count(split(generic.second, ' '), processor) > 0;
           });
}

}  // namespace

bool runs_on(std::string_view target, std::string_view architecture) {
    const int built = sm_version(target);
    const int device = sm_version(architecture);
    if (built == 0) {
        return runs_on_amd(target.substr(0, target.find(':')),
                           architecture.substr(0, architecture.find(':')));
    }
    return target.ends_with('a') ? built == device : built / 10 == device / 10 && built <= device;
}

std::string ptx_target(std::string_view ptx) {
    const auto start = ptx.find("sm_", ptx.find(".target"));
    if (start == std::string_view::npos) {
        throw InputError("the PTX has no .target");
    }
    return std::string(ptx.substr(start, ptx.find_first_of(", \t\r\n/", start) - start));
}

bool assembles_for(std::string_view target, std::string_view architecture) {
    const bool specific = target.ends_with('a') || target.ends_with('f');
    return specific ? runs_on(target, architecture)
                    : sm_version(target) <= sm_version(architecture);
}

std::string fullest_target(std::string_view architecture) {
    const int version = sm_version(architecture);
    const bool has_specific = version >= 90 && architecture == "sm_" + std::to_string(version);
    return std::string(architecture) + (has_specific ? "a" : "");
}

std::vector<CompiledKernel> kernels_for(const std::vector<CompiledKernel>& kernels,
                                        std::string_view architecture) {
    std::unordered_map<std::string_view, std::string_view> latest;
    for (const CompiledKernel& kernel : kernels) {
        if (runs_on(kernel.target, architecture)) {
            // Targets of one major version sort by their text, and a generic one before its family.
            latest[kernel.symbol] =
                std::max<std::string_view>(latest[kernel.symbol], kernel.target);
        }
    }
    std::vector<CompiledKernel> chosen;
    for (const CompiledKernel& kernel : kernels) {
        const auto found = latest.find(kernel.symbol);
        if (found != latest.end() && found->second == kernel.target) {
            chosen.push_back(kernel);
        }
    }
    return chosen;
}

std::string demangle(const std::string& symbol) {
    if (!symbol.starts_with("_Z")) {
        return symbol;  // Else a kernel named `f` would become `float`.
    }
    const std::unique_ptr<char, void (*)(void*)> name(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    return name ? name.get() : symbol;
}

}  // namespace warpfit
