#include "plans/pinning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "plans/served_substitutes.hpp"
#include "plans/stored_table.hpp"
#include "select/selector.hpp"
#include "store/pins.hpp"
#include "store/substitutes.hpp"
#include "store/versions.hpp"

namespace warpfit {
namespace {

PinScope scope_of(const Spec& spec, const PinTarget& target) {
    return {spec.name, spec.hash, target.device_key,
            target.size ? std::optional(complete_size(*target.size, spec.sizes)) : std::nullopt};
}

/// Nothing unless the target is a kernel of an unmodified program.
std::optional<PinScope> program_scope(Store& store, const PinTarget& target) {
    const std::string hash = find_version(store, target.kernel, target.version).hash;
    if (!has_substitutes(store, hash)) {
        return std::nullopt;
    }
    if (target.size) {
        throw InputError(fmt::format(
            "size: {} is a program's kernel, whose pin is for all of its launches", target.kernel));
    }
    return PinScope{target.kernel, hash, target.device_key};
}

Json scope_json(const PinScope& scope) {
    return {{"kernel", scope.kernel},
            {"hash", scope.kernel_hash},
            {"device", scope.device_key},
            {"size", scope.size ? Json(*scope.size) : Json()}};
}

/// The spec's own form of a number. JSON from a browser cannot tell 1.0 from 1.
Scalar as_in_spec(const Spec& spec, const std::string& name, const Scalar& given) {
    const auto* whole = std::get_if<std::int64_t>(&given);
    std::vector<Scalar> values = std::ranges::find(spec.tunables, name, &Tunable::name)->values;
    values.push_back(spec.default_config.at(name));
    if (whole == nullptr || std::ranges::count(values, given) > 0) {
        return given;
    }
    const Scalar real = static_cast<double>(*whole);
    return std::ranges::count(values, real) > 0 ? real : given;
}

Config completed(const Config& given, const Selector& selector, const Spec& spec,
                 const Size& size) {
    const auto served = selector.choose(selector.extents_of(size), selector.with_defines({}));
    Config config = selector.table().configs[served ? served->config : 0].config;
    for (const auto& [name, value] : given) {
        if (!config.contains(name)) {
            throw InputError(fmt::format("config: {} has no parameter or define \"{}\"{}",
                                         spec.name, name, did_you_mean(name, spec.rules.names())));
        }
        config[name] = as_in_spec(spec, name, value);
    }
    if (const std::string name = outside_space(spec, config); !name.empty()) {
        throw InputError(fmt::format("config: {} is not among the spec's values of {}",
                                     to_string(config.at(name)), name));
    }
    return config;
}

/// Refuses a config that has failed where the pin applies, or has been right nowhere. Returns
/// whether it is known to be right wherever the pin applies.
bool check_trials(Store& store, const Spec& spec, const PinScope& scope, const Config& config) {
    bool ran = config == spec.default_config;
    bool covered = ran;
    for (const Series& series : servable_series(store, spec.hash)) {
        const auto trial = store.trial(series.id, config);
        if (!trial || series.key.device_key != scope.device_key) {
            continue;
        }
        const bool here = scope.size == series.key.size;
        const bool wrong =
            trial->status == TrialStatus::wrong_output || trial->status == TrialStatus::crashed;
        if (here && trial->timed()) {
            return true;
        }
        if (wrong || here || trial->awkward == AwkwardCheck::failed) {
            const std::string fault = trial->timed()
                                          ? "failed at an awkward size, though it ran"
                                          : fmt::format("was {}", to_string(trial->status));
            if (here || !scope.size) {
                throw InputError(fmt::format("{} cannot be pinned: it {} at {}", to_string(config),
                                             fault, describe_size(series.key.size)));
            }
            continue;
        }
        ran = ran || trial->timed();
        covered = covered || trial->awkward == AwkwardCheck::passed;
    }
    if (!ran) {
        throw InputError(fmt::format(
            "{} cannot be pinned: no sweep has verified it on {}; tune with --exhaustive",
            to_string(config), scope.device_key));
    }
    return covered;
}

Json pin_substitute(Store& store, const PinScope& scope, const Config& given, const Label& label) {
    Json answer = scope_json(scope);
    const Config config = substitute_to_pin(store, scope, given);
    put_pin(store, scope, config, label);
    answer["config"] = config;
    answer["notes"] = Json::array();
    for (const StoredSubstitute& stored : substitutes_of(store, scope.kernel_hash)) {
        if (stored.device_key == scope.device_key && stored.config == config && !stored.confirmed) {
            answer["notes"].push_back("It was not confirmed in whole runs of the program.");
        }
    }
    return answer;
}

}  // namespace

Json pin_config(Store& store, const PinTarget& target, const Config& given, const Label& label) {
    Transaction transaction(store);
    if (const auto scope = program_scope(store, target)) {
        Json answer = pin_substitute(store, *scope, given, label);
        transaction.commit();
        return answer;
    }
    const Spec spec = served_spec(store, target.kernel, target.version);
    const PinScope scope = scope_of(spec, target);
    const Size size = scope.size.value_or(spec.sizes);
    const Config config =
        completed(given, Selector(stored_table(store, spec, scope.device_key)), spec, size);
    const bool covered = check_trials(store, spec, scope, config);
    put_pin(store, scope, config, label);

    const Selector selector(stored_table(store, spec, scope.device_key));
    const auto& configs = selector.table().configs;
    const auto pinned = std::ranges::find(configs, config, &ServedConfig::config);
    const int index = static_cast<int>(pinned - configs.begin());
    if (scope.size && !selector.launch_of(index, selector.extents_of(size))) {
        throw InputError(fmt::format("{} cannot launch at {}, since {}", to_string(config),
                                     describe_size(size),
                                     selector.obstacle(index, selector.extents_of(size))));
    }
    transaction.commit();

    Json answer = scope_json(scope);
    answer["config"] = config;
    Json& notes = answer["notes"] = Json::array();
    if (!covered) {
        notes.push_back("Its output was checked only at the sizes where it was tuned.");
    }
    if (pinned->variant.empty()) {
        notes.push_back(
            "No compiled variant is stored for its defines, so launch() passes it over.");
    }
    return answer;
}

Json unpin_config(Store& store, const PinTarget& target, const Label& label) {
    const std::optional<PinScope> of_program = program_scope(store, target);
    const PinScope scope =
        of_program ? *of_program
                   : scope_of(served_spec(store, target.kernel, target.version), target);
    if (!end_pin(store, scope, label)) {
        throw NotFound(fmt::format("{} has no pin for {} on {}", scope.kernel,
                                   scope.size ? to_string(*scope.size) : "all sizes",
                                   scope.device_key));
    }
    return scope_json(scope);
}

}  // namespace warpfit
