#include "protocol/core_json.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

void nlohmann::adl_serializer<warpfit::Scalar>::to_json(warpfit::Json& json,
                                                        const warpfit::Scalar& value) {
    std::visit([&](const auto& held) { json = held; }, value);
}

void nlohmann::adl_serializer<warpfit::Scalar>::from_json(const warpfit::Json& json,
                                                          warpfit::Scalar& value) {
    if (json.is_boolean()) {
        value = std::int64_t{json.get<bool>()};
    } else if (json.is_number_integer()) {
        value = json.get<std::int64_t>();
    } else if (json.is_number()) {
        value = json.get<double>();
    } else {
        value = json.get<std::string>();
    }
}

namespace warpfit {
namespace {

template <class Member>
void read(const Json& json, const char* name, Member& member) {
    if (const auto found = json.find(name); found != json.end() && !found->is_null()) {
        found->get_to(member);
    }
}

}  // namespace

// Each list names the members whose JSON name is their C++ name.
#define WRITE(member) json[#member] = value.member;
#define READ(member) read(json, #member, value.member);
#define LAUNCH(X) \
    X(grid) X(block) X(shared_bytes) X(cluster) X(carveout_percent) X(cooperative) X(trimmed)
// clang-format off
#define RESOURCES(X) \
    X(registers) X(static_shared) X(local_bytes) X(spill_bytes) X(barriers) X(max_threads) \
    X(required_block) X(required_cluster) X(sgprs) X(agprs) X(wave_size) X(cu_mode)
#define LIMITS(X) \
    X(warp_size) X(max_threads_per_block) X(max_block) X(max_grid) X(max_shared_bytes) \
    X(max_cluster_blocks) X(cooperative) X(memory_bytes) X(l2_bytes) X(preferred_multiple) \
    X(sub_group_size) X(non_uniform_groups) X(max_axis_threads)
#define DEVICE(X) \
    X(id) X(limits) X(is_gpu) X(hardware_id) X(driver_version) X(compiler_version) X(watchdog)
#define TIMING(X) X(time_us) X(low_us) X(high_us) X(samples)
#define TRIAL(X) \
    X(config) X(reason) X(finalist) X(tied) X(contended) X(launch) X(resources) X(blocks_per_sm) \
    X(occupancy) X(limiters) X(binary_hash) X(compile_ms) X(elapsed_s) X(driver_version) \
    X(compiler_version) X(metrics)
// clang-format on

Json parse_json(std::string_view text, std::string_view origin) {
    check_json_depth(text, origin);
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw InputError(fmt::format("{}: not valid JSON: {}", origin,
                                     message.substr(message.find(']') + 2, 300)));
    }
}

std::string dump_json(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void to_json(Json& json, const Dim3& dim) { json = {dim.x, dim.y, dim.z}; }
void from_json(const Json& json, Dim3& dim) { dim = {json.at(0), json.at(1), json.at(2)}; }
void to_json(Json& json, const Launch& value) { LAUNCH(WRITE) }
void from_json(const Json& json, Launch& value) { LAUNCH(READ) }
void to_json(Json& json, const KernelResources& value) { RESOURCES(WRITE) }
void from_json(const Json& json, KernelResources& value) { RESOURCES(READ) }
void to_json(Json& json, const DeviceLimits& value) { LIMITS(WRITE) }
void from_json(const Json& json, DeviceLimits& value) { LIMITS(READ) }
void to_json(Json& json, const Timing& value) { TIMING(WRITE) }
void from_json(const Json& json, Timing& value) { TIMING(READ) }

void to_json(Json& json, const DeviceInfo& value) {
    DEVICE(WRITE)
    const DeviceClass& kind = value.device_class;
    json["key"] = kind.key();
    json["backend"] = to_string(kind.backend);
    json["architecture"] = kind.architecture;
    json["name"] = kind.model;
    json["sm_count"] = kind.sm_count;
    json["slice"] = kind.slice;
}

void from_json(const Json& json, DeviceInfo& value) {
    DEVICE(READ)
    DeviceClass& kind = value.device_class;
    kind.backend = parse_backend(json.at("backend").get<std::string>());
    read(json, "architecture", kind.architecture);
    read(json, "name", kind.model);
    read(json, "sm_count", kind.sm_count);
    read(json, "slice", kind.slice);
}

void to_json(Json& json, const Trial& value) {
    json = value.timing;
    if (!value.timed()) {
        json["time_us"] = nullptr;
    }
    if (!value.timed() || value.timing.high_us == 0) {  // An imported time may have no interval.
        json["low_us"] = json["high_us"] = nullptr;
    }
    TRIAL(WRITE)
    json["status"] = to_string(value.status);
    json["awkward_size"] = to_string(value.awkward);
    if (value.timeout_s > 0) {
        WRITE(timeout_s)
    }
    for (const auto& [size, time_us] : value.probes_us) {
        json["probes"].push_back({{"size", size}, {"time_us", time_us}});
    }
}

void from_json(const Json& json, Trial& value) {
    json.get_to(value.timing);
    TRIAL(READ)
    READ(timeout_s)
    for (const Json& probe : json.value("probes", Json::array())) {
        value.probes_us[probe.at("size").get<Size>()] = probe.at("time_us");
    }
    value.status = parse_trial_status(json.at("status").get<std::string>());
    value.awkward = parse_awkward_check(json.value("awkward_size", "not_run"));
}

}  // namespace warpfit
