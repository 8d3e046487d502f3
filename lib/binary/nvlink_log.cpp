#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "binary/line_pairs.hpp"
#include "binary/logged_function.hpp"

namespace warpfit::binary {
namespace {

void inherit(LoggedFunction& linked, const LoggedFunction& compiled) {
    CompiledKernel& kernel = linked.kernel;
    const KernelResources& before = compiled.kernel.resources;
    kernel.target = compiled.kernel.target;
    kernel.resources.spill_bytes = before.spill_bytes;
    kernel.resources.barriers = std::max(kernel.resources.barriers, before.barriers);
    kernel.warnings.insert(kernel.warnings.begin(), compiled.kernel.warnings.begin(),
                           compiled.kernel.warnings.end());
    linked.has_frame = compiled.has_frame;
    linked.own_frame = compiled.own_frame;
}

}  // namespace

bool apply_nvlinks_figures(std::vector<LoggedFunction>& functions) {
    // By symbol and target. A template may be compiled in several files.
    std::map<std::string_view, std::map<std::string_view, LoggedFunction>> compiled;
    std::set<std::pair<std::string_view, std::string_view>> linked;
    for (const LoggedFunction& function : functions) {
        const CompiledKernel& kernel = function.kernel;
        if (function.is_kernel && kernel.origin == CompiledKernel::Origin::ptxas_log) {
            auto& first =
                compiled[kernel.symbol].try_emplace(kernel.target, function).first->second;
            take_larger(first.kernel.resources, kernel.resources);
        }
    }
    bool any = false;
    int previous_barriers = 0;
    for (LoggedFunction& function : functions) {
        CompiledKernel& kernel = function.kernel;
        if (kernel.origin != CompiledKernel::Origin::nvlink_log || !function.has_usage) {
            continue;
        }
        any = true;
        const auto& by_target = compiled[kernel.symbol];
        // nvlink names its target only if it links for several.
        const auto before = kernel.target.empty() && by_target.size() == 1
                                ? by_target.begin()
                                : by_target.find(kernel.target);
        // For a kernel without barriers, nvlink repeats the last count, or prints nonsense.
        int& barriers = kernel.resources.barriers;
        const bool repeated = std::exchange(previous_barriers, barriers) == barriers;
        if (barriers > 16 || (repeated && before != by_target.end())) {
            barriers = 0;
        }
        if (before != by_target.end()) {
            inherit(function, before->second);
            linked.emplace(kernel.symbol, before->first);
        }
    }
    for (LoggedFunction& function : functions) {
        const CompiledKernel& kernel = function.kernel;
        if (kernel.origin == CompiledKernel::Origin::ptxas_log &&
            linked.contains({kernel.symbol, kernel.target})) {
            function.is_kernel = false;
        }
    }
    return any;
}

}  // namespace warpfit::binary
