#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace warpfit::expression {

/// A Python value during one evaluation, or the reason that there is none. It owns nothing and
/// fits in two registers.
struct Object {
    enum class Kind : std::uint32_t { integer, real, string, list, tuple, range, error };

    Kind kind;
    std::uint32_t size;  ///< Of a string, list or tuple.
    union {
        std::int64_t integer;
        double real;
        const char* text;     ///< A string's characters, or an error's cause.
        const Object* items;  ///< For a range: its start, step and length.
    };

    bool is_integer() const { return kind == Kind::integer; }
    bool is_number() const { return kind <= Kind::real; }
    bool is_string() const { return kind == Kind::string; }
    bool is_list_or_tuple() const { return kind == Kind::list || kind == Kind::tuple; }
    bool is_sequence() const { return is_list_or_tuple() || kind == Kind::range; }
    bool failed() const { return kind == Kind::error; }

    double as_real() const { return is_integer() ? static_cast<double>(integer) : real; }
    std::string_view as_string() const { return {text, size}; }
    std::int64_t length() const { return kind == Kind::range ? items[2].integer : size; }
    Object at(std::int64_t index) const;
    bool truth() const {
        if (is_number()) {
            return is_integer() ? integer != 0 : real != 0;
        }
        return length() != 0;
    }
};

inline Object whole(std::int64_t number) {
    return {.kind = Object::Kind::integer, .size = 0, .integer = number};
}
inline Object boolean(bool truth) { return whole(truth ? 1 : 0); }
inline Object real(double number) {
    return {.kind = Object::Kind::real, .size = 0, .real = number};
}
inline Object string(std::string_view text) {
    return {.kind = Object::Kind::string,
            .size = static_cast<std::uint32_t>(text.size()),
            .text = text.data()};  // NOLINT(bugprone-suspicious-stringview-data-usage): has `size`.
}
inline Object error(const char* cause) {
    return {.kind = Object::Kind::error, .size = 0, .text = cause};
}
inline Object overflow() { return error("an integer overflows 64 bits"); }

inline Object Object::at(std::int64_t index) const {
    if (kind != Kind::range) {
        return items[index];
    }
    // The item fits in 64 bits, but the product alone may not.
    return whole(static_cast<std::int64_t>(items[0].integer +
                                           static_cast<std::uint64_t>(index) * items[1].integer));
}

enum class Arithmetic {
    add,
    subtract,
    multiply,
    divide,
    floor_divide,
    modulo,
    power,
    shift_left,
    shift_right,
    bit_and,
    bit_or,
    bit_xor
};

/// Python's operators on two numbers.
Object calculate(Arithmetic operation, Object left, Object right);
/// Exact, even between an integer and a real.
std::partial_ordering compare_numbers(Object left, Object right);
/// The integer part of a real, if it fits.
Object truncate(double number);

}  // namespace warpfit::expression
