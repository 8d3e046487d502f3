#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "core/config.hpp"
#include "expression/expression.hpp"

namespace warpfit {

/// A value in JSON that a user wrote, in a file or in a request to the daemon. It knows its place,
/// so that each accessor can throw an InputError that starts with it: `arguments[2].type: ...`.
/// Members keep their order.
class Field {
public:
    enum class Kind : std::uint8_t { null, boolean, number, string, list, object };

    /// Reads a file, such as a spec. Skips comments, written as in C++. Throws InputError for bad
    /// JSON, with the line, and for a member that is given twice.
    static Field parse(std::string_view text);
    /// Reads a request. Programs write these, so a member that is null counts as absent, and of two
    /// with one name the last stands. Strings may be large: they are not copied. Throws InputError.
    static Field parse_request(std::string_view text);

    bool is(Kind kind) const { return kind_ == kind; }
    /// Its name in the enclosing object.
    const std::string& key() const { return key_; }
    const std::string& place() const { return place_; }
    /// Equal for values that differ only in layout and in the order of members.
    std::string hash() const;
    /// The value as JSON without white space.
    std::string json() const;

    const std::vector<Field>& items() const;
    const std::vector<Field>& members() const;
    /// The member, or null.
    const Field* find(std::string_view key) const;
    const Field& at(std::string_view key) const;
    /// Refuses any other member, suggesting the nearest of these.
    void allow_only(const std::vector<std::string>& keys) const;

    const std::string& string() const;
    bool boolean() const;
    double number() const;
    /// `3.0` is a whole number too.
    std::int64_t integer(std::int64_t low = INT64_MIN, std::int64_t high = INT64_MAX) const;
    std::uint64_t unsigned_integer() const;
    /// A number or a string; true and false are 1 and 0.
    const Scalar& scalar() const;
    /// The text of an expression, which may be written as a plain number or truth value.
    std::string formula() const { return to_string(scalar()); }
    Expression expression(const std::vector<std::string>& names) const;

    /// Of a member that may be absent: then nothing, false or no items.
    std::optional<std::string> string_at(std::string_view key) const;
    std::optional<double> number_at(std::string_view key) const;
    std::optional<std::int64_t> integer_at(std::string_view key, std::int64_t low = INT64_MIN,
                                           std::int64_t high = INT64_MAX) const;
    bool boolean_at(std::string_view key) const;
    std::span<const Field> items_at(std::string_view key, std::size_t max_items) const;

    [[noreturn]] void refuse(std::string_view cause) const;
    /// The same at the place of a member, which need not exist.
    [[noreturn]] void refuse(std::string_view key, std::string_view cause) const;

    /// Calls `action`, and puts this field's place before any InputError from it.
    template <class Action>
    auto blame(Action action) const {
        try {
            return action();
        } catch (const InputError& error) {
            refuse(error.what());
        }
    }

private:
    class Builder;
    void expect(bool as_expected, std::string_view what) const;
    std::string place_of(std::string_view key) const;

    Kind kind_ = Kind::null;
    bool in_request_ = false;
    bool above_int64_ = false;  ///< `value_` holds the bits of an unsigned number.
    std::string key_;
    std::string place_;
    Scalar value_;
    std::vector<Field> children_;
};

/// Reads `{"nx": 1024, "ny": 768}` or `"nx=1024,ny=768"`.
Size read_size(const Field& field);

}  // namespace warpfit
