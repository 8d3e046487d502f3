#include "measure/elements.hpp"

#include <Eigen/Core>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace warpfit {
namespace {

template <class Number>
void put(Number value, void* to) {
    std::memcpy(to, &value, sizeof value);
}

template <class Number>
Number get(const void* from) {
    Number value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

bool is_signed(ElementType type) { return type >= ElementType::int8 && type <= ElementType::int64; }

}  // namespace

void store_real(ElementType type, double value, void* to) {
    if (type == ElementType::float32) {
        put(static_cast<float>(value), to);
    } else if (type == ElementType::float64) {
        put(value, to);
    } else if (is_integer(type)) {
        const double bounded = std::isnan(value) ? 0 : std::clamp(value, -0x1p63, 0x1p63 - 1024);
        store_integer(type, static_cast<std::int64_t>(bounded), to);
    } else if (type == ElementType::float16) {
        put(Eigen::half(value), to);
    } else {
        put(Eigen::bfloat16(value), to);
    }
}

void store_integer(ElementType type, std::int64_t value, void* to) {
    static_assert(std::endian::native == std::endian::little);
    if (!is_integer(type)) {
        store_real(type, static_cast<double>(value), to);
    } else if (type == ElementType::boolean) {
        put(value != 0, to);
    } else {
        std::memcpy(to, &value, size_of(type));
    }
}

long double load_real(ElementType type, const void* from) {
    if (type == ElementType::float32) {
        return get<float>(from);
    }
    if (type == ElementType::float64) {
        return get<double>(from);
    }
    if (type == ElementType::float16) {
        return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(get<std::uint16_t>(from)));
    }
    if (type == ElementType::bfloat16) {
        return static_cast<float>(
            Eigen::numext::bit_cast<Eigen::bfloat16>(get<std::uint16_t>(from)));
    }
    std::uint64_t bits = 0;
    std::memcpy(&bits, from, size_of(type));
    const auto unused = 64 - 8 * size_of(type);
    return is_signed(type)
               ? static_cast<long double>(static_cast<std::int64_t>(bits << unused) >> unused)
               : static_cast<long double>(bits);
}

bool holds(ElementType type, std::int64_t value) {
    if (!is_integer(type)) {
        return true;
    }
    const auto bits = type == ElementType::boolean ? 1 : 8 * size_of(type);
    if (is_signed(type)) {
        return value >> (bits - 1) == 0 || value >> (bits - 1) == -1;
    }
    return value >= 0 && (bits == 64 || value >> bits == 0);
}

}  // namespace warpfit
