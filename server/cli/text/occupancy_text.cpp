#include "text/occupancy_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "calculator/wording.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

using calculator::Entry;
using Rows = std::vector<std::vector<std::string>>;

/// Advice for more kernels than this would push the table off the screen.
constexpr std::size_t advised_entries = 8;

std::string limits(const Occupancy& occupancy) {
    std::vector<std::string> parts;
    for (int index = 0; index < limiter_count; ++index) {
        const auto limiter = static_cast<Limiter>(index);
        if (occupancy.limit(limiter) != Occupancy::unlimited) {
            parts.push_back(fmt::format("{} {}", to_string(limiter), occupancy.limit(limiter)));
        }
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string resources(const KernelResources& kernel) {
    std::string text = fmt::format("{} registers", kernel.registers);
    for (const auto& [amount, unit] : {std::pair<std::int64_t, const char*>{kernel.agprs, "AGPRs"},
                                       {kernel.sgprs, "SGPRs"},
                                       {kernel.static_shared, "bytes of static shared memory"},
                                       {kernel.local_bytes, "bytes of stack"},
                                       {kernel.spill_bytes, "bytes spilled"}}) {
        text += amount == 0 ? "" : fmt::format(", {} {}", amount, unit);
    }
    return text;
}

std::string details(const Entry& entry) {
    const auto& [arch, kernel, launch, max_dynamic_shared] = entry.scenario;
    const Occupancy& found = entry.occupancy;
    Rows rows = {
        {"Occupancy", fmt::format("{} ({} of {} warps)", format_percent(found.fraction()),
                                  found.warps_per_sm, found.max_warps_per_sm)},
        {"Blocks per SM",
         fmt::format("{}, limited by {}", found.blocks_per_sm, calculator::limiters_text(found))},
        {"Each limit allows", limits(found)},
        {"Block", fmt::format("{} ({})", to_string(launch.block), block_source_text(entry))},
        {"Kernel", resources(kernel) + (entry.kernel.spills_unknown ? ", ? bytes spilled" : "")},
        {"Best block sizes", fmt::format("{}", fmt::join(best_block_sizes(entry.scenario), ", "))}};
    if (arch->vendor == Vendor::amd) {
        rows.push_back(
            {"Waves per SIMD", fmt::format("{:.3g} in whole workgroups; the compiler's bound is {}",
                                           1.0 * found.warps_per_sm / schedulers_per_sm,
                                           waves_per_simd(*arch, kernel, launch))});
    }
    if (const auto& waves = entry.waves) {
        rows.push_back({"Waves", fmt::format("{}: {}", waves->count, waves_text(entry))});
    }
    if (entry.driver) {
        rows.push_back(
            {"The driver says", fmt::format("{} blocks per SM; {}", entry.driver->blocks_per_sm,
                                            resources(entry.driver->resources))});
    }
    return entry_title(entry) + "\n" + format_table(rows);
}

std::string table(std::span<const Entry> entries) {
    const auto any = [&](auto has) { return std::ranges::any_of(entries, has); };
    const bool with_waves = any([](const Entry& entry) { return entry.waves.has_value(); });
    const bool with_driver = any([](const Entry& entry) { return entry.driver.has_value(); });
    const bool with_names = any([](const Entry& entry) { return !entry.name.empty(); });
    Rows rows;
    const auto add = [&](std::vector<std::string> row, std::string waves, std::string driver,
                         std::string name) {
        for (auto [wanted, cell] :
             {std::pair(with_waves, &waves), {with_driver, &driver}, {with_names, &name}}) {
            if (wanted) {
                row.push_back(std::move(*cell));
            }
        }
        rows.push_back(std::move(row));
    };
    add({"OCCUPANCY", "ON", "BLOCK", "REGS", "SHARED", "STACK", "SPILLS", "BLOCKS/SM",
         "LIMITED BY"},
        "WAVES (IDLE)", "DRIVER", "KERNEL");
    for (const Entry& entry : entries) {
        const KernelResources& kernel = entry.scenario.kernel;
        add({format_percent(entry.occupancy.fraction()), place_text(entry),
             std::to_string(entry.scenario.threads()) + (is_block_assumed(entry) ? "*" : ""),
             std::to_string(kernel.registers + kernel.agprs),
             std::to_string(entry.scenario.shared_bytes()), std::to_string(kernel.local_bytes),
             calculator::spills_text(entry.kernel), std::to_string(entry.occupancy.blocks_per_sm),
             calculator::limiters_text(entry.occupancy)},
            entry.waves
                ? fmt::format("{} ({})", entry.waves->count, format_percent(entry.waves->waste()))
                : "-",
            entry.driver ? std::to_string(entry.driver->blocks_per_sm) : "-", entry.short_name);
    }
    return format_table(rows);
}

std::string advice(const Entry& entry) {
    std::string text;
    if (const auto reason = why_no_block_fits(entry.scenario)) {
        text += *reason + "\n";
    }
    for (const Advice& advice : *entry.advice) {
        text += "- " + advice.text + "\n";
        if (advice.kind == "resources" && entry.compiled) {
            const auto& [kernel, occupancy] = *entry.compiled;
            text += fmt::format("  Compiled that way: {}{}; {} occupancy.\n", resources(kernel),
                                kernel.spill_bytes == 0 ? ", no spills" : "",
                                format_percent(occupancy.fraction()));
        }
    }
    return text;
}

std::string curve(const std::string& heading, const std::vector<CurvePoint>& points) {
    Rows rows = {{heading, "BLOCKS/SM", "OCCUPANCY"}};
    for (const auto& [value, occupancy] : points) {
        rows.push_back({std::to_string(value), std::to_string(occupancy.blocks_per_sm),
                        format_percent(occupancy.fraction()),
                        std::string(std::lround(occupancy.fraction() * 40), '#')});
    }
    return "\n" + format_table(rows);
}

std::string curves(const Scenario& scenario) {
    return curve("BLOCK", curve_by_threads(scenario)) +
           curve("REGISTERS UP TO", curve_by_registers(scenario)) +
           curve("SHARED BYTES UP TO", curve_by_shared_bytes(scenario));
}

}  // namespace

std::string entry_title(const Entry& entry) {
    return printable(entry.name.empty() ? place_text(entry)
                                        : entry.name + " on " + place_text(entry));
}

std::string occupancy_text(const calculator::Question& question, const calculator::Answer& answer,
                           std::size_t max_entries) {
    const auto shown =
        std::span(answer.entries).first(std::min(answer.entries.size(), max_entries));
    const bool single = answer.entries.size() == 1;
    std::string text = single ? details(shown.front()) : table(shown);
    if (shown.size() < answer.entries.size()) {
        text += fmt::format("... and {} more\n", answer.entries.size() - shown.size());
    }
    if (!single && std::ranges::any_of(shown, calculator::is_block_assumed)) {
        text += "* The block is assumed; --block gives the real one.\n";
    }
    if (!answer.fused.empty()) {
        text += "\nFused, between the best case and the worst:\n" + table(answer.fused);
    }
    for (const Entry& entry : shown.first(std::min(shown.size(), advised_entries))) {
        const std::string more =
            advice(entry) + (single && entry.advice->empty() ? conclusion_text(entry) + "\n" : "") +
            (question.curves ? curves(entry.scenario) : "");
        if (!more.empty()) {
            text += "\n" + (single ? "" : entry_title(entry) + "\n") + more;
        }
    }
    for (const std::string& sentence : assumptions(question, answer.entries)) {
        text += "\n" + sentence;
    }
    if (!answer.compilers.empty()) {
        text += fmt::format("\nCompiled with {}.", fmt::join(answer.compilers, " and "));
    }
    return fmt::format("{}\n{}\n", text, calculator::caveat);
}

}  // namespace warpfit::cli
