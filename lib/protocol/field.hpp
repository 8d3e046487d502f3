#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "core/config.hpp"
#include "expression/expression.hpp"

namespace warpfit {

/// A value in a JSON file that a person wrote. It knows its place, so that each accessor can throw
/// an InputError that starts with it: `arguments[2].type: ...`. Members keep their order.
class Field {
public:
    enum class Kind { null, boolean, number, string, list, object };

    /// Skips comments, written as in C++. Throws InputError for bad JSON, with the line, and for a
    /// member that is given twice.
    static Field parse(std::string_view text);

    bool is(Kind kind) const { return kind_ == kind; }
    /// Its name in the enclosing object.
    const std::string& key() const { return key_; }
    const std::string& place() const { return place_; }
    /// Equal for values that differ only in layout and in the order of members.
    std::string hash() const;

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
    /// A number or a string; true and false are 1 and 0.
    const Scalar& scalar() const;
    /// The text of an expression, which may be written as a plain number or truth value.
    std::string formula() const { return to_string(scalar()); }
    Expression expression(const std::vector<std::string>& names) const;

    [[noreturn]] void refuse(std::string_view cause) const;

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

    Kind kind_ = Kind::null;
    std::string key_;
    std::string place_;
    Scalar value_;
    std::vector<Field> children_;
};

}  // namespace warpfit
