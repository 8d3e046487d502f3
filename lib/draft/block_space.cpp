#include "draft/block_space.hpp"

#include <algorithm>

namespace warpfit::draft {
namespace {

struct AxisChoices {
    std::int64_t least;
    std::int64_t usual;
    std::int64_t most;
};

/// By the number of axes that are tuned. The candidates are the powers of two between the ends.
constexpr AxisChoices block_choices[3][3] = {
    {{32, 256, 1024}}, {{8, 32, 256}, {1, 8, 32}}, {{8, 32, 128}, {1, 4, 16}, {1, 2, 8}}};
/// For one macro that sets several axes.
constexpr AxisChoices square_choices = {4, 16, 32};

/// The 256 in `a[blockIdx.x * 256 + threadIdx.x]`.
std::optional<std::int64_t> assumed_extent(const Usage& usage, std::size_t axis) {
    for (const Use& use : usage.uses) {
        const auto factor_of = [&](std::string_view name) {
            return use.offset.coefficient_of(Polynomial::symbol(on_axis(name, axis)));
        };
        const Polynomial step = factor_of(launch_names::thread);
        const auto extent = quotient(factor_of(launch_names::group), step).constant();
        if (step != 0 && extent > 1 && extent <= 1024) {
            return extent;
        }
    }
    return std::nullopt;
}

void add_candidates(BlockSpace& space, const std::array<std::optional<Constant>, 3>& launched) {
    for (std::size_t at = 0; at < space.tunables.size(); ++at) {
        BlockTunable& tunable = space.tunables[at];
        const auto axes = std::ranges::count(space.axes, Polynomial::symbol(tunable.symbol),
                                             &BlockExtent::extent);
        const AxisChoices& choices =
            axes > 1 ? square_choices : block_choices[space.tunables.size() - 1][at];
        const auto& given = launched[tunable.symbol.back() - 'x'];
        tunable.chosen = given ? given->whole() : choices.usual;
        for (std::int64_t extent = choices.least; extent <= choices.most; extent *= 2) {
            tunable.candidates.push_back(extent);
        }
    }
    while (space.threads().substitute(space.default_values()).constant() > space.max_threads) {
        const auto widest = std::ranges::max_element(space.tunables, {}, &BlockTunable::chosen);
        if (widest == space.tunables.end() || widest->chosen == 1) {
            break;
        }
        widest->chosen /= 2;
    }
    for (BlockTunable& tunable : space.tunables) {
        std::set<std::int64_t> sorted(tunable.candidates.begin(), tunable.candidates.end());
        sorted.insert(tunable.chosen);
        tunable.candidates.assign(sorted.begin(), sorted.end());
    }
}

}  // namespace

std::map<std::string, Polynomial> BlockSpace::default_values() const {
    std::map<std::string, Polynomial> values;
    for (const BlockTunable& tunable : tunables) {
        values[tunable.symbol] = tunable.chosen;
    }
    return values;
}

std::array<BlockExtent, 3> open_block() {
    std::array<BlockExtent, 3> block;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        block[axis].extent = Polynomial::symbol(on_axis(launch_names::block, axis));
    }
    return block;
}

BlockSpace guess_block_space(const Usage& with_open_block, const LaunchSite& site,
                             const KernelResources& resources) {
    BlockSpace space{.axes = open_block()};
    const Dim3& required = resources.required_block;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto reads = [&](std::string_view name) {
            return with_open_block.launch_atoms.contains(on_axis(name, axis));
        };
        const std::optional<Constant>& launched = site.block[axis];
        const bool reads_index = reads(launch_names::index);
        BlockExtent& block = space.axes[axis];
        std::optional<std::int64_t> fixed;
        if (axis >= site.axes) {
            block.is_absent = true;
            fixed = 1;
        } else if (launched && !launched->macro.empty() &&
                   with_open_block.macros.contains(launched->macro)) {
            block.macro = launched->macro;
        } else if (required.x > 0) {
            fixed = std::array{required.x, required.y, required.z}[axis];
        } else if (!reads_index && !reads(launch_names::thread)) {
            fixed = launched ? launched->whole() : 1;
        } else if (!reads_index && !reads(launch_names::block)) {
            fixed = launched ? launched->whole() : assumed_extent(with_open_block, axis);
        }
        const auto same_macro = std::ranges::find(space.tunables, block.macro, &BlockTunable::name);
        if (fixed) {
            block.extent = *fixed;
        } else if (same_macro != space.tunables.end()) {
            block.extent = Polynomial::symbol(same_macro->symbol);
        } else {
            const bool is_define = !block.macro.empty();
            space.tunables.push_back(
                {is_define ? block.macro : on_axis("b", axis), is_define, block.extent.text()});
        }
    }
    // Launch bounds that come from a tuned macro change with it.
    if (resources.max_threads > 0 &&
        std::ranges::none_of(space.tunables, &BlockTunable::is_define)) {
        space.max_threads = std::min(1024, resources.max_threads);
    }
    add_candidates(space, site.block);
    space.reason = site.block[0] ? "from the launch in the source" : "a usual choice";
    return space;
}

}  // namespace warpfit::draft
