#include "select/plan_json.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit {

// The macros' functions are found by argument-dependent lookup, so they cannot be in the unnamed
// namespace.
NLOHMANN_JSON_SERIALIZE_ENUM(ArgumentShape::Kind, {{ArgumentShape::Kind::bytes, "bytes"},
                                                   {ArgumentShape::Kind::buffer, "buffer"},
                                                   {ArgumentShape::Kind::svm, "svm"},
                                                   {ArgumentShape::Kind::integer, "integer"},
                                                   {ArgumentShape::Kind::real, "real"},
                                                   {ArgumentShape::Kind::local, "local"}})

static void to_json(Json& json, const DerivedField& field) {
    json = {{"offset", field.offset}, {"type", to_string(field.type)}, {"formula", field.formula}};
}

static void from_json(const Json& json, DerivedField& field) {
    field = {json.at("offset"), parse_element_type(json.at("type").get<std::string>()),
             json.at("formula")};
}

static void to_json(Json& json, const ArgumentShape& shape) {
    json = {{"name", shape.name},      {"kind", shape.kind},   {"type", shape.type},
            {"bytes", shape.bytes},    {"count", shape.count}, {"variable", shape.variable},
            {"derived", shape.derived}};
    if (!shape.pointers.empty()) {
        json["pointers"] = shape.pointers;
    }
}

static void from_json(const Json& json, ArgumentShape& shape) {
    shape = {json.at("name"),     json.at("kind"),  json.at("type"),   json.at("bytes"),
             json.at("variable"), json.at("count"), json.at("derived")};
    shape.pointers = json.value("pointers", shape.pointers);
    for (const std::size_t offset : shape.pointers) {
        if (offset + sizeof(void*) > shape.bytes) {
            throw InputError(fmt::format("a pointer lies outside the argument {}", shape.name));
        }
    }
}

static void to_json(Json& json, const ServedConfig& served) {
    json = {{"config", served.config},
            {"portable", served.portable},
            {"resources", served.resources ? Json(*served.resources) : Json()},
            {"variant", served.variant},
            {"blocks_per_sm", served.blocks_per_sm},
            {"measured", served.measured}};
}

static void from_json(const Json& json, ServedConfig& served) {
    json.at("config").get_to(served.config);
    json.at("portable").get_to(served.portable);
    if (!json.at("resources").is_null()) {
        served.resources = json.at("resources").get<KernelResources>();
    }
    json.at("variant").get_to(served.variant);
    json.at("blocks_per_sm").get_to(served.blocks_per_sm);
    json.at("measured").get_to(served.measured);
}

static void to_json(Json& json, const PinnedConfig& pin) {
    json = {{"extents", pin.extents ? Json(*pin.extents) : Json()}, {"config", pin.config}};
}

static void from_json(const Json& json, PinnedConfig& pin) {
    if (!json.at("extents").is_null()) {
        pin.extents = json.at("extents").get<std::vector<std::int64_t>>();
    }
    json.at("config").get_to(pin.config);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standing, config, time_us, pruned)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, extents, standings)

static void to_json(Json& json, const TunedSize& size) {
    json = {{"extents", size.extents}, {"standings", size.standings}, {"failed", size.failed}};
    if (!size.probes.empty()) {
        json["probes"] = size.probes;
    }
}

static void from_json(const Json& json, TunedSize& size) {
    json.at("extents").get_to(size.extents);
    json.at("standings").get_to(size.standings);
    json.at("failed").get_to(size.failed);
    size.probes = json.value("probes", size.probes);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LaunchFormulas, axes, parameters, defines, constraints, block,
                                   grid, shared_bytes, cluster, carveout, cooperative, global)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlanTable, kernel, hash, device_key, limits, formulas,
                                   default_size, shaping_defines, arguments, configs, pins, sizes,
                                   similar_key, similar_sizes)

namespace {

constexpr int table_format = 1;

/// The time that was measured, which only a plan from this very size and device has.
Json measured_time(const Choice& choice) {
    if (choice.match != Match::exact || choice.tuned_at == nullptr) {
        return nullptr;
    }
    const auto& standings = choice.tuned_at->standings;
    const auto found = std::ranges::find(standings, choice.config, &Standing::config);
    return found == standings.end() ? Json() : Json(found->time_us);
}

}  // namespace

Json table_json(const PlanTable& table) {
    Json json = table;
    json["format"] = table_format;
    return json;
}

PlanTable read_table(const Json& json, std::string_view origin) {
    try {
        if (const int format = json.at("format"); format != table_format) {
            throw InputError(
                fmt::format("{}: the plan table has format {}, and this client reads {}", origin,
                            format, table_format));
        }
        return json.get<PlanTable>();
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("{}: not a plan table: {:.200}", origin, error.what()));
    }
}

Json plan_json(const Selector& selector, const Size& size, const Config& defines) {
    const std::vector<std::int64_t> extents = selector.extents_of(size);
    const Allowed allowed = selector.with_defines(defines);
    const std::optional<Choice> choice = selector.choose(extents, allowed);
    if (!choice) {
        throw InputError(selector.why_no_plan(extents, allowed));
    }
    const PlanTable& table = selector.table();
    const Launch& launch = choice->launch;
    Json plan = launch;
    plan["kernel"] = table.kernel;
    plan["hash"] = table.hash;
    plan["device"] = table.device_key;
    plan["size"] = selector.size_of(extents);
    plan["match"] = to_string(choice->match);
    plan["reason"] = selector.grounds(*choice);
    plan["pinned"] = choice->pinned;
    plan["config"] = table.configs[choice->config].config;
    plan["time_us"] = measured_time(*choice);
    plan["local_size"] = launch.block;
    plan["global_size"] = work_items(launch);
    plan["tuned_at"] = nullptr;
    if (choice->tuned_at != nullptr) {
        const bool similar = choice->match == Match::similar_device;
        plan["tuned_at"] = {{"size", selector.size_of(choice->tuned_at->extents)},
                            {"device", similar ? table.similar_key : table.device_key}};
    }
    return plan;
}

}  // namespace warpfit
