#include "tune/confirming/awkward_size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/size_distance.hpp"
#include "measure/host_data.hpp"
#include "tune/confirming/probe.hpp"

namespace warpfit {
namespace {

constexpr std::int64_t longest_varied_axis = std::int64_t{1} << 60;
/// A larger size also reveals a grid that does not grow with the size, so it is preferred while the
/// arguments take less than this.
constexpr std::int64_t cheap_bytes = 32 << 20;
constexpr int max_sizes_probed = 4;

/// `unit` times a number with no factor of 2, 3, 5 or 7, near `extent`.
std::int64_t awkward_multiple(double extent, std::int64_t unit) {
    auto factor = std::max<std::int64_t>(1, std::llround(extent / static_cast<double>(unit)));
    while (factor > 8 ? std::gcd(factor, 210) != 1 : factor % 2 == 0) {
        ++factor;
    }
    return factor * unit;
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

}  // namespace

std::vector<Size> awkward_sizes(const Size& size, bool larger) {
    const bool all_short = std::ranges::all_of(
        size, [](const auto& axis) { return axis.second < shortest_tiled_axis; });
    std::vector<Size> sizes;
    const auto add = [&](const auto& new_extent) {
        Size changed = size;
        for (auto& [axis, extent] : changed) {
            if ((all_short || extent >= shortest_tiled_axis) && extent < longest_varied_axis) {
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
    const bool larger =
        check_arguments(spec, tuned.size, context.first_runner().device()) < cheap_bytes;
    const std::vector<Size> sizes = sizes_with_data(spec, tuned.size, larger);
    // A spec may also allow no other size, as those of other tuners do, and then data is not why.
    const auto allowed = [&](const Size& size) {
        return can_launch(context, size, {.config = spec.default_config});
    };
    if (sizes.empty() && std::ranges::any_of(awkward_sizes(tuned.size, larger), allowed)) {
        context.note(fmt::format(
            "What won at {} is served for no other size, since there is no data set of another "
            "size to check it at. Add one to the spec's \"datasets\".",
            to_string(tuned.size)));
    }
    int probed = 0;
    std::vector<Trial> waiting = trials;
    for (const Size& size : sizes) {
        if (probed == max_sizes_probed || !allowed(size) ||
            std::erase_if(waiting, [&](auto& each) { return can_launch(context, size, each); }) ==
                0) {
            continue;
        }
        ++probed;
        if (!is_worth_probing(context, size, trials)) {
            continue;
        }
        if (const auto obstacle = probe(context, {size, tuned.cache}, trials)) {
            context.note(fmt::format(
                "What won at {} is served for no other size, since it could not be checked at one. "
                "If the kernel needs certain sizes, say so in its constraints. {}",
                to_string(tuned.size), *obstacle));
            break;
        }
    }
}

}  // namespace warpfit
