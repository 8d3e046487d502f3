#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ptx/module.hpp"

/// PTX with its names and modifiers turned into numbers, which is what the simulator runs.
namespace warpfit::ptx::testing {

// clang-format off
enum class Op {
    abs, add, bit_and, bfe, bfi, cvt, div, fma, mad, max, min, mov, mul, neg, bit_not, bit_or, prmt,
    rem, selp, setp, shf, shl, shr, sub, bit_xor, ld, st, atom, bra, call, ret, exit, barrier,
};
// clang-format on

struct Place {
    enum Kind { literal, reg, in_frame, id } kind = literal;
    /// The literal or address, the register's number, the offset, or which of the twelve ids.
    std::uint64_t value = 0;
    std::int64_t offset = 0;  ///< Added to the value of a register that is an address.
    std::size_t bytes = 0;    ///< Of a variable in the frame.
    bool negated = false;
};

struct Step {
    Op op = Op::mov;
    Op inner = Op::mov;  ///< What an atomic does, or how `setp` joins its third source.
    int bits = 32;
    bool is_signed = false;
    bool is_float = false;
    int source_bits = 32;  ///< Of `cvt`.
    bool source_is_signed = false;
    bool wide = false;
    bool high = false;  ///< `mul.hi`, or `shf.l`.
    bool non_coherent = false;
    bool if_less = false;  ///< When `setp` holds.
    bool if_equal = false;
    bool if_greater = false;

    Place guard{.value = 1};
    std::vector<Place> results;
    std::vector<Place> sources;        ///< An access's address comes first.
    std::vector<std::size_t> targets;  ///< Of a branch.
    std::string callee;
};

struct Routine {
    std::vector<Place> results;
    std::vector<Place> parameters;
    std::vector<Step> steps;
    std::size_t registers = 0;
    std::size_t frame_bytes = 0;
};

struct DecodedModule {
    std::map<std::string, Routine> routines;
    std::map<std::string, std::uint64_t> variables;
};

/// Throws at what the simulator lacks. `allocate` gives the address of a new variable of a size.
DecodedModule decode(const Module& module,
                     const std::function<std::uint64_t(std::size_t)>& allocate);

/// The result of an instruction that only computes.
std::uint64_t compute(const Step& step, Op op, const std::uint64_t* sources);

/// The low `bits` of a value, extended to 64.
inline std::uint64_t extend(std::uint64_t value, int bits, bool is_signed) {
    const std::uint64_t top = value << (64 - bits);
    return is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(top) >> (64 - bits))
                     : top >> (64 - bits);
}

}  // namespace warpfit::ptx::testing
