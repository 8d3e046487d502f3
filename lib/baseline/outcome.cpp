#include "baseline/outcome.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace warpfit {
namespace {

bool has_failed(const CheckCase& checked) { return !checked.failures.empty(); }

std::string result_text(const CheckCase& checked) {
    std::vector<std::string_view> causes;
    causes.reserve(checked.failures.size());
    for (const CheckFailure& failure : checked.failures) {
        causes.push_back(to_string(failure.cause));
    }
    return !causes.empty()   ? fmt::format("FAILED: {}", fmt::join(causes, ", "))
           : checked.skipped ? "skipped"
                             : "ok";
}

/// The time, the spills and the occupancy.
std::array<std::string, 3> figures_of(const BaselineEntry& entry) {
    const auto& used = entry.resources;
    return {entry.time ? fmt::format("{:.2f} us", entry.time->time_us) : "",
            used ? fmt::format("{} B", used->spill_bytes) : "",
            used && used->occupancy > 0 ? fmt::format("{:.3g}%", 100 * used->occupancy) : ""};
}

Json figures_json(const BaselineEntry& entry) {
    const auto& used = entry.resources;
    return {{"config", entry.config},
            {"time_us", entry.time ? Json(entry.time->time_us) : Json()},
            {"spill_bytes", used ? Json(used->spill_bytes) : Json()},
            {"occupancy", used ? Json(used->occupancy) : Json()}};
}

}  // namespace

std::string_view to_string(FailureCause cause) {
    constexpr std::array names = {"untuned", "broken",    "slower",
                                  "spills",  "occupancy", "no_baseline"};
    return names.at(static_cast<std::size_t>(cause));
}

std::string case_title(const CheckCase& checked) {
    const BaselineEntry& found = checked.found;
    return fmt::format("{}{}{} on {}", found.kernel, found.size.empty() ? "" : " at ",
                       to_string(found.size), found.device);
}

bool all_passed(const std::vector<CheckCase>& cases) {
    return std::ranges::none_of(cases, has_failed);
}

std::string check_summary(const std::vector<CheckCase>& cases) {
    const auto failed = std::ranges::count_if(cases, has_failed);
    const auto made = std::ranges::count(cases, false, &CheckCase::skipped);
    return fmt::format("{} of {} check{} {}.", failed > 0 ? failed : made, made,
                       made == 1 ? "" : "s", failed > 0 ? "failed" : "passed");
}

std::vector<std::vector<std::string>> check_rows(const std::vector<CheckCase>& cases) {
    std::vector<std::vector<std::string>> rows = {
        {"kernel", "size", "device", "time", "spills", "occupancy", "result"}};
    for (const CheckCase& checked : cases) {
        const BaselineEntry& found = checked.found;
        std::vector<std::string> row = {found.kernel, to_string(found.size), found.device};
        const auto now = figures_of(found);
        const auto then = figures_of(checked.expected.value_or(found));
        for (std::size_t index = 0; index < now.size(); ++index) {
            const bool changed =
                !now[index].empty() && !then[index].empty() && now[index] != then[index];
            row.push_back(changed ? fmt::format("{} (was {})", now[index], then[index])
                                  : now[index]);
        }
        row.push_back(result_text(checked));
        rows.push_back(std::move(row));
    }
    return rows;
}

Json check_json(const std::vector<CheckCase>& cases) {
    Json checks = Json::array();
    for (const CheckCase& checked : cases) {
        Json failures = Json::array();
        for (const CheckFailure& failure : checked.failures) {
            failures.push_back({{"cause", to_string(failure.cause)}, {"text", failure.text}});
        }
        Json& json = checks.emplace_back(figures_json(checked.found));
        json.update({{"kernel", checked.found.kernel},
                     {"device", checked.found.device},
                     {"size", checked.found.size},
                     {"baseline", checked.expected ? figures_json(*checked.expected) : Json()},
                     {"failures", failures},
                     {"notes", checked.notes},
                     {"skipped", checked.skipped}});
    }
    return {{"passed", all_passed(cases)}, {"checks", checks}};
}

}  // namespace warpfit
