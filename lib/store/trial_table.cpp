#include "store/trial_table.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <unordered_map>

#include "store/members.hpp"
#include "store/records.hpp"

namespace warpfit {
namespace {

bool comes_before(const Scalar& a, const Scalar& b) {
    const auto* whole = std::get_if<std::int64_t>(&a);
    const auto* real = std::get_if<double>(&b);
    if (whole != nullptr && real != nullptr) {
        return static_cast<double>(*whole) <= *real;
    }
    const bool mirrored = a.index() == 1 && b.index() == 0;
    return mirrored ? !comes_before(b, a) : a < b;
}

/// Numbers the values of one parameter as they turn up, and puts them in order at the end.
class ColumnBuilder {
public:
    void add(std::size_t trial, std::string_view json) {
        fill_to(trial);
        const auto [seen, is_new] = code_of_json_.try_emplace(std::string(json));
        if (is_new) {
            seen->second = code_of(Json::parse(json).get<Scalar>());
        }
        codes_.push_back(seen->second);
    }

    ConfigColumn finish(std::string name, std::size_t trials) {
        fill_to(trials);
        ConfigColumn column{.name = std::move(name), .codes = std::move(codes_)};
        std::vector<std::uint32_t> places(known_.size());
        for (const auto& [value, code] : known_) {
            places[code] = column.values.size();
            column.values.push_back(value);
        }
        for (std::uint32_t& code : column.codes) {
            code = places[code];
        }
        return column;
    }

private:
    std::uint32_t code_of(Scalar value) {
        return known_.try_emplace(std::move(value), known_.size()).first->second;
    }

    // Another tool's file may leave a parameter out of some trials.
    void fill_to(std::size_t trials) {
        if (codes_.size() < trials) {
            codes_.resize(trials, code_of(""));
        }
    }

    std::map<Scalar, std::uint32_t, decltype(&comes_before)> known_{comes_before};
    std::unordered_map<std::string, std::uint32_t> code_of_json_;
    std::vector<std::uint32_t> codes_;
};

/// Reads `[16,16,1]`. Records leave out what is 1x1x1.
Dim3 read_dim(std::string_view text) {
    Dim3 dim;
    const char* end = text.data() + text.size();
    const char* next = text.data();
    for (std::int64_t* extent : {&dim.x, &dim.y, &dim.z}) {
        next = next == end ? end : std::from_chars(next + 1, end, *extent).ptr;
    }
    return dim;
}

template <class Number>
Number read_number(std::string_view text) {
    Number number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

void read_launch_or_resource(std::string_view name, std::string_view value, TrialRow& trial) {
    if (name == R"("grid")") {
        trial.grid = read_dim(value);
    } else if (name == R"("block")") {
        trial.block = read_dim(value);
    } else if (name == R"("registers")") {
        trial.registers = read_number<int>(value);
    } else if (name == R"("spill_bytes")") {
        trial.spill_bytes = read_number<std::int64_t>(value);
    } else if (name == R"("static_shared")" || name == R"("shared_bytes")") {
        trial.shared_bytes += read_number<std::int64_t>(value);
    }
}

void read_detail(std::string_view name, std::string_view value, TrialRow& trial) {
    if (name == R"("low_us")") {
        trial.timing.low_us = read_number<double>(value);
    } else if (name == R"("high_us")") {
        trial.timing.high_us = read_number<double>(value);
    } else if (name == R"("contended")") {
        trial.contended = value == "true";
    } else if (name == R"("occupancy")") {
        trial.occupancy = read_number<double>(value);
    } else if (name == R"("limiters")") {
        trial.limiters = value;
        std::erase_if(trial.limiters, [](char c) { return c == '[' || c == ']' || c == '"'; });
    } else if (name == R"("reason")") {
        trial.reason = Json::parse(value).get<std::string>();
    } else if (name == R"("launch")" || name == R"("resources")") {
        for_each_member(
            value, [&](auto inner, auto text) { read_launch_or_resource(inner, text, trial); });
    }
}

}  // namespace

TrialTable trial_table(Store& store, const Series& series) {
    TrialTable table;
    table.rows.reserve(series.trial_count);
    std::map<std::string, ColumnBuilder> columns;
    Rows row = store.database().query(
        "SELECT config, status, time_us, tied, details FROM trials"
        " WHERE id IN (SELECT id FROM trials WHERE series = ?) ORDER BY id",
        series.id);
    while (row.next()) {
        for_each_member(row.text(0), [&](auto name, auto value) {
            columns[std::string(name)].add(table.rows.size(), value);
        });
        TrialRow& trial =
            table.rows.emplace_back(TrialRow{.status = parse_trial_status(row.text(1)),
                                             .timing = {.time_us = row.real(2)},
                                             .tied = row.integer(3) != 0});
        for_each_member(row.text(4),
                        [&](auto name, auto value) { read_detail(name, value, trial); });
    }
    for (auto& [name, column] : columns) {
        table.config.push_back(
            column.finish(Json::parse(name).get<std::string>(), table.rows.size()));
    }
    return table;
}

std::vector<std::pair<double, double>> common_times(Store& store, std::int64_t first,
                                                    std::int64_t second) {
    // Both queries read only indexes; the rows of one config after another are all over the file.
    std::vector<double> time_of_id;
    Rows timed = store.database().query(
        "SELECT id, time_us FROM trials INDEXED BY trials_by_defines"
        " WHERE series IN (?, ?) AND time_us IS NOT NULL AND time_us > 0",
        first, second);
    while (timed.next()) {
        const auto id = static_cast<std::size_t>(timed.integer(0));
        time_of_id.resize(std::max(time_of_id.size(), id + 1));
        time_of_id[id] = timed.real(1);
    }
    const auto time_of = [&](std::size_t id) {
        return id < time_of_id.size() ? time_of_id[id] : 0;
    };
    std::vector<std::pair<double, double>> times;
    Rows pair = store.database().query(
        "SELECT a.id, b.id FROM trials a JOIN trials b USING (config)"
        " WHERE a.series = ? AND b.series = ? ORDER BY a.config",
        first, second);
    while (pair.next()) {
        const double ours = time_of(pair.integer(0));
        const double theirs = time_of(pair.integer(1));
        if (ours > 0 && theirs > 0) {
            times.emplace_back(ours, theirs);
        }
    }
    return times;
}

}  // namespace warpfit
