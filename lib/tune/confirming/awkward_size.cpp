#include "tune/confirming/awkward_size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/resolve_launch.hpp"
#include "measure/data_file.hpp"
#include "measure/host_data.hpp"
#include "tune/running/trial_facts.hpp"

namespace warpfit {
namespace {

/// A shorter axis is more likely a radius or a number of channels than something that is tiled.
constexpr std::int64_t shortest_varied_axis = 8;
constexpr std::int64_t longest_varied_axis = std::int64_t{1} << 60;
/// A larger size also reveals a grid that does not grow with the size, so it is preferred while the
/// arguments take less than this.
constexpr std::int64_t cheap_bytes = 32 << 20;
constexpr int max_sizes_prepared = 4;

/// `unit` times a number with no factor of 2, 3, 5 or 7, near `extent`.
std::int64_t awkward_multiple(double extent, std::int64_t unit) {
    auto factor = std::max<std::int64_t>(1, std::llround(extent / static_cast<double>(unit)));
    while (factor > 8 ? std::gcd(factor, 210) != 1 : factor % 2 == 0) {
        ++factor;
    }
    return factor * unit;
}

bool can_launch(const Spec& spec, const DeviceInfo& device, const Size& size, const Trial& trial) {
    const int blocks = std::max(1, trial.blocks_per_sm);
    std::vector<Value> values = spec.rules.bind(size, trial.config, facts_of(device));
    return resolve_launch(spec.rules.function(), values, blocks,
                          {device.limits, device.device_class.sm_count, trial.resources},
                          [&](const Launch&) { return blocks; })
        .launchable;
}

bool has_data(const Spec& spec, const Size& size) {
    try {
        check_files(spec, size);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

/// The sizes to check at, the best first. A file is never cut or repeated, since an index in it
/// would then lead anywhere; so where files fix the size, only other data sets are left.
std::vector<Size> sizes_with_data(const Spec& spec, const Size& tuned, bool larger) {
    std::vector<Size> others;
    for (const Dataset& dataset : spec.datasets) {
        if (dataset.size != tuned) {
            others.push_back(dataset.size);
        }
    }
    // The fewest factors of two, and then the smallest.
    std::ranges::sort(others, {}, [](const Size& size) {
        std::pair<int, double> order{0, 1};
        for (const auto& [axis, extent] : size) {
            order.first += std::countr_zero(static_cast<std::uint64_t>(extent));
            order.second *= static_cast<double>(extent);
        }
        return order;
    });
    std::vector<Size> sizes = awkward_sizes(tuned, larger);
    sizes.insert(sizes.end(), others.begin(), others.end());
    std::erase_if(sizes, [&](const Size& size) { return !has_data(spec, size); });
    return sizes;
}

/// Prepares the device for a size, and returns the reason if that fails.
std::optional<std::string> obstacle_to_preparing(const SweepContext& context,
                                                 const Problem& problem) {
    try {
        check_arguments(context.spec, problem.size, context.first_runner().device());
        context.first_runner().prepare(problem);
        return std::nullopt;
    } catch (const InputError& error) {
        return error.what();
    }
}

}  // namespace

std::vector<Size> awkward_sizes(const Size& size, bool larger) {
    const bool all_short = std::ranges::all_of(
        size, [](const auto& axis) { return axis.second < shortest_varied_axis; });
    std::vector<Size> sizes;
    const auto add = [&](const auto& new_extent) {
        Size changed = size;
        for (auto& [axis, extent] : changed) {
            if ((all_short || extent >= shortest_varied_axis) && extent < longest_varied_axis) {
                extent = new_extent(extent);
            }
        }
        if (changed != size && std::ranges::find(sizes, changed) == sizes.end()) {
            sizes.push_back(std::move(changed));
        }
    };
    for (std::int64_t unit = 1; unit <= 1024; unit *= 2) {
        // Unequal extents reveal a kernel that swaps its axes, but a constraint may demand equal
        // ones.
        for (const double spread : {0.93, 1.0}) {
            double scale = (larger ? 1.37 : 0.61) / spread;
            add([&](std::int64_t extent) {
                scale *= spread;
                return extent < unit ? extent
                                     : awkward_multiple(static_cast<double>(extent) * scale, unit);
            });
        }
    }
    add([](std::int64_t extent) { return 3 * extent; });
    return sizes;
}

void check_at_awkward_sizes(const SweepContext& context, const Problem& tuned,
                            std::vector<Trial>& trials) {
    const Spec& spec = context.spec;
    DeviceRunner& runner = context.first_runner();
    const bool larger = check_arguments(spec, tuned.size, runner.device()) < cheap_bytes;
    int prepared = 0;
    const std::vector<Size> sizes = sizes_with_data(spec, tuned.size, larger);
    // A spec may also allow no other size, as those of other tuners do, and then data is not why.
    const auto allowed = [&](const Size& size) {
        return can_launch(spec, runner.device(), size, {.config = spec.default_config});
    };
    if (sizes.empty() && std::ranges::any_of(awkward_sizes(tuned.size, larger), allowed)) {
        context.note(fmt::format(
            "What won at {} is served for no other size, since there is no data set of another "
            "size to check it at. Add one to the spec's \"datasets\".",
            to_string(tuned.size)));
    }
    for (const Size& size : sizes) {
        const auto due = [&](const Trial& trial) {
            return trial.awkward == AwkwardCheck::not_run &&
                   can_launch(spec, runner.device(), size, trial);
        };
        if (prepared == max_sizes_prepared || std::ranges::none_of(trials, due) || !allowed(size)) {
            continue;
        }
        ++prepared;
        if (const auto obstacle = obstacle_to_preparing(context, {size, tuned.cache})) {
            context.note(fmt::format(
                "What won at {} is served for no other size, since it could not be checked at one. "
                "If the kernel needs certain sizes, say so in its constraints. {}",
                to_string(tuned.size), *obstacle));
            return;
        }
        for (Trial& trial : trials) {
            if (!due(trial)) {
                continue;
            }
            const Trial checked = runner.check(trial.config);
            if (checked.status == TrialStatus::compile_failed) {
                continue;  // A new compiler's refusal says nothing about the size.
            }
            const bool passed = checked.status == TrialStatus::ok;
            trial.awkward = passed ? AwkwardCheck::passed : AwkwardCheck::failed;
            if (!passed) {
                trial.reason = fmt::format("{} at {}: {}", to_string(checked.status),
                                           to_string(size), checked.reason);
            }
        }
    }
}

}  // namespace warpfit
