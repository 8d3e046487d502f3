// What a Selector says of its choices, in sentences.
#include <fmt/format.h>

#include <algorithm>

#include "select/selector.hpp"

namespace warpfit {

std::string_view to_string(Match match) {
    constexpr std::array names = {"exact", "nearest", "similar_device", "default"};
    return names.at(static_cast<int>(match));
}

std::string Selector::obstacle(int config, ExtentSpan extents) const {
    std::vector<Value> values =
        rules_.bind(size_of(extents), table_.configs[config].config, facts());
    const ResolvedLaunch resolved = resolve(config, rules_.function(), values);
    return why_unlaunchable(rules_, values, site_of(config), resolved);
}

std::string Selector::grounds(const Choice& choice) const {
    const std::string_view match = to_string(choice.match);
    if (choice.pinned) {
        return fmt::format("{}: pinned", match);
    }
    if (choice.tuned_at == nullptr) {
        return fmt::format("{}: no result on {} or a similar device can serve this size", match,
                           table_.device_key);
    }
    return fmt::format(
        "{}: from the results at {} on {}", match, describe_size(size_of(choice.tuned_at->extents)),
        choice.match == Match::similar_device ? table_.similar_key : table_.device_key);
}

std::string Selector::why_no_plan(ExtentSpan extents, const Allowed& allowed) const {
    const std::string lead = fmt::format("{} has no plan for {} on {}", table_.kernel,
                                         to_string(size_of(extents)), table_.device_key);
    if (std::ranges::any_of(extents, [](std::int64_t extent) { return extent < 1; })) {
        return lead + ": an extent is less than 1";
    }
    std::optional<int> blocked;
    for (int config = 0; config < std::ssize(table_.configs); ++config) {
        if (allowed[config] && (!blocked || table_.configs[config].portable)) {
            blocked = config;
            if (config == 0 || table_.configs[config].portable) {
                break;
            }
        }
    }
    if (!blocked) {
        return lead + ": no config with those defines has been verified; tune the kernel";
    }
    const std::string config = to_string(table_.configs[*blocked].config);
    if (launch_of(*blocked, extents)) {
        return fmt::format("{}: {} is not known to be right at this size; tune it", lead, config);
    }
    return fmt::format("{}: {} cannot launch, since {}", lead, config, obstacle(*blocked, extents));
}

}  // namespace warpfit
