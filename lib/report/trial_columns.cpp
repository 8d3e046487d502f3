#include "report/trial_columns.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/figures.hpp"
#include "report/summary_json.hpp"

namespace warpfit {
namespace {

/// The reasons of a report's failed trials may take this many bytes together. Each gets an equal
/// share, between a least and a greatest length.
constexpr std::size_t reason_budget = std::size_t{16} << 20;
constexpr std::size_t min_reason_bytes = 256;
constexpr std::size_t max_reason_bytes = 65536;

using Rows = std::vector<TrialRow>;

/// Lists each distinct value once. The value that `of` gives for "not known" is Value{}.
template <class Of>
Json coded(const Rows& rows, Of of) {
    using Value = std::decay_t<std::invoke_result_t<Of, const TrialRow&>>;
    std::unordered_map<Value, std::size_t> known;
    Json::array_t values;
    Json::array_t codes;
    codes.reserve(rows.size());
    for (const TrialRow& row : rows) {
        const auto [entry, added] = known.try_emplace(std::invoke(of, row), known.size());
        if (added) {
            values.push_back(entry->first == Value{} ? Json() : Json(entry->first));
        }
        codes.emplace_back(entry->second);
    }
    return {{"values", std::move(values)}, {"codes", std::move(codes)}};
}

/// Rounds a time to a tenth of a nanosecond, which halves its digits and is finer than any timer.
Json times(const Rows& rows, double Timing::* member) {
    Json::array_t values;
    values.reserve(rows.size());
    for (const TrialRow& row : rows) {
        const double us = row.timing.*member;
        values.push_back(row.timed() && us > 0 ? Json(std::round(us * 1e4) / 1e4) : Json());
    }
    return {{"values", std::move(values)}};
}

std::size_t reason_limit(const Rows& rows) {
    const std::size_t long_ones = std::ranges::count_if(
        rows, [](const TrialRow& row) { return row.reason.size() > min_reason_bytes; });
    return std::clamp(reason_budget / (long_ones + 1), min_reason_bytes, max_reason_bytes);
}

std::string reason_of(const TrialRow& row, std::size_t limit, bool private_source) {
    if (private_source && may_quote_source(row.status)) {
        return "The log is withheld, because the kernel's source is private.";
    }
    return row.reason.size() > limit ? row.reason.substr(0, limit) + " [cut short]" : row.reason;
}

/// Imported trials, and those that did not compile, have no launch.
bool launched(const TrialRow& row) { return row.block.volume() > 1 || row.grid.volume() > 1; }

}  // namespace

Json trial_columns(const TrialTable& table, bool private_source) {
    Json config = Json::array();
    for (const ConfigColumn& column : table.config) {
        config.push_back(
            {{"name", column.name}, {"values", column.values}, {"codes", column.codes}});
    }
    const Rows& rows = table.rows;
    const auto shape = [&](Dim3 TrialRow::* member) {
        return coded(rows, [=](auto& row) { return launched(row) ? to_string(row.*member) : ""; });
    };
    const std::size_t limit = reason_limit(rows);
    Json columns;
    columns["status"] = coded(rows, [](auto& row) { return to_string(row.status); });
    columns["reason"] =
        coded(rows, [&](auto& row) { return reason_of(row, limit, private_source); });
    columns["time_us"] = times(rows, &Timing::time_us);
    columns["low_us"] = times(rows, &Timing::low_us);
    columns["high_us"] = times(rows, &Timing::high_us);
    columns["tied"] = coded(rows, &TrialRow::tied);
    columns["block"] = shape(&TrialRow::block);
    columns["grid"] = shape(&TrialRow::grid);
    columns["threads"] =
        coded(rows, [](auto& row) { return launched(row) ? row.block.volume() : 0; });
    columns["registers"] = coded(rows, &TrialRow::registers);
    columns["spill_bytes"] = coded(rows, &TrialRow::spill_bytes);
    columns["shared_bytes"] = coded(rows, &TrialRow::shared_bytes);
    columns["occupancy"] = coded(rows, &TrialRow::occupancy);
    Json& texts = columns["occupancy"]["texts"] = Json::array();
    for (const Json& share : columns["occupancy"]["values"]) {
        texts.push_back(share.is_null() ? "" : format_share(share));
    }
    columns["limiter"] = coded(rows, &TrialRow::limiters);
    return {{"count", rows.size()}, {"config", std::move(config)}, {"columns", std::move(columns)}};
}

}  // namespace warpfit
