#include "calculator/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "calculator/wording.hpp"

namespace warpfit::calculator {
namespace {

constexpr std::size_t max_named_warnings = 20;

/// ptxas takes more than 48 KiB of static shared memory only for a target such as `sm_90a`.
void warn_of_static_shared(Entry& entry) {
    const Architecture& arch = *entry.target.arch;
    const std::int64_t bytes = entry.scenario.kernel.static_shared;
    if (arch.vendor != Vendor::nvidia || bytes <= plain_shared_bytes ||
        bytes > arch.max_block_shared || entry.kernel.target.ends_with('a') ||
        entry.target.suffix == "a") {
        return;
    }
    const std::string specific = fullest_target(arch.name);
    entry.kernel.warnings.push_back(fmt::format(
        "{} bytes of static shared memory do not compile for {}, which allows {}; {}make them "
        "dynamic and opt in with cudaFuncAttributeMaxDynamicSharedMemorySize",
        bytes, arch.name, plain_shared_bytes,
        specific == arch.name ? "" : fmt::format("compile for {}, or ", specific)));
}

/// The model counts threads, and a block of one axis may stand for any shape.
void warn_of_block_shape(Entry& entry) {
    const Dim3& block = entry.scenario.launch.block;
    const Dim3& required = entry.scenario.kernel.required_block;
    if (block != required && block.volume() == required.volume() && block.x != block.volume()) {
        entry.refusal = fmt::format("the kernel requires a block of {}, so one of {} cannot launch",
                                    to_string(required), to_string(block));
        entry.kernel.warnings.push_back(entry.refusal);
    }
}

void warn_of_unlinked(Answer& answer) {
    const auto unlinked = [&](bool logged) {
        return std::ranges::any_of(answer.entries, [&](const Entry& entry) {
            return entry.kernel.unlinked &&
                   logged == (entry.kernel.origin != CompiledKernel::Origin::machine_code);
        });
    };
    if (unlinked(false)) {
        answer.warnings.emplace_back(
            "this device code is not linked yet; the functions that it calls may add registers");
    }
    if (unlinked(true)) {
        answer.warnings.emplace_back(
            "the log shows separate compilation, and has kernels without nvlink's figures. Under "
            "`-rdc`, the functions that they call may add registers: link with `-Xnvlink -v`, or "
            "read the program itself");
    }
}

}  // namespace

void warn_of_refusals(Entry& entry) {
    warn_of_static_shared(entry);
    warn_of_block_shape(entry);
}

void gather_warnings(const std::vector<std::string>& of_file, Answer& answer) {
    warn_of_unlinked(answer);
    std::set<std::string> seen;
    const auto add = [&](const std::string& warning) {
        if (seen.insert(warning).second && seen.size() <= max_named_warnings) {
            answer.warnings.push_back(warning);
        }
    };
    std::ranges::for_each(answer.unjudged, add);
    for (const Entry& entry : answer.entries) {
        for (const std::string& warning : entry.kernel.warnings) {
            add(entry.name.empty()
                    ? warning
                    : fmt::format("{} on {}: {}", entry.short_name, place_text(entry), warning));
        }
    }
    std::ranges::for_each(of_file, add);
    if (seen.size() > max_named_warnings) {
        answer.warnings.push_back(
            fmt::format("and {} more; ask for a kernel by name to see its own",
                        seen.size() - max_named_warnings));
    }
}

}  // namespace warpfit::calculator
