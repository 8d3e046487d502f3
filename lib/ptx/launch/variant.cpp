#include "ptx_launch/variant.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit::ptx {
namespace {

/// Calls `visit` with the name, the member and the largest value of each of a variant's numbers.
template <class AnyVariant, class Visit>
void for_each_value(AnyVariant& variant, const Visit& visit) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        visit(fmt::format("block_{}", "xyz"[axis]), variant.block[axis], 1024);
        visit(fmt::format("fixed_block_{}", "xyz"[axis]), variant.fixed_block[axis], 1024);
        visit(fmt::format("fixed_grid_{}", "xyz"[axis]), variant.fixed_grid[axis], INT32_MAX);
    }
    visit("swap_xy", variant.swap_xy, 1);
    visit("coarsen", variant.coarsen, 64);
    visit("coarsen_axis", variant.coarsen_axis, 2);
    visit("interleave", variant.interleave, 1);
    visit("waves", variant.waves, 1024);
    visit("column_width", variant.column_width, 1024);
    visit("max_threads", variant.max_threads, 1024);
    visit("min_blocks", variant.min_blocks, 32);
    visit("read_only", variant.read_only, 1);
    visit("promote", variant.promote, 1);
}

void check_range(const std::string& name, std::int64_t value, std::int64_t largest) {
    if (value < 0 || value > largest) {
        throw InputError(fmt::format("{} is {}, and must be from 0 to {}", name, value, largest));
    }
}

void check_extent(std::string_view name, const Extent& extent, bool is_valid) {
    if (extent != Extent{} && !is_valid) {
        throw InputError(
            fmt::format("{} is {}, which CUDA cannot launch", name, fmt::join(extent, "x")));
    }
}

std::string name_of(const Slot& slot) {
    return fmt::format("scalar_{}_{}_{}", slot.parameter, slot.offset, slot.bytes);
}

std::optional<Slot> slot_named(const std::string& name) {
    const std::vector<std::string_view> parts = split(name, '_');
    std::array<std::uint32_t, 3> numbers{};
    for (std::size_t i = 1; i < parts.size() && i <= numbers.size(); ++i) {
        std::from_chars(parts[i].begin(), parts[i].end(), numbers[i - 1]);
    }
    const Slot slot{numbers[0], numbers[1], numbers[2]};
    return name_of(slot) == name ? std::optional(slot) : std::nullopt;
}

}  // namespace

bool Variant::uses(Rewrite rewrite) const noexcept {
    switch (rewrite) {
        case Rewrite::reshape:
            return block[0] != 0;
        case Rewrite::coarsen:
            return coarsen > 1;
        case Rewrite::persistent:
            return waves != 0;
        case Rewrite::order:
            return column_width != 0;
        case Rewrite::bounds:
            return max_threads != 0 || min_blocks != 0;
        case Rewrite::constants:
            return fixed_block[0] != 0 || fixed_grid[0] != 0 || !fixed_scalars.empty();
        case Rewrite::read_only:
            return read_only;
        case Rewrite::promote:
            return promote;
    }
    return false;
}

void check_variant(const Variant& variant) {
    for_each_value(variant, check_range);
    check_extent("block", variant.block, is_valid_block(variant.block));
    check_extent("fixed_block", variant.fixed_block, is_valid_block(variant.fixed_block));
    check_extent("fixed_grid", variant.fixed_grid, is_valid_grid(variant.fixed_grid));
    if (variant.coarsen == 0) {
        throw InputError("coarsen is 0, and must be at least 1");
    }
    if (variant.swap_xy && !variant.uses(Rewrite::reshape)) {
        throw InputError("swap_xy needs a new block: give block_x");
    }
    const std::uint64_t threads =
        volume(variant.uses(Rewrite::reshape) ? variant.block : variant.fixed_block);
    if (variant.uses(Rewrite::bounds) && variant.max_threads == 0 && threads == 0) {
        throw InputError("min_blocks needs the block's size: give max_threads");
    }
    if (variant.max_threads != 0 && variant.max_threads < threads) {
        throw InputError(fmt::format("max_threads is {}, but the variant's block has {} threads",
                                     variant.max_threads, threads));
    }
    for (const auto& [slot, bits] : variant.fixed_scalars) {
        if (slot.bytes < 8 && bits >> (8 * slot.bytes) != 0) {
            throw InputError(fmt::format("{} is {}, which does not fit", name_of(slot), bits));
        }
    }
}

NamedValues to_named_values(const Variant& variant) {
    NamedValues values;
    for_each_value(variant, [&](const std::string& name, std::int64_t value, std::int64_t) {
        if (value != (name == "coarsen" ? 1 : 0)) {
            values[name] = value;
        }
    });
    for (const auto& [slot, bits] : variant.fixed_scalars) {
        values[name_of(slot)] = static_cast<std::int64_t>(bits);
    }
    return values;
}

Variant variant_from(const NamedValues& values) {
    Variant variant;
    std::vector<std::string> known;
    for_each_value(variant, [&](const std::string& name, auto& member, std::int64_t largest) {
        known.push_back(name);
        if (const auto found = values.find(name); found != values.end()) {
            check_range(name, found->second, largest);
            member = static_cast<std::remove_reference_t<decltype(member)>>(found->second);
        }
    });
    for (const auto& [name, value] : values) {
        if (const auto slot = slot_named(name)) {
            variant.fixed_scalars[*slot] = static_cast<std::uint64_t>(value);
        } else if (std::ranges::find(known, name) == known.end()) {
            throw InputError(
                fmt::format("a variant has no value \"{}\"{}", name, did_you_mean(name, known)));
        }
    }
    for (Extent* extent : {&variant.block, &variant.fixed_block, &variant.fixed_grid}) {
        if (*extent != Extent{}) {
            std::ranges::replace(*extent, 0U, 1U);
        }
    }
    check_variant(variant);
    return variant;
}

}  // namespace warpfit::ptx
