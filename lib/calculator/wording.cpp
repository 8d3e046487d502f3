#include "calculator/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpfit::calculator {

std::string place_text(const Entry& entry) {
    const auto& [arch, gpu, sm_count, suffix] = entry.target;
    return gpu.empty() ? std::string(arch->name) : fmt::format("{} ({})", gpu, arch->name);
}

std::string limiters_text(const Occupancy& occupancy) {
    std::string text;
    for (const Limiter limiter : occupancy.limiters()) {
        text.append(text.empty() ? "" : ", ").append(to_string(limiter));
    }
    std::ranges::replace(text, '_', ' ');
    return text;
}

bool is_block_assumed(const Entry& entry) {
    return entry.block_source == "best" || entry.block_source == "launch_bounds";
}

std::string block_source_text(const Entry& entry) {
    if (!is_block_assumed(entry)) {
        return entry.block_source == "given" ? "as given" : "required by the kernel";
    }
    return entry.block_source == "best" ? "assumed: the size that suits it best"
                                        : "assumed: the most that its launch bounds allow";
}

std::string spills_text(const CompiledKernel& kernel) {
    const std::int64_t bytes = kernel.resources.spill_bytes;
    return kernel.spills_unknown && bytes == 0 ? "?" : std::to_string(bytes);
}

std::string waves_text(const Entry& entry) {
    const Waves& waves = *entry.waves;
    const std::string last = waves.last_wave_blocks == waves.blocks_per_wave
                                 ? fmt::format("each holds {} blocks", waves.blocks_per_wave)
                                 : fmt::format("the last holds {} of {} blocks",
                                               waves.last_wave_blocks, waves.blocks_per_wave);
    return fmt::format("a grid of {} on {} SMs; {}", to_string(entry.scenario.launch.grid),
                       entry.target.sm_count, last);
}

std::string conclusion_text(const Entry& entry) {
    const Occupancy& found = entry.occupancy;
    if (found.blocks_per_sm == 0) {
        return "It cannot launch, and neither another block size nor fewer resources would be "
               "enough alone.";
    }
    if (!entry.refusal.empty()) {
        return "Its blocks fit, but " + entry.refusal + ".";
    }
    if (found.warps_per_sm == found.max_warps_per_sm) {
        return entry.kernel.spills_unknown
                   ? "Occupancy is full, but the log does not show whether the kernel spills."
                   : "Occupancy is as high as it can be.";
    }
    const KernelResources& kernel = entry.scenario.kernel;
    const bool bounded =
        kernel.required_block.x != 0 || kernel.max_threads % max_block_threads != 0;
    return fmt::format(
        "Occupancy is held to {} by {}. Neither another block size{} nor fewer resources would "
        "raise it alone.",
        format_percent(found.fraction()), limiters_text(found),
        bounded ? " that the kernel allows" : "");
}

std::vector<std::string> assumptions(const Question& question, const std::vector<Entry>& entries) {
    using Origin = CompiledKernel::Origin;
    std::vector<std::string> sentences;
    const auto say_if_any = [&](auto holds, const char* sentence) {
        if (std::ranges::any_of(entries, holds)) {
            sentences.emplace_back(sentence);
        }
    };
    say_if_any(
        [](const Entry& entry) { return entry.block_source == "best"; },
        "No block was given, so a kernel without known launch bounds is judged at the size that "
        "suits it best. At its real block, occupancy may be far lower.");
    say_if_any([](const Entry& entry) { return entry.block_source == "launch_bounds"; },
               "No block was given, so a kernel with launch bounds is judged at the most that they "
               "allow.");
    say_if_any(
        [](const Entry& entry) { return entry.kernel.origin != Origin::machine_code; },
        "A log does not show launch bounds, a required block or a cluster; none is assumed.");
    say_if_any(
        [](const Entry& entry) {
            return entry.kernel.origin == Origin::ptxas_log && !entry.kernel.unlinked;
        },
        "The build is assumed not to use `-rdc`, under which only `-Xnvlink -v` prints the final "
        "registers.");
    say_if_any([](const Entry& entry) { return spills_text(entry.kernel) == "?"; },
               "Where spills are `?`, the log does not show whether the kernel, or a function "
               "that it calls, spills.");
    if (!question.numbers && question.launch.shared_bytes == 0) {
        sentences.emplace_back("No dynamic shared memory is assumed; only a launch asks for it.");
    }
    say_if_any([](const Entry& entry) { return entry.target.arch->name.ends_with("-generic"); },
               "A generic target is judged as the smallest GPU that runs it.");
    return sentences;
}

}  // namespace warpfit::calculator
