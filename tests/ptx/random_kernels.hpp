#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "ptx/kernel.hpp"

namespace warpfit::ptx::testing {

/// The parameters of every random kernel, in order. Thread `i` touches only its own four words of
/// `out` and `in`, which may be one array, and its own word of `side`.
struct RandomArguments {
    std::uint64_t out = 0;
    std::uint64_t in = 0;
    std::uint64_t table = 0;  ///< 256 words that are only read.
    std::uint64_t bins = 0;   ///< 48 words that only atomics touch.
    struct {
        std::int32_t turns = 0;
        std::int8_t tiny = 0;
        std::uint64_t side = 0;
    } extra;
    std::int32_t n = 0;
    std::int16_t small = 0;
    float scale = 0;

    std::vector<const void*> list() const {
        return {&out, &in, &table, &bins, &extra, &n, &small, &scale};
    }
};

/// CUDA source of the kernels `k0`, `k1`, and so on, whose results do not depend on the order of
/// their threads. They read the variables `weights` and `offsets` (16 words), and add to `total`.
std::string random_kernels(std::mt19937& random, int count, bool with_shuffles);

/// Each legal rewrite alone, and then mixtures. Constants come from the given launch.
std::vector<Variant> random_variants(std::mt19937& random, const Kernel& kernel,
                                     const OriginalLaunch& tuned, int mixtures);

}  // namespace warpfit::ptx::testing
