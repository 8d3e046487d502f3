#include "formats/kernel_tuner_names.hpp"

#include <algorithm>

#include "expression/syntax.hpp"
#include "protocol/field.hpp"

namespace warpfit {
namespace {

/// Whether the candidates are written as `[true, false]` or as `"[True, False]"`.
bool lists_only_booleans(const Field& candidates) {
    if (candidates.is(Field::Kind::list)) {
        return std::ranges::all_of(candidates.items(),
                                   [](const Field& item) { return item.is(Field::Kind::boolean); });
    }
    const std::set<std::string> allowed = {"True", "False", "[", "]", "(", ")", ",", ""};
    return std::ranges::all_of(expression::tokenize(candidates.string()),
                               [&](const auto& token) { return allowed.contains(token.text); });
}

}  // namespace

KernelTunerNames kernel_tuner_names(const Spec& spec, Backend backend) {
    KernelTunerNames names;
    if (const auto entry = spec.entry.find(backend); entry != spec.entry.end()) {
        names.entry = entry->second;
    }
    const Field root = Field::parse(spec.files.text);
    for (const char* section : {"parameters", "defines"}) {
        if (const Field* tunables = root.find(section)) {
            for (const Field& tunable : tunables->members()) {
                if (lists_only_booleans(tunable)) {
                    names.booleans.insert(tunable.key());
                }
            }
        }
    }
    // A spec lists parameters apart from defines, so only its default has a script's order.
    const Field* chosen = root.find("default");
    if (chosen != nullptr && chosen->members().size() == spec.tunables.size()) {
        for (const Field& tunable : chosen->members()) {
            names.order.push_back(tunable.key());
        }
    }
    return names;
}

}  // namespace warpfit
