#include "random_kernels.hpp"

#include <fmt/format.h>

#include <cstring>

namespace warpfit::ptx::testing {
namespace {

constexpr std::string_view prelude = R"(
struct Extra { int turns; signed char tiny; unsigned* side; };
__constant__ unsigned weights[16];
__device__ unsigned offsets[16];
__device__ unsigned total;
__device__ __noinline__ unsigned ids(unsigned v) {
    return v * 31 + threadIdx.x + 3 * threadIdx.y + 5 * threadIdx.z + 7 * blockIdx.x +
           11 * blockIdx.y + 13 * blockIdx.z + 17 * blockDim.y + 19 * gridDim.x + 23 * gridDim.z;
}
__device__ __noinline__ unsigned nested(unsigned v) { return ids(v + weights[v % 16]) ^ offsets[3]; }
struct Bundle { unsigned words[3]; unsigned char pick; };
__device__ __noinline__ Bundle shuffled(Bundle bundle, signed char step) {
    bundle.words[bundle.pick % 3] += step + blockIdx.y;
    return bundle;
}
__device__ __noinline__ void leave_if(bool wanted) { if (wanted) asm volatile("exit;"); }
__device__ __noinline__ void put(unsigned* to, const unsigned* from, unsigned v) { *to += *from ^ v; }
)";

constexpr std::string_view kernel_start = R"(
extern "C" __global__ void k{}(unsigned* out, const unsigned* in, const unsigned* table,
                               unsigned* bins, Extra extra, int n, short small, float scale) {{
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
    const unsigned id = (z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x;
    const unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    unsigned* mine = out + 4 * id;
    unsigned v = in[4 * id] + id;
)";

/// What a kernel may contain. Each kind is legal for other rewrites.
enum class Kind { straight, loops, calls, barriers, barriers_after_returns };

class KernelWriter {
public:
    KernelWriter(std::mt19937& random, Kind kind, bool with_shuffles)
        : random_(random), kind_(kind), with_shuffles_(with_shuffles) {}

    std::string body() {
        const bool has_barriers = kind_ >= Kind::barriers;
        std::string text =
            has_barriers ? "__shared__ unsigned tile[1024]; tile[t] = v; __syncthreads();\n" : "";
        text += kind_ == Kind::barriers ? "" : "if (id >= n) return;\n";
        text += kind_ == Kind::straight ? "" : accumulation();
        for (int i = 0; i < 8; ++i) {
            text += has_barriers && i % 3 == 1 ? exchange() : statement(0);
        }
        // A thread that ran twice would show in the sum.
        return text + "mine[3] += v;\n}\n";
    }

private:
    unsigned below(unsigned limit) { return random_() % limit; }

    std::string_view one_of(std::initializer_list<std::string_view> choices) {
        return choices.begin()[below(choices.size())];
    }

    std::string term() {
        if (below(3) == 0) {
            const auto id = one_of({"threadIdx", "blockIdx", "blockDim", "gridDim"});
            return fmt::format("{}.{}", id, "xyz"[below(3)]);
        }
        return std::string(one_of(
            {"n", "small", "extra.tiny", "table[v % 256]", "in[4 * id + 1]", "in[4 * id + 2]",
             "mine[2]", "weights[5]", "weights[v % 16]", "offsets[v % 16]", "v / n",
             "__float_as_uint(fmaf(scale, __uint_as_float(v >> 9 | 0x3f800000), 2.0f))"}));
    }

    std::string condition() {
        const unsigned modulus = 2 + below(4);
        return fmt::format("(v / 8 + {}) % {} == 0", term(), modulus);
    }

    std::string accumulation() {
        const auto turn = one_of(
            {"mine[1] += table[(v + i) % 256];",
             "mine[1] += table[(v + i) % 256]; extra.side[id] ^= mine[1] * i;",
             "mine[1] = mine[1] * 3 + in[4 * id + 1]; if (mine[1] % 5 == 0) break;",
             "if (table[(id + i) % 256] % 4 == 0) mine[2] += i; else v += table[i % 256];",
             ("for (int j = 0; j < i % 3; ++j) { mine[1] += table[(v + j) % 256]; mine[2] ^= "
              "in[4 * id]; }")});
        return fmt::format("for (int i = 0; i < extra.turns + id % 3; ++i) {{ {} }}\n", turn);
    }

    std::string exchange() {
        std::string text = fmt::format(
            "tile[t] = v; __syncthreads(); v += tile[(t + {}) % threads]; __syncthreads();\n",
            1 + below(40));
        if (kind_ == Kind::barriers_after_returns) {
            return text;
        }
        if (with_shuffles_ && below(2) == 0) {
            text +=
                "v += __shfl_sync(t / 32 < threads / 32 ? ~0u : (1u << threads % 32) - 1, v, 0);\n";
        }
        const auto uniform =
            one_of({"", "if (blockIdx.x % 2 == 0)", "for (int i = 0; i < extra.turns % 3; ++i)"});
        return fmt::format("{} {{ {} }}\n", uniform, text);
    }

    std::string statement(int depth) {
        const unsigned choice = below(kind_ == Kind::straight ? 8 : kind_ == Kind::loops ? 11 : 15);
        if (choice < 2 && depth < 2) {
            std::string text = "if (" + condition() + ") {\n";
            text += statement(depth + 1);
            text += statement(depth + 1) + "} else {\n";
            return text + statement(depth + 1) + "}\n";
        }
        if (choice == 2 && kind_ != Kind::barriers) {
            return "if (" + condition() + " && v % 3 == 0) return;\n";
        }
        if (choice == 3) {
            return std::string(
                one_of({"atomicAdd(&bins[v % 16], v);\n", "atomicMax(&bins[16 + v % 16], v);\n",
                        "atomicXor(&bins[32 + id % 16], v);\n", "atomicAdd(&total, v);\n"}));
        }
        if (choice == 4) {
            return std::string(
                one_of({"mine[0] = v;\n", "mine[1] ^= v;\n", "extra.side[id] += v;\n"}));
        }
        if (choice == 8) {
            return accumulation();
        }
        if (choice == 9) {
            return "{ unsigned own[8]; for (int i = 0; i < 8; ++i) own[i] = v + i * id;"
                   "own[v % 8] ^= n; v += own[v / 8 % 8]; }\n";
        }
        if (choice == 10) {
            return "switch (v % 7) { case 0: v += table[1]; break; case 1: mine[0] = v; break; "
                   "case 2: v *= 5;"
                   "case 3: v ^= n; break; case 4: mine[2] += 1; break; case 5: v -= table[id % "
                   "256]; }\n";
        }
        if (choice == 13 && kind_ != Kind::barriers) {
            return "leave_if(v % 11 == 0);\n";
        }
        if (choice == 14) {
            return "v = shuffled(shuffled({{v, id, 3}, (unsigned char)v}, v >> 8), -5).words[v / 4 "
                   "% 3];\n";
        }
        if (choice > 10) {
            return std::string(one_of(
                {"v = ids(v);\n", "v += nested(v);\n", "put(mine + 2, table + v % 256, v);\n"}));
        }
        const unsigned factor = 2 * below(50000) + 1;
        return fmt::format("v = v * {} + {};\n", factor, term());
    }

    std::mt19937& random_;
    Kind kind_;
    bool with_shuffles_;
};

void choose(Rewrite rewrite, std::mt19937& random, const Kernel& kernel,
            const OriginalLaunch& tuned, Variant& variant) {
    constexpr std::array<Extent, 8> blocks{{{32, 1, 1},
                                            {7, 3, 2},
                                            {64, 2, 1},
                                            {1, 33, 1},
                                            {16, 16, 1},
                                            {4, 4, 4},
                                            {1, 1, 5},
                                            {128, 1, 1}}};
    const auto coin = [&] { return random() % 2 == 0; };
    switch (rewrite) {
        case Rewrite::reshape:
            variant.block = blocks[random() % blocks.size()];
            variant.swap_xy = coin();
            break;
        case Rewrite::coarsen:
            variant.coarsen = 2 + random() % 3;
            variant.coarsen_axis = random() % 3;
            variant.interleave = kernel.interleave_refusal.empty() && random() % 3 != 0;
            break;
        case Rewrite::persistent:
            variant.waves = 1 + random() % 2;
            break;
        case Rewrite::order:
            variant.column_width = 1 + random() % 4;
            break;
        case Rewrite::bounds:
            variant.max_threads = 256;
            variant.min_blocks = 1 + random() % 8;
            break;
        case Rewrite::constants:
            variant.fixed_block = coin() ? tuned.block : Extent{};
            variant.fixed_grid = random() % 4 == 0 ? tuned.grid : Extent{};
            for (const Slot& slot : kernel.scalars) {
                if (random() % 3 == 0) {
                    const char* parameter =
                        static_cast<const char*>(tuned.parameters[slot.parameter]);
                    std::memcpy(&variant.fixed_scalars[slot], parameter + slot.offset, slot.bytes);
                }
            }
            break;
        case Rewrite::read_only:
            variant.read_only = true;
            break;
        case Rewrite::promote:
            variant.promote = true;
    }
}

}  // namespace

std::string random_kernels(std::mt19937& random, int count, bool with_shuffles) {
    std::string source(prelude);
    for (int i = 0; i < count; ++i) {
        source += fmt::format(kernel_start, i);
        source += KernelWriter(random, static_cast<Kind>(i % 5), with_shuffles).body();
    }
    return source;
}

std::vector<Variant> random_variants(std::mt19937& random, const Kernel& kernel,
                                     const OriginalLaunch& tuned, int mixtures) {
    std::vector<Rewrite> legal;
    std::vector<Variant> variants;
    for (std::size_t i = 0; i < rewrite_names.size(); ++i) {
        if (const auto rewrite = static_cast<Rewrite>(i); kernel.allows(rewrite)) {
            legal.push_back(rewrite);
            choose(rewrite, random, kernel, tuned, variants.emplace_back());
        }
    }
    if (kernel.interleave_refusal.empty()) {
        variants.push_back({.coarsen = 3, .interleave = true});
    }
    for (int i = 0; i < mixtures; ++i) {
        Variant& variant = variants.emplace_back();
        for (const Rewrite rewrite : legal) {
            if (i == 0 || random() % 2 == 0) {
                choose(rewrite, random, kernel, tuned, variant);
            }
        }
    }
    return variants;
}

}  // namespace warpfit::ptx::testing
