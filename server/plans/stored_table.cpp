#include "plans/stored_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "occupancy/architecture.hpp"
#include "plans/argument_shapes.hpp"
#include "plans/evidence.hpp"
#include "select/similar_device.hpp"
#include "store/pins.hpp"
#include "store/versions.hpp"

namespace warpfit {
namespace {

DeviceLimits limits_of(Store& store, const DeviceClass& device, const std::string& similar_key) {
    for (const std::string& key : {device.key(), similar_key}) {
        if (const auto known = store.device(key)) {
            return known->limits;
        }
    }
    const Architecture* architecture = find_architecture(device.architecture);
    return architecture != nullptr ? device_limits(*architecture) : DeviceLimits{};
}

std::vector<std::string> shaping_defines(const Spec& spec) {
    const std::vector<std::string> used = spec.rules.used_names();
    std::vector<std::string> shaping;
    for (const Tunable& tunable : spec.tunables) {
        const auto is_usual = [&](const Scalar& value) {
            return value == spec.default_config.at(tunable.name);
        };
        if (tunable.is_define && std::ranges::count(used, tunable.name) > 0 &&
            !std::ranges::all_of(tunable.values, is_usual)) {
            shaping.push_back(tunable.name);
        }
    }
    return shaping;
}

std::vector<PinnedConfig> pins_in_force(Store& store, const Spec& spec, const std::string& key,
                                        Evidence& evidence) {
    std::vector<PinnedConfig> pins;
    for (const Pin& pin : pins_of(store, {spec.name, spec.hash, key})) {
        if (!pin.unpinned_at && outside_space(spec, pin.config).empty()) {
            pins.push_back({pin.size ? std::optional(extents_of(spec, *pin.size)) : std::nullopt,
                            evidence.index_of(pin.config)});
        }
    }
    std::ranges::stable_partition(pins, [](const auto& pin) { return pin.extents.has_value(); });
    return pins;
}

}  // namespace

Spec served_spec(Store& store, const std::string& name, const std::string& version) {
    const Transaction moment(store, Transaction::read);
    if (const KernelEntry kernel = store.kernel_entry(name); version.empty() && kernel.draft) {
        throw NotFound(
            fmt::format("{0} has only drafts, so none is served; `warpfit register {0}@{1:.8}` "
                        "promotes the latest",
                        name, kernel.hash));
    }
    return spec_of_version(store, name, version);
}

std::vector<Series> servable_series(Store& store, const std::string& kernel_hash) {
    std::vector<Series> all = store.series_of(kernel_hash);
    std::erase_if(all, [](const Series& series) {
        return series.key.timer == Timer::imported || !series.imported_from.empty() ||
               is_draft(series.key);
    });
    return all;
}

std::vector<std::string> tuned_devices(Store& store, const std::string& kernel_hash) {
    std::vector<std::string> keys;
    for (const Series& series : servable_series(store, kernel_hash)) {
        if (series.verdict && std::ranges::count(keys, series.key.device_key) == 0) {
            keys.push_back(series.key.device_key);
        }
    }
    return keys;
}

std::string outside_space(const Spec& spec, const Config& config) {
    for (const Tunable& tunable : spec.tunables) {
        const auto given = config.find(tunable.name);
        if (given == config.end() ||
            (given->second != spec.default_config.at(tunable.name) &&
             std::ranges::find(tunable.values, given->second) == tunable.values.end())) {
            return tunable.name;
        }
    }
    return "";
}

PlanTable stored_table(Store& store, const Spec& spec, const std::string& device_key) {
    const DeviceClass device = parse_device_key(device_key);
    if (!spec.sources.contains(device.backend)) {
        throw InputError(fmt::format("{} has no {} source, so it has no plans for {}", spec.name,
                                     to_string(device.backend), device.key()));
    }
    const Transaction moment(store, Transaction::read);
    PlanTable table{.kernel = spec.name,
                    .hash = spec.hash,
                    .device_key = device.key(),
                    .formulas = spec.rules.formulas(),
                    .default_size = spec.sizes,
                    .shaping_defines = shaping_defines(spec),
                    .arguments = argument_shapes(spec, device.backend),
                    .similar_key = most_similar(device, tuned_devices(store, spec.hash))};
    table.limits = limits_of(store, device, table.similar_key);
    if (!table.limits.non_uniform_groups) {
        table.formulas.global = LaunchFormulas().global;
    }

    Evidence evidence(store, spec);
    table.pins = pins_in_force(store, spec, table.device_key, evidence);
    const std::vector<Series> series = servable_series(store, spec.hash);
    table.sizes = evidence.gather(series, table.device_key);
    table.similar_sizes = evidence.gather(series, table.similar_key);
    table.configs = evidence.configs();
    // With no output compared, trials only give a pinned config its resources and its binary.
    if (!compares_output(spec)) {
        table.sizes.clear();
        table.similar_sizes.clear();
    }
    return table;
}

}  // namespace warpfit
