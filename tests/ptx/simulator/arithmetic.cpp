#include <bit>
#include <cmath>
#include <stdexcept>

#include "decoded.hpp"

namespace warpfit::ptx::testing {
namespace {

float as_float(std::uint64_t bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

std::uint64_t compute_float(const Step& step, Op op, const std::uint64_t* in) {
    if (op == Op::fma && step.bits == 32) {
        return std::bit_cast<std::uint32_t>(
            std::fma(as_float(in[0]), as_float(in[1]), as_float(in[2])));
    }
    throw std::runtime_error("the simulator's only floating-point instruction is fma.f32");
}

std::uint64_t permute_bytes(const std::uint64_t* in) {
    const std::uint64_t bytes = in[1] << 32 | extend(in[0], 32, false);
    std::uint64_t result = 0;
    for (int i = 0; i < 4; ++i) {
        const std::uint64_t selector = in[2] >> (4 * i);
        const std::uint64_t byte = bytes >> (8 * (selector & 7)) & 0xff;
        result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
    }
    return result;
}

}  // namespace

std::uint64_t compute(const Step& step, Op op, const std::uint64_t* in) {
    if (step.is_float && op != Op::mov && op != Op::selp) {
        return compute_float(step, op, in);
    }
    // With 128 bits, signed and unsigned operands of every width compare and divide alike.
    const auto number = [&](std::uint64_t value) -> __int128_t {
        value = extend(value, step.bits, step.is_signed);
        return step.is_signed ? __int128_t{static_cast<std::int64_t>(value)} : __int128_t{value};
    };
    const __int128_t a = number(in[0]);
    const __int128_t b = number(in[1]);
    const auto shift = std::min<std::uint32_t>(in[1], 64);
    const __uint128_t product = static_cast<__uint128_t>(a) * b >> (step.high ? step.bits : 0);
    const std::uint64_t funnel = in[1] << 32 | extend(in[0], 32, false);
    const bool holds = a < b ? step.if_less : a == b ? step.if_equal : step.if_greater;
    switch (op) {
            // clang-format off
        case Op::abs: return a < 0 ? -a : a;
        case Op::add: return a + b;
        case Op::bit_and: return a & b;
        case Op::bit_not: return ~a;
        case Op::bit_or: return a | b;
        case Op::bit_xor: return a ^ b;
        case Op::bfe: return extend(a >> shift, static_cast<int>(in[2]), step.is_signed);
        case Op::cvt: return extend(in[0], step.source_bits, step.source_is_signed);
        case Op::div: return b == 0 ? -1 : a / b;
        case Op::mad: return product + in[2];
        case Op::max: return a > b ? a : b;
        case Op::min: return a < b ? a : b;
        case Op::mov: return a;
        case Op::mul: return product;
        case Op::neg: return -a;
        case Op::prmt: return permute_bytes(in);
        case Op::rem: return b == 0 ? -1 : a % b;
        case Op::selp: return in[2] != 0 ? a : b;
        case Op::shf: return step.high ? funnel << (in[2] & 31) >> 32 : funnel >> (in[2] & 31);
        case Op::shl: return static_cast<__uint128_t>(a) << shift;
        case Op::shr: return a >> shift;
        case Op::sub: return a - b;
        // clang-format on
        case Op::bfi: {
            const std::uint64_t mask = extend(UINT64_MAX, static_cast<int>(in[3]), false) << in[2];
            return (in[1] & ~mask) | (in[0] << in[2] & mask);
        }
        case Op::setp: {
            const std::uint64_t joined[3] = {holds, in[2]};
            return compute({.bits = 1}, step.inner, joined);
        }
        default:
            throw std::runtime_error("the simulator cannot compute that");
    }
}

}  // namespace warpfit::ptx::testing
