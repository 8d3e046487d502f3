#include "formats/json_rows.hpp"

#include <fmt/format.h>

#include <istream>

#include "base/error.hpp"

namespace warpfit {
namespace {

/// Takes the JSON parser's events.
class RowSplitter {
public:
    RowSplitter(ResultsInput& input, const std::function<bool(const JsonPath&)>& is_row,
                const std::function<void(const JsonPath&, const Json&)>& on_row)
        : input_(input), is_row_(is_row), on_row_(on_row) {}

    JsonOutline outline;

    bool null() { return scalar(nullptr); }
    bool boolean(bool value) { return scalar(value); }
    bool number_integer(std::int64_t value) { return scalar(value); }
    bool number_unsigned(std::uint64_t value) { return scalar(value); }
    bool number_float(double value, const std::string& /*text*/) { return scalar(value); }
    bool string(const std::string& value) { return scalar(value); }
    static bool binary(const Json::binary_t& /*value*/) { return false; }
    bool start_object(std::size_t /*size*/) { return open(Json::value_t::object); }
    bool start_array(std::size_t /*size*/) { return open(Json::value_t::array); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(const std::string& name) {
        path_.back().key = name;
        return true;
    }

    bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                     const std::exception& error) {
        const std::string_view message = error.what();
        outline.cut_off =
            fmt::format("not valid JSON: {:.300}", message.substr(message.find(']') + 2));
        if (!input_.exhausted() || open_.empty()) {
            throw InputError(outline.cut_off);
        }
        return false;
    }

private:
    static constexpr std::size_t max_depth = 64;

    /// Where the value that starts now belongs; null if it is being skipped.
    Json* start_value() {
        if (open_.empty()) {
            return &outline.document;
        }
        if (row_depth_ == 0 && is_row_(path_)) {
            row_depth_ = path_.size();
            return on_row_ ? &row_ : nullptr;
        }
        Json* parent = open_.back();
        if (parent == nullptr) {
            return nullptr;
        }
        return parent->is_array() ? &parent->emplace_back() : &(*parent)[path_.back().key];
    }

    bool end_value() {
        if (path_.empty()) {
            return true;
        }
        if (row_depth_ == path_.size()) {
            row_depth_ = 0;
            input_.end_row();
            if (on_row_) {
                on_row_(path_, row_);
            }
        }
        ++path_.back().index;
        return true;
    }

    template <class Value>
    bool scalar(const Value& value) {
        if (Json* place = start_value()) {
            *place = value;
        }
        return end_value();
    }

    bool open(Json::value_t type) {
        if (open_.size() == max_depth) {
            throw InputError(fmt::format("the JSON is nested more than {} deep", max_depth));
        }
        Json* place = start_value();
        if (place != nullptr) {
            *place = Json(type);
        }
        open_.push_back(place);
        path_.emplace_back();
        return true;
    }

    bool close() {
        open_.pop_back();
        path_.pop_back();
        return end_value();
    }

    ResultsInput& input_;
    const std::function<bool(const JsonPath&)>& is_row_;
    const std::function<void(const JsonPath&, const Json&)>& on_row_;
    std::vector<Json*> open_;  ///< The lists and objects around the next value.
    JsonPath path_;
    std::size_t row_depth_ = 0;  ///< The length of the path to the row that is being read, or 0.
    Json row_ = Json::object();
};

}  // namespace

JsonOutline read_json_rows(ResultsInput& input, const std::function<bool(const JsonPath&)>& is_row,
                           const std::function<void(const JsonPath&, const Json&)>& on_row) {
    input.rewind();
    std::istream stream(&input);
    RowSplitter splitter(input, is_row, on_row);
    Json::sax_parse(stream, &splitter);
    return std::move(splitter.outline);
}

}  // namespace warpfit
