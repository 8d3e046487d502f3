#include "checks/plan_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/spec_check.hpp"
#include "export/bundle_contents.hpp"
#include "options/open_store.hpp"
#include "plans/history.hpp"
#include "plans/stored_table.hpp"
#include "remote.hpp"
#include "select/plan_json.hpp"
#include "worker/devices.hpp"

namespace warpfit::cli {
namespace {

std::string version_target(const std::string& kernel, const char* route,
                           const std::string& device_key, const std::string& hash) {
    return fmt::format("{}/{}?device={}{}", kernel_target(kernel), route, device_key,
                       hash_query(hash));
}

}  // namespace

PlanSource::PlanSource(const Globals& globals, const std::optional<std::string>& bundle_file)
    : globals_(globals), bundle_file_(bundle_file.value_or("")) {
    if (bundle_file) {
        bundle_ = read_bundle(*bundle_file);
    } else if (globals.server.empty()) {
        store_.emplace(open_store(globals));
    }
}

std::vector<std::string> PlanSource::device_keys(const Spec& spec, const std::string& name) const {
    if (name.find('/') != std::string::npos) {
        return {parse_device_key(name).key()};
    }
    if (bundle_ && name.empty()) {
        std::vector<std::string> keys;
        for (const PlanTable& table : bundle_->tables) {
            if (table.kernel == spec.name && std::ranges::count(keys, table.device_key) == 0) {
                keys.push_back(table.device_key);
            }
        }
        return keys.empty() ? std::vector<std::string>{"any device"} : keys;
    }
    if (bundle_ || store_) {
        return {};
    }
    const std::vector<DeviceInfo> devices = remote_devices(globals_);
    if (!name.empty()) {
        return {choose_device(devices, name).device_class.key()};
    }
    if (const DeviceInfo* first = first_device_for(spec, devices)) {
        return {first->device_class.key()};
    }
    throw InputError(
        spec.files.origin +
        ": the daemon has no device for any of the sources; give a device's key with --device");
}

std::optional<PlanTable> PlanSource::table(const Spec& spec, const std::string& device_key) {
    if (bundle_) {
        const auto found = std::ranges::find_if(bundle_->tables, [&](const PlanTable& table) {
            return table.kernel == spec.name && table.hash == spec.hash &&
                   table.device_key == device_key;
        });
        return found == bundle_->tables.end() ? std::nullopt : std::optional(*found);
    }
    try {
        if (store_) {
            return stored_table(*store_, served_spec(*store_, spec.name, spec.hash), device_key);
        }
        return read_table(
            call_daemon(globals_, "GET", version_target(spec.name, "plans", device_key, spec.hash)),
            globals_.server);
    } catch (const NotFound&) {
        return std::nullopt;
    }
}

std::string PlanSource::why_untuned(const Spec& spec) const {
    if (!bundle_) {
        return fmt::format(
            "its source, version {:.8}, is untuned there; run `warpfit tune {}`{}", spec.hash,
            spec.files.origin,
            compares_output(spec) ? "" : ", and pin a config, since it compares no output");
    }
    const auto held = std::ranges::find(bundle_->tables, spec.name, &PlanTable::kernel);
    if (held != bundle_->tables.end() && held->hash != spec.hash) {
        return fmt::format("its source, version {:.8}, is untuned in {}, which holds version {:.8}",
                           spec.hash, bundle_file_, held->hash);
    }
    return fmt::format("it is untuned in {}, which has no such plan", bundle_file_);
}

std::optional<BaselineTime> PlanSource::timing_of(const PlanTable& table, const Size& size) {
    if (bundle_) {
        return std::nullopt;
    }
    const Json history =
        store_ ? history_json(*store_, {table.kernel, table.device_key, std::nullopt, table.hash})
               : call_daemon(globals_, "GET",
                             version_target(table.kernel, "history", table.device_key, table.hash));
    const Json& versions = history.at("versions");
    const bool is_draft = std::ranges::any_of(versions, [&](const Json& version) {
        return version.at("hash") == table.hash && version.at("draft") == true;
    });
    // The latest sweep is served, unless it is a draft of a served version.
    for (const Json& event : history.at("events")) {
        if (event.at("event") == "won" && event.at("draft") == is_draft &&
            event.at("size").get<Size>() == size) {
            return BaselineTime{.timer = parse_timer(event.at("timer").get<std::string>()),
                                .cache = parse_cache_mode(event.at("cache").get<std::string>())};
        }
    }
    return std::nullopt;
}

}  // namespace warpfit::cli
