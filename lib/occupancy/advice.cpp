#include "occupancy/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/launchable.hpp"

namespace warpfit {
namespace {

/// `a fourth block fits (50% occupancy)`
std::string gain(const Occupancy& before, const Occupancy& after) {
    constexpr std::array ordinals = {"a first", "a second", "a third",   "a fourth",
                                     "a fifth", "a sixth",  "a seventh", "an eighth"};
    const int had = before.blocks_per_sm;
    const bool one_more = after.blocks_per_sm == had + 1 && had < std::ssize(ordinals);
    return fmt::format("{} ({} occupancy)",
                       one_more
                           ? fmt::format("{} block fits", ordinals.at(had))
                           : fmt::format("{} blocks fit instead of {}", after.blocks_per_sm, had),
                       format_percent(after.fraction()));
}

std::optional<Advice> opt_in(const Scenario& now) {
    Scenario changed = now;
    changed.max_dynamic_shared = now.launch.shared_bytes;
    if (now.occupancy().blocks_per_sm != 0 || changed.occupancy().blocks_per_sm == 0) {
        return std::nullopt;
    }
    return Advice{"opt_in",
                  fmt::format("With the opt-in, {}: cudaFuncSetAttribute(kernel, "
                              "cudaFuncAttributeMaxDynamicSharedMemorySize, {}).",
                              gain(now.occupancy(), changed.occupancy()), now.launch.shared_bytes),
                  changed};
}

std::optional<Advice> larger_carveout(const Scenario& now) {
    Scenario changed = now;
    changed.launch.carveout_percent = 100;
    const Occupancy best = changed.occupancy();
    if (best.blocks_per_sm == now.occupancy().blocks_per_sm) {
        return std::nullopt;
    }
    changed = now;
    while (changed.occupancy().blocks_per_sm < best.blocks_per_sm) {
        ++changed.launch.carveout_percent;
    }
    return Advice{"carveout",
                  fmt::format("At a carve-out of {}% instead of {}%, {}, with less L1 cache.",
                              changed.launch.carveout_percent, now.launch.carveout_percent,
                              gain(now.occupancy(), best)),
                  changed};
}

/// Calls `set`, which changes `changed`, with the most up to `amount` at which `limiter` allows
/// `blocks`; with zero if no amount does.
template <class Set>
void lower_through(Scenario& changed, std::int64_t amount, Set set, Limiter limiter, int blocks) {
    std::int64_t enough = 0;
    for (std::int64_t high = amount; enough < high;) {
        const std::int64_t middle = enough + (high - enough + 1) / 2;
        set(middle);
        if (changed.occupancy().limit(limiter) >= blocks) {
            enough = middle;
        } else {
            high = middle - 1;
        }
    }
    set(enough);
}

/// The same for a member of `changed`.
template <class Amount>
void lower(Scenario& changed, Amount& amount, Limiter limiter, int blocks) {
    const auto set = [&](std::int64_t value) { amount = static_cast<Amount>(value); };
    lower_through(changed, amount, set, limiter, blocks);
}

/// Several limiters may allow the same number of blocks. Another block then fits only if all of
/// them are lowered.
std::optional<Advice> fewer_resources(const Scenario& now) {
    const Occupancy before = now.occupancy();
    const int wanted = before.blocks_per_sm + 1;
    Scenario changed = now;
    KernelResources& kernel = changed.kernel;
    // One cap on VGPRs and AGPRs takes from the kind that the kernel has more of.
    const auto cap_registers = [&](std::int64_t cap) {
        kernel.registers = std::min(now.kernel.registers, static_cast<int>(cap));
        kernel.agprs = std::min(now.kernel.agprs, static_cast<int>(cap));
    };
    lower_through(changed, std::max(kernel.registers, kernel.agprs), cap_registers,
                  Limiter::registers, wanted);
    lower(changed, kernel.sgprs, Limiter::sgprs, wanted);
    lower(changed, kernel.barriers, Limiter::barriers, wanted);
    lower(changed, changed.launch.shared_bytes, Limiter::shared_memory, wanted);
    lower(changed, kernel.static_shared, Limiter::shared_memory, wanted);
    constexpr int fewest_useful_registers = 16;
    const bool fewer_registers =
        kernel.registers != now.kernel.registers || kernel.agprs != now.kernel.agprs;
    if (changed.occupancy().blocks_per_sm < wanted ||
        (fewer_registers && std::max(kernel.registers, kernel.agprs) < fewest_useful_registers)) {
        return std::nullopt;
    }

    std::vector<std::string> changes;
    const auto describe = [&](std::int64_t after, std::int64_t was, std::string_view unit) {
        if (after != was) {
            changes.push_back(fmt::format("{} {} instead of {}", after, unit, was));
        }
    };
    describe(kernel.registers, now.kernel.registers,
             now.arch->vendor == Vendor::amd ? "VGPRs" : "registers");
    describe(kernel.agprs, now.kernel.agprs, "AGPRs");
    describe(kernel.sgprs, now.kernel.sgprs, "SGPRs");
    describe(changed.shared_bytes(), now.shared_bytes(), "bytes of shared memory");
    describe(kernel.barriers, now.kernel.barriers, "barriers");
    const auto [threads, residents] = launch_bounds_for(changed);
    return Advice{
        "resources",
        fmt::format(
            "At {}, {}{}.", fmt::join(changes, " and "), gain(before, changed.occupancy()),
            fewer_registers ? fmt::format(": __launch_bounds__({}, {})", threads, residents) : ""),
        changed};
}

std::optional<Advice> other_block_size(const Scenario& now) {
    Scenario changed = now.with_threads(best_block_size_near(now, now.threads()));
    if (now.kernel.required_block.x != 0) {
        changed.launch.block = now.kernel.required_block;
    }
    const Occupancy after = changed.occupancy();
    if (after.warps_per_sm <= now.occupancy().warps_per_sm) {
        return std::nullopt;
    }
    return Advice{"block_size",
                  fmt::format("At {} threads in a block instead of {}, occupancy is {}.",
                              to_string(changed.launch.block), now.threads(),
                              format_percent(after.fraction())),
                  changed};
}

std::optional<Advice> spills(const Scenario& now) {
    if (now.kernel.spill_bytes == 0) {
        return std::nullopt;
    }
    std::string text = fmt::format("Each thread spills {} bytes", now.kernel.spill_bytes);
    for (const auto& [registers, occupancy] : curve_by_registers(now)) {
        if (registers > now.kernel.registers && occupancy.blocks_per_sm > 0) {
            const LaunchBounds bounds = launch_bounds_for(now.with_registers(registers));
            text += fmt::format("; __launch_bounds__({}, {}) allows {} registers, at {} occupancy",
                                bounds.threads, bounds.residents, registers,
                                format_percent(occupancy.fraction()));
            return Advice{"spills", text + "."};
        }
    }
    if (now.kernel.registers >= now.arch->max_registers) {
        text += "; it has all the registers that a thread can have, so keep fewer values live";
    } else if (now.occupancy().blocks_per_sm > 0) {
        text += "; only a smaller block leaves room for more registers";
    }
    return Advice{"spills", text + "."};
}

std::optional<Advice> other_grid(const Scenario& now, int sm_count) {
    const int blocks = now.occupancy().blocks_per_sm;
    if (sm_count == 0 || blocks == 0) {
        return std::nullopt;
    }
    if (auto reason = why_grid_cannot_launch(now, sm_count)) {
        return Advice{"grid", fmt::format("This grid cannot launch: {}.", *reason)};
    }
    const Waves found = waves(now, sm_count);
    if (found.waste() < 0.1) {
        return std::nullopt;
    }
    const std::int64_t whole = std::max<std::int64_t>(found.count - 1, 1) * found.blocks_per_wave;
    return Advice{"grid", fmt::format("The last wave fills {} of {} places, which idles {} of the "
                                      "run; a grid of {} blocks has only whole waves.",
                                      found.last_wave_blocks, found.blocks_per_wave,
                                      format_percent(found.waste()), whole)};
}

}  // namespace

std::optional<std::string> why_grid_cannot_launch(const Scenario& scenario, int sm_count) {
    const KernelResources demands{.required_cluster = scenario.kernel.required_cluster};
    return why_unlaunchable(device_limits(*scenario.arch), sm_count, demands, scenario.launch,
                            scenario.occupancy().blocks_per_sm);
}

std::vector<Advice> advise(const Scenario& scenario, int sm_count) {
    if (auto advice = opt_in(scenario)) {
        return {*advice};
    }
    std::vector<Advice> all;
    for (const auto& advice :
         {larger_carveout(scenario), fewer_resources(scenario), other_block_size(scenario),
          spills(scenario), other_grid(scenario, sm_count)}) {
        if (advice) {
            all.push_back(*advice);
        }
    }
    return all;
}

LaunchBounds launch_bounds_for(const Scenario& scenario) {
    const Occupancy found = scenario.occupancy();
    const int waves = (found.warps_per_sm + schedulers_per_sm - 1) / schedulers_per_sm;
    return {scenario.threads(), scenario.arch->vendor == Vendor::amd ? waves : found.blocks_per_sm};
}

std::string format_percent(double fraction) {
    if (fraction > 0 && fraction < 0.001) {
        return "<0.1%";
    }
    return fraction > 0.999 && fraction < 1 ? ">99.9%" : fmt::format("{:.3g}%", 100 * fraction);
}

}  // namespace warpfit
