#include "plans/stored_bundle.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "plans/device_choice.hpp"
#include "plans/served_substitutes.hpp"
#include "plans/stored_table.hpp"
#include "select/plan_folder.hpp"
#include "select/similar_device.hpp"
#include "store/versions.hpp"

namespace warpfit {
namespace {

Bundle bundle_for(Store& store, const Spec& spec, const std::vector<std::string>& keys) {
    const Transaction moment(store, Transaction::read);
    Bundle bundle;
    for (const std::string& key : keys) {
        bundle.tables.push_back(stored_table(store, spec, key));
        for (const std::string& hash : variants_of(bundle.tables.back())) {
            if (std::ranges::count(bundle.variants, hash, &Variant::hash) == 0) {
                bundle.variants.push_back(store.variant(hash).value());
            }
        }
    }
    return bundle;
}

/// A program that was optimized with several inputs has a version for each, and all are served.
Bundle program_bundle(Store& store, const std::string& name, const std::string& device,
                      const std::string& version) {
    Bundle bundle =
        substitute_bundle(store,
                          version.empty() ? store.kernel_versions(name)
                                          : std::vector{find_version(store, name, version).hash},
                          device.empty() ? "" : device_key_for(store, name, device, version));
    if (bundle.variants.empty()) {
        throw NotFound(
            fmt::format("{} has no spec, and no variant that `warpfit run` would launch{}", name,
                        device.empty() ? "" : " on " + device));
    }
    return bundle;
}

}  // namespace

Bundle stored_bundle(Store& store, const std::string& name, const std::string& device,
                     const std::string& version) {
    if (!find_version(store, name, version).has_spec) {
        return program_bundle(store, name, device, version);
    }
    const Spec spec = served_spec(store, name, version);
    const std::vector<std::string> tuned = tuned_devices(store, spec.hash);
    if (tuned.empty()) {
        throw NotFound(fmt::format("{} has not been tuned since its source last changed", name));
    }
    if (device.empty()) {
        return bundle_for(store, spec, tuned);
    }
    const std::string key = device_key_for(store, name, device, version);
    if (std::ranges::count(tuned, key) == 0 && most_similar(parse_device_key(key), tuned).empty()) {
        throw NotFound(fmt::format("{} has not been tuned on {} or a similar device", name, key));
    }
    return bundle_for(store, spec, {key});
}

void fill_client_cache(Store& store, const std::string& name, const std::string& version) {
    if (!find_version(store, name, version).has_spec) {
        refresh_substitute_file(store);
        return;
    }
    std::error_code absent;
    if (!std::filesystem::equivalent(store.file(), Store::default_file(), absent)) {
        return;
    }
    const Spec spec = spec_of_version(store, name, version);
    const KernelEntry kernel = store.kernel_entry(name);
    const bool is_current = kernel.hash == spec.hash && !kernel.draft;
    const PlanFolder folder;
    std::vector<std::string> keys;
    for (const DeviceInfo& device : store.devices()) {
        if (spec.sources.contains(device.device_class.backend)) {
            keys.push_back(device.device_class.key());
        }
    }
    const Bundle bundle = bundle_for(store, spec, keys);
    try {
        for (const Variant& variant : bundle.variants) {
            folder.keep(variant);
        }
        for (const PlanTable& table : bundle.tables) {
            if (is_current) {
                folder.keep({name, table.device_key, ""}, table);
            }
            folder.keep({name, table.device_key, table.hash}, table);
        }
    } catch (const Failure&) {
        // The results are safe in the store. Older plans must not outlive them, though.
        for (const PlanTable& table : bundle.tables) {
            folder.forget({name, table.device_key, is_current ? "" : table.hash});
        }
    }
}

}  // namespace warpfit
