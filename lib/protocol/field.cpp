#include "protocol/field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "protocol/core_json.hpp"

namespace warpfit {

/// Receives the JSON parser's events.
class Field::Builder {
public:
    explicit Builder(bool for_request) : for_request_(for_request) {}

    Field parse(std::string_view text) && {
        nlohmann::json::sax_parse(text, this, nlohmann::json::input_format_t::json,
                                  /*strict=*/true, /*ignore_comments=*/!for_request_);
        return std::move(root_);
    }

    bool null() { return add(Kind::null, 0); }
    bool boolean(bool value) { return add(Kind::boolean, value ? 1 : 0); }
    bool number_integer(std::int64_t value) { return add(Kind::number, value); }
    bool number_unsigned(std::uint64_t value) {
        add(Kind::number, static_cast<std::int64_t>(value));
        latest().above_int64_ = !std::in_range<std::int64_t>(value);
        if (latest().above_int64_ && !for_request_) {
            latest().refuse(fmt::format("{} is larger than 2^63 - 1", value));
        }
        return true;
    }
    bool number_float(double value, const std::string&) { return add(Kind::number, value); }
    bool string(std::string& value) { return add(Kind::string, std::move(value)); }
    static bool binary(const nlohmann::json::binary_t&) { return false; }
    bool start_object(std::size_t) { return open(Kind::object); }
    bool start_array(std::size_t) { return open(Kind::list); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(const std::string& key) {
        const Field& object = *open_.back();
        if (!for_request_ && object.find(key) != nullptr) {
            object.refuse(fmt::format("\"{:.128}\" is given twice", key));
        }
        if (!for_request_ && object.children_.size() == max_members) {
            object.refuse(fmt::format("more than {} members", max_members));
        }
        key_ = key;
        return true;
    }

    bool parse_error(std::size_t, const std::string&, const std::exception& error) const {
        std::string_view message = error.what();
        message.remove_prefix(message.find("] ") + 2);
        // After a complete item, the closing bracket is unexpected only if a comma came between.
        if (!open_.empty() && !open_.back()->children_.empty() && key_.empty()) {
            const char bracket = open_.back()->is(Kind::list) ? ']' : '}';
            if (message.find(fmt::format("- unexpected '{}'", bracket)) != std::string_view::npos) {
                throw InputError(
                    fmt::format("not valid JSON: {}: remove the comma before this '{}'",
                                message.substr(0, message.find(':')), bracket));
            }
        }
        throw InputError(fmt::format("not valid JSON: {:.300}", message));
    }

private:
    static constexpr std::size_t max_members = 256;
    static constexpr std::size_t max_values_in_file = 100'000;
    /// Room for a spec as an object, and its files. So many take about 40 MiB.
    static constexpr std::size_t max_values_in_request = 130'000;
    static constexpr std::size_t max_depth = 64;

    Field& latest() { return open_.empty() ? root_ : open_.back()->children_.back(); }

    bool add(Kind kind, Scalar value) {
        const std::size_t max_values = for_request_ ? max_values_in_request : max_values_in_file;
        if (++values_ > max_values) {
            throw InputError(fmt::format("more than {} values", max_values));
        }
        Field field;
        if (!open_.empty()) {
            Field& parent = *open_.back();
            field.key_ = std::exchange(key_, "");
            field.place_ = parent.is(Kind::list)
                               ? fmt::format("{:.128}[{}]", parent.place_, parent.children_.size())
                               : parent.place_of(field.key_);
            parent.children_.emplace_back();
        }
        field.kind_ = kind;
        field.in_request_ = for_request_;
        field.value_ = std::move(value);
        latest() = std::move(field);
        return true;
    }

    bool open(Kind kind) {
        if (open_.size() == max_depth) {
            throw InputError(fmt::format("the JSON is nested more than {} deep", max_depth));
        }
        add(kind, 0);
        open_.push_back(&latest());
        return true;
    }

    bool close() {
        open_.pop_back();
        return true;
    }

    bool for_request_;
    Field root_;
    std::vector<Field*> open_;
    std::string key_;
    std::size_t values_ = 0;
};

Field Field::parse(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) {
        throw InputError("the file holds NUL bytes, as UTF-16 does; save it as UTF-8");
    }
    return Builder(false).parse(text);
}

Field Field::parse_request(std::string_view text) {
    try {
        return Builder(true).parse(text);
    } catch (const InputError& error) {
        throw InputError(fmt::format("the request: {}", error.what()));
    }
}

std::string Field::hash() const {
    std::multimap<std::string_view, const Field*> sorted;
    for (const Field& child : children_) {
        sorted.emplace(child.key_, &child);
    }
    Hasher hasher;
    hasher.add(std::to_string(static_cast<int>(kind_))).add(to_string(value_));
    for (const auto& [key, child] : sorted) {
        hasher.add(key).add(child->hash());
    }
    return hasher.hash();
}

std::string Field::json() const {
    if (is(Kind::list) || is(Kind::object)) {
        std::string text;
        for (const Field& child : children_) {
            text += text.empty() ? "" : ",";
            text += is(Kind::object) ? dump_json(child.key_) + ':' + child.json() : child.json();
        }
        return is(Kind::list) ? '[' + text + ']' : '{' + text + '}';
    }
    return dump_json(is(Kind::null)      ? Json()
                     : is(Kind::boolean) ? Json(boolean())
                     : above_int64_      ? Json(unsigned_integer())
                                         : Json(value_));
}

std::string Field::place_of(std::string_view key) const {
    if (in_request_ && !place_.empty() && key.find_first_of("./") != std::string_view::npos) {
        return fmt::format("{:.128}[\"{:.100}\"]", place_, key);  // A file's name.
    }
    return fmt::format("{:.128}{}{:.64}", place_, place_.empty() ? "" : ".", key);
}

void Field::refuse(std::string_view key, std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", place_of(key), cause));
}

void Field::refuse(std::string_view cause) const {
    if (in_request_ && place_.empty()) {
        refuse("the request", cause);
    }
    throw InputError(place_.empty() ? std::string(cause) : fmt::format("{}: {}", place_, cause));
}

void Field::expect(bool as_expected, std::string_view what) const {
    constexpr std::string_view kinds[] = {"null",     "true or false", "a number",
                                          "a string", "a list",        "an object"};
    if (!as_expected) {
        refuse(in_request_ ? fmt::format("must be {}", what)
                           : fmt::format("expected {}, but found {}", what,
                                         kinds[static_cast<int>(kind_)]));
    }
}

const std::vector<Field>& Field::items() const {
    expect(is(Kind::list), "a list");
    return children_;
}

const std::vector<Field>& Field::members() const {
    expect(is(Kind::object), in_request_ ? "a JSON object" : "an object");
    return children_;
}

const Field* Field::find(std::string_view key) const {
    const auto found = std::ranges::find(members().rbegin(), children_.rend(), key, &Field::key_);
    return found == children_.rend() || (in_request_ && found->is(Kind::null)) ? nullptr : &*found;
}

const Field& Field::at(std::string_view key) const {
    const Field* member = find(key);
    if (member == nullptr) {
        in_request_ ? refuse(key, "this field is required")
                    : refuse(fmt::format("\"{}\" is missing", key));
    }
    return *member;
}

void Field::allow_only(const std::vector<std::string>& keys) const {
    for (const Field& member : members()) {
        if (std::ranges::find(keys, member.key_) == keys.end()) {
            std::string hint = did_you_mean(member.key_.substr(0, 128), keys);
            if (in_request_) {
                member.refuse("unknown field" + hint);
            }
            if (hint.empty() && !keys.empty()) {
                hint = fmt::format("; known here: {}", fmt::join(keys, ", "));
            }
            refuse(fmt::format("unknown field \"{:.128}\"{}", member.key_, hint));
        }
    }
}

const std::string& Field::string() const {
    expect(is(Kind::string), "a string");
    return std::get<std::string>(value_);
}

bool Field::boolean() const {
    expect(is(Kind::boolean), "true or false");
    return std::get<std::int64_t>(value_) != 0;
}

double Field::number() const {
    expect(is(Kind::number), "a number");
    if (above_int64_) {
        return static_cast<double>(static_cast<std::uint64_t>(std::get<std::int64_t>(value_)));
    }
    const auto* whole = std::get_if<std::int64_t>(&value_);
    return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value_);
}

std::int64_t Field::integer(std::int64_t low, std::int64_t high) const {
    const auto* real = std::get_if<double>(&value_);
    if (!is(Kind::number) || above_int64_ ||
        (real != nullptr && !(*real == std::floor(*real) && std::abs(*real) < 0x1p63))) {
        refuse("must be a whole number");
    }
    const auto whole =
        real != nullptr ? static_cast<std::int64_t>(*real) : std::get<std::int64_t>(value_);
    if (whole < low || whole > high) {
        refuse(fmt::format("must be from {} to {}", low, high));
    }
    return whole;
}

std::uint64_t Field::unsigned_integer() const {
    return above_int64_ ? std::get<std::int64_t>(value_) : integer(0);
}

const Scalar& Field::scalar() const {
    expect(is(Kind::boolean) || is(Kind::number) || is(Kind::string), "a number or a string");
    return value_;
}

Expression Field::expression(const std::vector<std::string>& names) const {
    const std::string text = formula();
    return blame([&] { return Expression::parse(text, names); });
}

std::optional<std::string> Field::string_at(std::string_view key) const {
    const Field* member = find(key);
    return member != nullptr ? std::optional(member->string()) : std::nullopt;
}

std::optional<double> Field::number_at(std::string_view key) const {
    const Field* member = find(key);
    return member != nullptr ? std::optional(member->number()) : std::nullopt;
}

std::optional<std::int64_t> Field::integer_at(std::string_view key, std::int64_t low,
                                              std::int64_t high) const {
    const Field* member = find(key);
    return member != nullptr ? std::optional(member->integer(low, high)) : std::nullopt;
}

bool Field::boolean_at(std::string_view key) const {
    const Field* member = find(key);
    return member != nullptr && member->boolean();
}

std::span<const Field> Field::items_at(std::string_view key, std::size_t max_items) const {
    const Field* member = find(key);
    if (member == nullptr) {
        return {};
    }
    if (!member->is(Kind::list) || member->children_.size() > max_items) {
        member->refuse(fmt::format("must be a list of at most {} items", max_items));
    }
    return member->children_;
}

Size read_size(const Field& field) {
    constexpr std::size_t max_size_text = 1000;
    std::string text;
    if (field.is(Field::Kind::string)) {
        text = field.string();
    } else if (field.is(Field::Kind::object)) {
        for (const Field& axis : field.members()) {
            if (axis.key().find_first_of(",=") != std::string::npos) {
                field.refuse("an axis has no comma or equals sign in its name");
            }
            text += fmt::format("{}{}={}", text.empty() ? "" : ",", axis.key(), axis.json());
        }
    } else {
        field.refuse(R"(write a size as {"nx": 1024, "ny": 768})");
    }
    if (text.size() > max_size_text) {
        field.refuse(fmt::format("a size is at most {} characters long", max_size_text));
    }
    return field.blame([&] { return parse_size(text); });
}

}  // namespace warpfit
