#include "substitute/substitute.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "protocol/core_json.hpp"

namespace warpfit {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRange, block, shared_bytes, smallest_grid, largest_grid)

namespace ptx {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slot, parameter, offset, bytes)

static void to_json(Json& json, const Variant& variant) { json = to_named_values(variant); }

static void from_json(const Json& json, Variant& variant) { variant = variant_from(json); }

static void to_json(Json& json, const Pointer& pointer) {
    json = {{"slot", pointer.slot},
            {"variable", or_null(pointer.variable)},
            {"may_be_number", pointer.may_be_number}};
}

static void from_json(const Json& json, Pointer& pointer) {
    json.at("slot").get_to(pointer.slot);
    json.at("may_be_number").get_to(pointer.may_be_number);
    if (!json.at("variable").is_null()) {
        pointer.variable = json.at("variable").get<std::uint32_t>();
    }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchRule, variant, parameter_count, max_threads,
                                   required_block, variables, pointers, apart, blocks_may_wait)

}  // namespace ptx

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Substitute, name, symbol, device_key, code_hash, module_hash,
                                   rule, launches, tolerance, uses_doubles)

namespace {

constexpr std::string_view substitute_magic = "warpfit-substitute ";
constexpr std::string_view substitute_version = "1";
/// CUDA's limit on the bytes of all of a kernel's parameters.
constexpr std::uint32_t most_parameter_bytes = 32764;

/// A launch's guards index arrays with these numbers, unchecked.
void check_indices(const ptx::LaunchRule& rule) {
    const auto is_inside = [&](const ptx::Slot& slot) {
        return slot.parameter < rule.parameter_count && slot.offset < most_parameter_bytes &&
               std::has_single_bit(slot.bytes) && slot.bytes <= 8;
    };
    bool is_sound =
        rule.parameter_count <= most_parameter_bytes && rule.pointers.size() <= ptx::most_pointers;
    for (const auto& [slot, bits] : rule.variant.fixed_scalars) {
        is_sound &= is_inside(slot);
    }
    for (const ptx::Pointer& pointer : rule.pointers) {
        is_sound &= pointer.variable ? *pointer.variable < rule.variables.size()
                                     : is_inside(pointer.slot) && pointer.slot.bytes == 8;
    }
    for (const auto& [first, second] : rule.apart) {
        is_sound &= std::max(first, second) < rule.pointers.size();
    }
    if (!is_sound) {
        throw InputError("its guards name a parameter or variable that it does not have");
    }
}

}  // namespace

void LaunchRange::widen_to(const ptx::Extent& grid) {
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
        smallest_grid[axis] = std::min(smallest_grid[axis], grid[axis]);
        largest_grid[axis] = std::max(largest_grid[axis], grid[axis]);
    }
}

std::string encode_substitute(const Substitute& substitute) {
    return fmt::format("{}{}\n{}\n", substitute_magic, substitute_version, dump_json(substitute)) +
           substitute.cubin;
}

Substitute decode_substitute(std::string_view bytes, std::string_view origin) {
    const auto take_line = [&] {
        const std::string_view line = bytes.substr(0, bytes.find('\n'));
        bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
        return line;
    };
    if (const std::string_view heading = take_line();
        heading != fmt::format("{}{}", substitute_magic, substitute_version)) {
        throw InputError(fmt::format("{}: it has a \"{}\", and this warpfit reads {}{}", origin,
                                     printable(heading.substr(0, 40)), substitute_magic,
                                     substitute_version));
    }
    try {
        auto substitute = parse_json(take_line(), "its description").get<Substitute>();
        check_indices(substitute.rule);
        substitute.cubin = bytes;
        return substitute;
    } catch (const std::exception& error) {
        throw InputError(fmt::format("{}: a substitute is damaged: {:.200}", origin, error.what()));
    }
}

Variant as_bundled_variant(std::string encoded_substitute) {
    Variant variant{.binary = std::move(encoded_substitute)};
    variant.hash = content_hash(variant.binary);
    return variant;
}

std::vector<Substitute> substitutes_among(const std::vector<Variant>& variants,
                                          std::string_view origin) {
    std::vector<Substitute> substitutes;
    for (const Variant& variant : variants) {
        if (variant.binary.starts_with(substitute_magic)) {
            substitutes.push_back(decode_substitute(variant.binary, origin));
        }
    }
    return substitutes;
}

}  // namespace warpfit
