#include "protocol/field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace warpfit {

/// Receives the JSON parser's events.
class Field::Builder {
public:
    Field root;

    bool null() { return add(Kind::null, 0); }
    bool boolean(bool value) { return add(Kind::boolean, value ? 1 : 0); }
    bool number_integer(std::int64_t value) { return add(Kind::number, value); }
    bool number_unsigned(std::uint64_t value) {
        add(Kind::number, static_cast<std::int64_t>(value));
        if (!std::in_range<std::int64_t>(value)) {
            latest().refuse(fmt::format("{} is larger than 2^63 - 1", value));
        }
        return true;
    }
    bool number_float(double value, const std::string&) { return add(Kind::number, value); }
    bool string(const std::string& value) { return add(Kind::string, value); }
    static bool binary(const nlohmann::json::binary_t&) { return false; }
    bool start_object(std::size_t) { return open(Kind::object); }
    bool start_array(std::size_t) { return open(Kind::list); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(const std::string& key) {
        const Field& object = *open_.back();
        if (object.find(key) != nullptr) {
            object.refuse(fmt::format("\"{:.128}\" is given twice", key));
        }
        if (object.children_.size() == max_members) {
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
    static constexpr std::size_t max_values = 100'000;
    static constexpr std::size_t max_depth = 64;

    Field& latest() { return open_.empty() ? root : open_.back()->children_.back(); }

    bool add(Kind kind, Scalar value) {
        if (++values_ > max_values) {
            throw InputError(fmt::format("more than {} values", max_values));
        }
        Field field;
        if (!open_.empty()) {
            Field& parent = *open_.back();
            field.key_ = std::exchange(key_, "");
            field.place_ = parent.is(Kind::list)
                               ? fmt::format("{:.128}[{}]", parent.place_, parent.children_.size())
                               : fmt::format("{:.128}{}{:.64}", parent.place_,
                                             parent.place_.empty() ? "" : ".", field.key_);
            parent.children_.emplace_back();
        }
        field.kind_ = kind;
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

    std::vector<Field*> open_;
    std::string key_;
    std::size_t values_ = 0;
};

Field Field::parse(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) {
        throw InputError("the file holds NUL bytes, as UTF-16 does; save it as UTF-8");
    }
    Builder builder;
    nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, /*strict=*/true,
                              /*ignore_comments=*/true);
    return std::move(builder.root);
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

void Field::refuse(std::string_view cause) const {
    throw InputError(place_.empty() ? std::string(cause) : fmt::format("{}: {}", place_, cause));
}

void Field::expect(bool as_expected, std::string_view what) const {
    constexpr std::string_view kinds[] = {"null",     "true or false", "a number",
                                          "a string", "a list",        "an object"};
    if (!as_expected) {
        refuse(fmt::format("expected {}, but found {}", what, kinds[static_cast<int>(kind_)]));
    }
}

const std::vector<Field>& Field::items() const {
    expect(is(Kind::list), "a list");
    return children_;
}

const std::vector<Field>& Field::members() const {
    expect(is(Kind::object), "an object");
    return children_;
}

const Field* Field::find(std::string_view key) const {
    const auto found = std::ranges::find(members(), key, &Field::key_);
    return found != children_.end() ? &*found : nullptr;
}

const Field& Field::at(std::string_view key) const {
    const Field* member = find(key);
    if (member == nullptr) {
        refuse(fmt::format("\"{}\" is missing", key));
    }
    return *member;
}

void Field::allow_only(const std::vector<std::string>& keys) const {
    for (const Field& member : members()) {
        if (std::ranges::find(keys, member.key_) == keys.end()) {
            std::string hint = did_you_mean(member.key_, keys);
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
    const auto* whole = std::get_if<std::int64_t>(&value_);
    return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value_);
}

const Scalar& Field::scalar() const {
    expect(is(Kind::boolean) || is(Kind::number) || is(Kind::string), "a number or a string");
    return value_;
}

Expression Field::expression(const std::vector<std::string>& names) const {
    const std::string text = formula();
    return blame([&] { return Expression::parse(text, names); });
}

}  // namespace warpfit
