#include "protocol/sweep_json.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "protocol/size_range.hpp"

namespace warpfit {
namespace {

constexpr double a_day_s = 24 * 3600;

void require(bool holds, const std::string& rule) {
    if (!holds) {
        throw InputError(rule);
    }
}

template <class Held>
std::optional<Held> optional_member(const Json& json, const char* name) {
    const auto found = json.find(name);
    return found == json.end() || found->is_null() ? std::nullopt
                                                   : std::optional(found->get<Held>());
}

/// One size, or those of a range such as `n=1e3..1e5`.
std::vector<Size> read_sizes(const Field& field) {
    constexpr std::size_t max_range_text = 1000;
    const std::string text = field.is(Field::Kind::string) ? field.string() : "";
    if (text.find("..") == std::string::npos || text.size() > max_range_text) {
        return {read_size(field)};
    }
    try {
        return parse_size_range(text);
    } catch (const InputError& error) {
        field.refuse(error.what());
    }
}

Json trial_with(const std::vector<Trial>& trials, const std::optional<Config>& config) {
    const auto found = config ? std::ranges::find(trials, *config, &Trial::config) : trials.end();
    return found == trials.end() ? Json() : Json(*found);
}

Json size_result_json(const SizeResult& result) {
    const auto& verdict = result.verdict;
    return {
        {"size", result.key.size},
        {"kernel_hash", result.key.kernel_hash},
        {"objective", to_string(result.key.objective)},
        {"timer", to_string(result.key.timer)},
        {"cache", to_string(result.key.cache)},
        {"data", result.key.data},
        {"notes", verdict ? verdict->notes : std::vector<std::string>()},
        {"best", verdict ? trial_with(result.trials, verdict->winner) : Json()},
        {"default", trial_with(result.trials, result.baseline)},
        {"default_config", result.baseline},
        {"occupancy_pick", verdict ? trial_with(result.trials, verdict->occupancy_pick) : Json()},
        {"trials", result.trials}};
}

SizeResult read_size_result(const Json& json, const DeviceInfo& device) {
    SizeResult result{
        .key = {json.at("kernel_hash"), device.device_class.key(), json.at("size"),
                parse_objective(json.at("objective").get<std::string>()),
                parse_timer(json.at("timer").get<std::string>()),
                parse_cache_mode(json.at("cache").get<std::string>()), json.value("data", "")},
        .baseline = json.at("default_config"),
        .trials = json.at("trials")};
    if (const auto best = optional_member<Trial>(json, "best")) {
        const auto pick = optional_member<Trial>(json, "occupancy_pick");
        result.verdict = {best->config, result.baseline,
                          pick ? std::optional(pick->config) : std::nullopt,
                          json.value("notes", std::vector<std::string>())};
    }
    return result;
}

}  // namespace

void check_sweep_request(const SweepRequest& request) {
    require(request.sizes.size() <= max_sweep_sizes,
            fmt::format("a sweep takes at most {} sizes", max_sweep_sizes));
    require(request.budget.value_or(0) >= 0, "the budget must be 0 or more configs");
    const double time_s = request.time_s.value_or(1);
    require(time_s > 0 && time_s <= 365 * a_day_s,
            "the time must be more than 0 seconds and at most a year");
    require(request.timeout_s > 0 && request.timeout_s <= a_day_s,
            "the timeout must be more than 0 seconds and at most a day");
    require(request.timer != Timer::imported && request.timer != Timer::host,
            "the timer must be cupti or events");
}

void to_json(Json& json, const SweepRequest& request) {
    json = {{"device", request.device},
            {"sizes", request.sizes},
            {"budget", or_null(request.budget)},
            {"time_s", or_null(request.time_s)},
            {"timeout_s", request.timeout_s},
            {"strategy", to_string(request.strategy)},
            {"objective", to_string(request.objective)},
            {"counters", request.counters},
            {"seed", or_null(request.seed)},
            {"cache", request.cache ? Json(to_string(*request.cache)) : Json()},
            {"timer", request.timer ? Json(to_string(*request.timer)) : Json()}};
    // Daemons of earlier releases refuse a field that they do not know.
    if (request.retry_failed) {
        json["retry_failed"] = true;
    }
}

SweepRequest read_sweep_request(const Field& fields, std::vector<std::string> others) {
    SweepRequest request;
    const Json all_fields = SweepRequest{.retry_failed = true};
    for (const auto& field : all_fields.items()) {
        others.push_back(field.key());
    }
    fields.allow_only(others);
    request.device = fields.string_at("device").value_or("");
    for (const Field& size : fields.items_at("sizes", max_sweep_sizes)) {
        std::ranges::move(read_sizes(size), std::back_inserter(request.sizes));
    }
    request.budget = fields.integer_at("budget");
    request.time_s = fields.number_at("time_s");
    request.timeout_s = fields.number_at("timeout_s").value_or(request.timeout_s);
    if (const auto strategy = fields.string_at("strategy")) {
        request.strategy = parse_strategy(*strategy);
    }
    if (const auto objective = fields.string_at("objective")) {
        request.objective = parse_objective(*objective);
    }
    request.counters = fields.boolean_at("counters");
    request.retry_failed = fields.boolean_at("retry_failed");
    if (const Field* seed = fields.find("seed")) {
        request.seed = seed->unsigned_integer();
    }
    if (const auto cache = fields.string_at("cache")) {
        request.cache = parse_cache_mode(*cache);
    }
    if (const auto timer = fields.string_at("timer")) {
        request.timer = parse_timer(*timer);
    }
    check_sweep_request(request);
    return request;
}

void to_json(Json& json, const SweepProgress& progress) {
    json = {{"phase", to_string(progress.phase)},
            {"size", progress.size},
            {"size_index", progress.size_index},
            {"size_count", progress.size_count},
            {"tried", progress.tried},
            {"planned", progress.planned},
            {"seconds_left", or_null(progress.seconds_left)},
            {"best", or_null(progress.best)},
            {"notes", progress.notes}};
}

void from_json(const Json& json, SweepProgress& progress) {
    progress.phase = parse_sweep_phase(json.at("phase").get<std::string>());
    json.at("size").get_to(progress.size);
    json.at("size_index").get_to(progress.size_index);
    json.at("size_count").get_to(progress.size_count);
    json.at("tried").get_to(progress.tried);
    json.at("planned").get_to(progress.planned);
    progress.seconds_left = optional_member<double>(json, "seconds_left");
    progress.best = optional_member<Trial>(json, "best");
    progress.notes = json.value("notes", std::vector<std::string>());
}

void to_json(Json& json, const SweepResult& result) {
    json = {{"kernel", result.kernel}, {"device", result.device},   {"results", Json::array()},
            {"notes", result.notes},   {"stopped", result.stopped}, {"error", result.error}};
    for (const SizeResult& at_size : result.results) {
        json["results"].push_back(size_result_json(at_size));
    }
}

void from_json(const Json& json, SweepResult& result) {
    json.at("kernel").get_to(result.kernel);
    json.at("device").get_to(result.device);
    json.at("notes").get_to(result.notes);
    json.at("stopped").get_to(result.stopped);
    json.at("error").get_to(result.error);
    result.results.clear();
    for (const Json& at_size : json.at("results")) {
        result.results.push_back(read_size_result(at_size, result.device));
    }
}

}  // namespace warpfit
