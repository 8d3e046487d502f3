#include "store/trial_table.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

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
    void add(std::size_t trial, const Scalar& value) {
        fill_to(trial);
        codes_.push_back(code_of(value));
    }

    ConfigColumn finish(std::string name, std::size_t trials) {
        fill_to(trials);
        ConfigColumn column{.name = std::move(name), .codes = std::move(codes_)};
        std::vector<std::uint32_t> places(known_.size());
        std::vector<std::pair<Scalar, std::uint32_t>> sorted(known_.begin(), known_.end());
        std::ranges::sort(sorted, comes_before, [](const auto& entry) { return entry.first; });
        for (const auto& [value, code] : sorted) {
            places[code] = column.values.size();
            column.values.push_back(value);
        }
        for (std::uint32_t& code : column.codes) {
            code = places[code];
        }
        return column;
    }

private:
    std::uint32_t code_of(const Scalar& value) {
        return known_.try_emplace(value, known_.size()).first->second;
    }

    // Another tool's file may leave a parameter out of some trials.
    void fill_to(std::size_t trials) {
        if (codes_.size() < trials) {
            codes_.resize(trials, code_of(""));
        }
    }

    std::unordered_map<Scalar, std::uint32_t> known_;
    std::vector<std::uint32_t> codes_;
};

/// Takes the JSON parser's events for a list of configs, each an object of numbers and strings.
class ConfigReader {
public:
    std::map<std::string, ColumnBuilder> columns;

    bool key(const std::string& name) {
        column_ = &columns[name];
        return true;
    }
    bool boolean(bool value) { return add(std::int64_t{value}); }
    bool number_integer(std::int64_t value) { return add(value); }
    bool number_unsigned(std::uint64_t value) { return add(static_cast<std::int64_t>(value)); }
    bool number_float(double value, const std::string& /*text*/) { return add(value); }
    bool string(const std::string& value) { return add(value); }
    bool end_object() { return ++trial_ > 0; }

    static bool start_object(std::size_t /*size*/) { return true; }
    static bool start_array(std::size_t /*size*/) { return true; }
    static bool end_array() { return true; }
    static bool null() { return false; }
    static bool binary(const Json::binary_t& /*value*/) { return false; }
    static bool parse_error(std::size_t, const std::string&, const std::exception&) {
        return false;
    }

private:
    bool add(const Scalar& value) {
        if (column_ != nullptr) {
            column_->add(trial_, value);
        }
        return std::exchange(column_, nullptr) != nullptr;
    }

    ColumnBuilder* column_ = nullptr;
    std::size_t trial_ = 0;
};

}  // namespace

TrialTable trial_table(Store& store, const Series& series) {
    TrialTable table;
    table.rows.reserve(series.trial_count);
    std::string configs =
        "[";  // Parsed as one list, since starting a parser costs more than a config.
    Rows row = store.database().query(
        "SELECT config, status, time_us, low_us, high_us, contended, tied, grid_x, grid_y, grid_z,"
        " block_x, block_y, block_z, registers, spill_bytes, static_shared + dynamic_shared,"
        " occupancy, limiters, reason FROM trials"
        " WHERE id IN (SELECT id FROM trials WHERE series = ?) ORDER BY id",
        series.id);
    while (row.next()) {
        configs.append(table.rows.empty() ? "" : ",").append(row.view(0));
        table.rows.push_back({.status = parse_trial_status(row.view(1)),
                              .timing = {row.real(2), row.real(3), row.real(4)},
                              .contended = row.integer(5) != 0,
                              .tied = row.integer(6) != 0,
                              .grid = {row.integer(7), row.integer(8), row.integer(9)},
                              .block = {row.integer(10), row.integer(11), row.integer(12)},
                              .registers = static_cast<int>(row.integer(13)),
                              .spill_bytes = row.integer(14),
                              .shared_bytes = row.integer(15),
                              .occupancy = row.real(16),
                              .limiters = row.text(17),
                              .reason = row.text(18)});
    }
    ConfigReader reader;
    configs += ']';
    if (!Json::sax_parse(configs, &reader)) {
        throw Failure(store.file().string() + ": the store is damaged: a config is not sound JSON");
    }
    for (auto& [name, column] : reader.columns) {
        table.config.push_back(column.finish(name, table.rows.size()));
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
