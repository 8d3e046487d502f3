#include <cmath>
#include <limits>

#include "expression/object.hpp"

namespace warpfit::expression {
namespace {

Object division_by_zero() { return error("division by zero"); }

Object real_power(double base, double exponent) {
    const bool finite = std::isfinite(base) && std::isfinite(exponent);
    if (finite && base == 0 && exponent < 0) {
        return division_by_zero();
    }
    const double result = std::pow(base, exponent);
    return finite && !std::isfinite(result) ? error("a power is too large, or is complex")
                                            : real(result);
}

Object integer_power(std::int64_t base, std::int64_t exponent) {
    if (exponent < 0) {
        return real_power(static_cast<double>(base), static_cast<double>(exponent));
    }
    std::int64_t result = 1;
    for (; exponent > 0; exponent /= 2) {
        if ((exponent % 2 != 0 && __builtin_mul_overflow(result, base, &result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base))) {
            return overflow();
        }
    }
    return whole(result);
}

Object integer_division(Arithmetic operation, std::int64_t a, std::int64_t b) {
    if (b == 0) {
        return division_by_zero();
    }
    if (operation == Arithmetic::divide) {
        constexpr std::int64_t exact = std::int64_t{1} << 53;
        const bool small = -exact < a && a < exact && -exact < b && b < exact;
        return real(small ? static_cast<double>(a) / static_cast<double>(b)
                          : static_cast<double>(static_cast<long double>(a) / b));
    }
    if (b == -1 && a == std::numeric_limits<std::int64_t>::min()) {
        return operation == Arithmetic::modulo ? whole(0) : overflow();
    }
    const bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
    return whole(operation == Arithmetic::modulo ? a % b + (rounded_up ? b : 0)
                                                 : a / b - (rounded_up ? 1 : 0));
}

Object shift(Arithmetic operation, std::int64_t a, std::int64_t bits) {
    if (bits < 0) {
        return error("a shift count is negative");
    }
    const std::int64_t bounded = bits > 63 ? 63 : bits;
    if (operation == Arithmetic::shift_right) {
        return whole(a >> bounded);
    }
    const std::int64_t result = a << bounded;
    return a == 0 || (bits < 64 && result >> bounded == a) ? whole(result) : overflow();
}

Object on_integers(Arithmetic operation, std::int64_t a, std::int64_t b) {
    std::int64_t result = 0;
    switch (operation) {
        case Arithmetic::add:
            return __builtin_add_overflow(a, b, &result) ? overflow() : whole(result);
        case Arithmetic::subtract:
            return __builtin_sub_overflow(a, b, &result) ? overflow() : whole(result);
        case Arithmetic::multiply:
            return __builtin_mul_overflow(a, b, &result) ? overflow() : whole(result);
        case Arithmetic::power:
            return integer_power(a, b);
        case Arithmetic::shift_left:
        case Arithmetic::shift_right:
            return shift(operation, a, b);
        case Arithmetic::bit_and:
            return whole(a & b);
        case Arithmetic::bit_or:
            return whole(a | b);
        case Arithmetic::bit_xor:
            return whole(a ^ b);
        default:
            return integer_division(operation, a, b);
    }
}

Object real_division(Arithmetic operation, double a, double b) {
    if (b == 0) {
        return division_by_zero();
    }
    if (operation == Arithmetic::divide) {
        return real(a / b);
    }
    // The quotient comes from the exact remainder: 1 // 0.1 is 9, though 1 / 0.1 rounds to 10.
    const double remainder = std::fmod(a, b);
    const bool rounded_up = remainder != 0 && (remainder < 0) != (b < 0);
    if (operation == Arithmetic::modulo) {
        return real(std::copysign(remainder + (rounded_up ? b : 0), b));
    }
    const double quotient = (a - remainder) / b - (rounded_up ? 1 : 0);
    const double below = std::floor(quotient);
    return real(std::copysign(quotient - below > 0.5 ? below + 1 : below, a / b));
}

Object on_reals(Arithmetic operation, double a, double b) {
    switch (operation) {
        case Arithmetic::add:
            return real(a + b);
        case Arithmetic::subtract:
            return real(a - b);
        case Arithmetic::multiply:
            return real(a * b);
        case Arithmetic::power:
            return real_power(a, b);
        case Arithmetic::divide:
        case Arithmetic::floor_divide:
        case Arithmetic::modulo:
            return real_division(operation, a, b);
        default:
            return error("a bit operator needs integers");
    }
}

}  // namespace

Object calculate(Arithmetic operation, Object left, Object right) {
    if (left.is_integer() && right.is_integer()) {
        return on_integers(operation, left.integer, right.integer);
    }
    if (left.is_number() && right.is_number()) {
        return on_reals(operation, left.as_real(), right.as_real());
    }
    return error("arithmetic needs numbers");
}

std::partial_ordering compare_numbers(Object left, Object right) {
    const auto exact = [](Object number) {
        return number.is_integer() ? static_cast<long double>(number.integer) : number.real;
    };
    return exact(left) <=> exact(right);
}

Object truncate(double number) {
    return number >= -0x1p63 && number < 0x1p63 ? whole(static_cast<std::int64_t>(number))
                                                : overflow();
}

}  // namespace warpfit::expression
