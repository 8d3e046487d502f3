#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>

#include "machine.hpp"
#include "ptx/parser.hpp"
#include "random_kernels.hpp"
#include "toolkit.hpp"

namespace warpfit::ptx::testing {
namespace {

struct Shape {
    Extent grid;
    Extent block;
    bool aliased = false;  ///< `in` is `out`.
};

/// A variant in a machine, ready to stand in for a kernel of the module `original`.
class StandIn {
public:
    StandIn(Machine& machine, std::size_t original, const Kernel& kernel, const Variant& variant,
            std::function<std::uint64_t(std::uint64_t)> allocation_of)
        : machine_(machine),
          symbol_(kernel.symbol),
          rewritten_(make_variant(kernel, variant)),
          module_(machine.load(rewritten_.ptx)),
          // So few that every persistent block takes several turns.
          loaded_{.blocks_at_once = 2, .allocation_of = std::move(allocation_of)} {
        for (const std::string& name : rewritten_.rule.variables) {
            loaded_.variables.push_back(machine.variable(original, name));
        }
    }

    Mismatch launch(const OriginalLaunch& original) {
        const VariantLaunch launch = plan_launch(rewritten_.rule, loaded_, original);
        if (launch.mismatch == Mismatch::none) {
            std::vector<const void*> parameters(rewritten_.rule.parameter_count + 2);
            list_parameters(rewritten_.rule, loaded_, original, launch, parameters.data());
            machine_.launch(module_, symbol_, launch.grid, launch.block, parameters.data());
        }
        return launch.mismatch;
    }

private:
    Machine& machine_;
    std::string symbol_;
    RewrittenKernel rewritten_;
    std::size_t module_;
    LoadedVariant loaded_;
};

/// Runs random kernels and their variants on equal memory, and counts the launches compared.
class Comparison {
public:
    Comparison(Machine& machine, std::vector<Shape> shapes, const std::string& ptx)
        : machine_(machine), shapes_(std::move(shapes)), original_(machine.load_reference(ptx)) {
        std::size_t threads = 0;
        for (const Shape& shape : shapes_) {
            threads = std::max(threads, volume(shape.grid) * volume(shape.block) + 64);
        }
        for (const std::size_t words : {4 * threads, 4 * threads, 256UL, 48UL, threads}) {
            arrays_.emplace_back(machine.allocate(words), words);
        }
        for (const auto& [name, words] :
             {std::pair{"weights", 16}, {"offsets", 16}, {"total", 1}}) {
            arrays_.emplace_back(machine.variable(original_, name), words);
        }
    }

    void compare(const Kernel& kernel, std::mt19937& random, int mixtures) {
        std::vector<std::vector<Words>> inputs;
        std::vector<std::vector<Words>> expected;
        for (std::size_t i = 0; i < shapes_.size(); ++i) {
            restore(inputs.emplace_back(random_contents(random)));
            const RandomArguments arguments = arguments_for(i);
            machine_.launch(original_, kernel.symbol, shapes_[i].grid, shapes_[i].block,
                            arguments.list().data());
            ASSERT_NE(expected.emplace_back(contents()), inputs.back()) << "it wrote nothing";
        }
        const RandomArguments tuned = arguments_for(0);
        for (const Variant& variant :
             random_variants(random, kernel,
                             {shapes_[0].grid, shapes_[0].block, tuned.list().data()}, mixtures)) {
            SCOPED_TRACE(fmt::format("{} with {}", kernel.symbol, to_named_values(variant)));
            StandIn stand_in(machine_, original_, kernel, variant,
                             [&](auto at) { return allocation_of(at); });
            for (std::size_t i = 0; i < shapes_.size(); ++i) {
                restore(inputs[i]);
                const RandomArguments arguments = arguments_for(i);
                const Mismatch mismatch =
                    stand_in.launch({shapes_[i].grid, shapes_[i].block, arguments.list().data()});
                if (mismatch == Mismatch::none) {
                    ASSERT_TRUE(contents() == expected[i]) << "launch " << i << " differs";
                    count(variant, i);
                } else if (mismatch == Mismatch::same_allocation) {
                    ASSERT_TRUE(shapes_[i].aliased);
                    ++counts["refused for aliasing"];
                } else {
                    ASSERT_TRUE(i > 0 && variant.uses(Rewrite::constants)) << describe(mismatch);
                }
            }
        }
    }

    std::map<std::string, int> counts;

private:
    RandomArguments arguments_for(std::size_t index) const {
        const Shape& shape = shapes_[index];
        const auto threads = static_cast<std::int32_t>(volume(shape.grid) * volume(shape.block));
        return {.out = arrays_[0].first,
                .in = arrays_[shape.aliased ? 0 : 1].first,
                .table = arrays_[2].first,
                .bins = arrays_[3].first,
                .extra = {.turns = index == 1 ? 0 : 5, .tiny = -3, .side = arrays_[4].first},
                // In every other launch, only the variant keeps extra threads from running.
                .n = index % 2 == 0 ? threads - 5 : threads + 1000,
                .small = -1234,
                .scale = 1.7F};
    }

    std::uint64_t allocation_of(std::uint64_t address) const {
        for (const auto& [start, words] : arrays_) {
            if (address >= start && address < start + 4 * words) {
                return start;
            }
        }
        return 0;
    }

    std::vector<Words> random_contents(std::mt19937& random) const {
        std::vector<Words> made;
        for (const auto& [address, words] : arrays_) {
            std::ranges::generate(made.emplace_back(words), std::ref(random));
        }
        return made;
    }

    std::vector<Words> contents() const {
        std::vector<Words> found;
        found.reserve(arrays_.size());
        for (const auto& [address, words] : arrays_) {
            found.push_back(machine_.read(address, words));
        }
        return found;
    }

    void restore(const std::vector<Words>& saved) const {
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            machine_.write(arrays_[i].first, saved[i]);
        }
    }

    void count(const Variant& variant, std::size_t shape) {
        ++counts["all"];
        if (shape == 0) {
            return;  // Rewrites count only at launches that they were not made for.
        }
        counts["interleave"] += variant.interleave ? 1 : 0;
        for (std::size_t i = 0; i < rewrite_names.size(); ++i) {
            counts[std::string(rewrite_names[i])] += variant.uses(static_cast<Rewrite>(i)) ? 1 : 0;
        }
    }

    Machine& machine_;
    std::vector<Shape> shapes_;
    std::size_t original_;
    std::vector<std::pair<std::uint64_t, std::size_t>> arrays_;
};

/// `--gtest_random_seed=N` gives other kernels.
void compare_random_kernels(Machine& machine, std::vector<Shape> shapes, bool on_gpu) {
    std::mt19937 random(1 + GTEST_FLAG_GET(random_seed));
    const std::string ptx = ptx_of_source(random_kernels(random, 10, on_gpu));
    const Module module = parse_module(ptx, "random.ptx");
    Comparison comparison(machine, std::move(shapes), ptx);
    for (int i = 0; i < 10; ++i) {
        const Kernel kernel = analyse_kernel(module, fmt::format("k{}", i));
        ASSERT_TRUE(kernel.allows(Rewrite::order)) << kernel.refusal(Rewrite::order);
        ASSERT_NO_FATAL_FAILURE(comparison.compare(kernel, random, on_gpu ? 12 : 4));
    }
    fmt::print("Launches compared: {}\n", comparison.counts);
    EXPECT_EQ(comparison.counts.size(), rewrite_names.size() + 3);
    EXPECT_THAT(comparison.counts,
                ::testing::Each(::testing::Pair(::testing::_, ::testing::Gt(0))));
}

using EqualBits = WithToolkit;

TEST_F(EqualBits, VariantsOfRandomKernelsMatchInASimulator) {
    compare_random_kernels(
        *simulator(),
        {{{3, 3, 1}, {4, 2, 1}}, {{5, 2, 2}, {3, 1, 2}}, {{7, 1, 1}, {4, 2, 1}, true}}, false);
}

/// What a variant of a `module_with` stores in the first words of `out`, in blocks of two threads.
Words simulated_output(const std::string& ptx, const Variant& variant, std::uint32_t blocks,
                       std::uint32_t n) {
    const auto machine = simulator();
    const std::uint64_t out = machine->allocate(2 * blocks);
    const void* parameters[] = {&out, &out, &n};
    const Kernel kernel = analyse_kernel(parse_module(ptx, "k.ptx"), "k");
    StandIn stand_in(*machine, 0, kernel, variant, nullptr);
    EXPECT_EQ(stand_in.launch({{blocks, 1, 1}, {2, 1, 1}, parameters}), Mismatch::none);
    return machine->read(out, 2 * blocks);
}

TEST(EqualBitsOfPtx, APersistentBlockKeepsSharedMemoryUntilAllItsThreadsAreDone) {
    const std::string ptx = module_with(R"(
        .shared .u32 first; mov.u32 %r1, %ctaid.x;
        setp.eq.u32 %p1, %t, 0; @%p1 st.shared.u32 [first], %r1; bar.sync 0;
        ld.shared.u32 %r2, [first];
        mad.lo.u32 %r3, %r1, 2, %t; mad.wide.u32 %rd1, %r3, 4, %out; st.global.u32 [%rd1], %r2;)");
    EXPECT_EQ(simulated_output(ptx, {.waves = 1}, 3, 0), (Words{0, 0, 1, 1, 2, 2}));
}

TEST(EqualBitsOfPtx, ANarrowConstantIsExtendedAsItsLoadWas) {
    const std::string ptx = module_with(R"(
        ld.param.s8 %r1, [n+1]; ld.param.u8 %r2, [n+1]; st.global.v2.u32 [%out], {%r1, %r2};)");
    EXPECT_EQ(simulated_output(ptx, {.fixed_scalars = {{{2, 1, 1}, 0xfe}}}, 1, 0xfe00),
              (Words{0xfffffffe, 0xfe}));
}

TEST(EqualBitsOfPtx, ANarrowArgumentIsExtendedAsItsLoadWas) {
    const std::string ptx =
        module_with(R"(
        { .param .b16 a; st.param.b16 [a], %n; call (%r1), widen, (a); }
        st.global.u32 [%out], %r1;)",
                    ".func (.reg .u32 r) widen(.param .b16 a) { ld.param.s16 r, [a]; }");
    EXPECT_EQ(simulated_output(ptx, {}, 1, 0x1fffe), (Words{0xfffffffe, 0}));
}

TEST(EqualBitsOfPtx, InlinedCallsKeepTheirGuardsArgumentsAndSharedVariables) {
    const std::string ptx =
        module_with(R"(
        mov.u32 %r1, %t; and.b32 %r2, %t, 1; setp.eq.u32 %p1, %r2, 0;
        @%p1 call (%r1), count, (%r1, 100);
        call (%r3), count, (%r1, %n);
        mad.wide.u32 %rd1, %t, 4, %out; mad.lo.u32 %r3, %r1, 1000, %r3; st.global.u32 [%rd1], %r3;)",
                    R"(.func (.param .u32 sum) count(.reg .u32 a, .param .u32 b) {
            .shared .u32 calls; .reg .u32 v;
            ld.param.u32 v, [b]; add.u32 a, a, v; atom.shared.add.u32 v, [calls], 1; add.u32 a, a, v;
            st.param.u32 [sum], a; })");
    EXPECT_EQ(simulated_output(ptx, {}, 1, 10), (Words{100'000 + 100 + 10 + 1, 1000 + 1 + 10 + 2}));
}

class OnGpu : public WithToolkit {
protected:
    void SetUp() override {
        if (!gpu) {
            GTEST_SKIP() << "this machine has no NVIDIA GPU";
        }
        WithToolkit::SetUp();
    }

    std::unique_ptr<Machine> gpu = first_gpu();
};

TEST_F(OnGpu, VariantsOfRandomKernelsGiveEqualBits) {
    compare_random_kernels(*gpu,
                           {{{9, 7, 1}, {32, 4, 1}},
                            {{5, 3, 4}, {7, 5, 3}},
                            {{11, 5, 1}, {32, 4, 1}, true},
                            {{131, 1, 1}, {200, 1, 1}},
                            {{1, 1, 1}, {9, 1, 1}}},
                           true);
}

TEST_F(OnGpu, AVariantUsesTheVariablesOfTheOriginalModule) {
    // The sine of so large a number reads a table that the compiler adds to the module.
    const std::string ptx = ptx_of_source(R"(
        __constant__ unsigned factors[4] = {1, 2, 3, 4};
        __device__ unsigned bias = 7, calls;
        __device__ unsigned* bias_pointer = &bias;
        static __device__ unsigned hidden[2] = {10, 20};
        __device__ __noinline__ unsigned pick(const unsigned* from, int i) { return from[i]; }
        extern "C" __global__ void k(unsigned* out) {
            const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
            out[i] = factors[i % 4] * 1000 + pick(factors, i % 2) * 100 + pick(hidden, i % 2) +
                     *bias_pointer + bias;
            out[64 + i] = __float_as_uint(sinf(1e20f * (i + 1))) + "text"[i % 4];
            atomicAdd(&calls, 1);
        })");
    const std::size_t original = gpu->load(ptx);
    const Kernel kernel = analyse_kernel(parse_module(ptx, "variables.ptx"), "k");
    StandIn stand_in(*gpu, original, kernel, {.block = {64, 1, 1}}, nullptr);
    const std::uint64_t out = gpu->allocate(128);
    const void* parameters[] = {&out};
    const OriginalLaunch launch{{4, 1, 1}, {16, 1, 1}, parameters};

    gpu->launch(original, "k", launch.grid, launch.block, parameters);
    const Words expected = gpu->read(out, 128);
    gpu->write(out, Words(128));
    ASSERT_EQ(stand_in.launch(launch), Mismatch::none);
    EXPECT_EQ(gpu->read(out, 128), expected);
    EXPECT_EQ(expected[3], 4000 + 200 + 20 + 14);

    // What cudaMemcpyToSymbol does between launches.
    gpu->write(gpu->variable(original, "factors"), {5, 6, 7, 8});
    gpu->write(gpu->variable(original, "bias"), {1});
    ASSERT_EQ(stand_in.launch(launch), Mismatch::none);
    EXPECT_EQ(gpu->read(out, 4)[3], 8000 + 600 + 20 + 2);
    EXPECT_EQ(gpu->read(gpu->variable(original, "calls"), 1)[0], 3 * 64);
}

TEST_F(OnGpu, IdsAreRightAtTheEndOfThirtyTwoBits) {
    // Of nearly 2^32 threads, those of the last block write their ids.
    const std::string ptx = ptx_of_source(R"(
        extern "C" __global__ void k(unsigned* out) {
            if (blockIdx.x >= gridDim.x - 1) {
                atomicAdd(&out[threadIdx.x], blockIdx.x * blockDim.x + threadIdx.x);
            }
        })");
    const Kernel kernel = analyse_kernel(parse_module(ptx, "large.ptx"), "k");
    const std::uint64_t out = gpu->allocate(1000);
    const void* parameters[] = {&out};
    for (const Variant& variant : {Variant{.block = {96, 1, 1}},
                                   Variant{.block = {256, 1, 1}, .coarsen = 7, .interleave = true},
                                   Variant{.coarsen = 3, .waves = 512, .column_width = 8}}) {
        gpu->write(out, Words(1000));
        StandIn stand_in(*gpu, 0, kernel, variant, nullptr);
        ASSERT_EQ(stand_in.launch({{4'294'967, 1, 1}, {1000, 1, 1}, parameters}), Mismatch::none);
        const Words words = gpu->read(out, 1000);
        for (std::uint32_t i = 0; i < 1000; ++i) {
            ASSERT_EQ(words[i], 4'294'966'000 + i);
        }
    }
}

}  // namespace
}  // namespace warpfit::ptx::testing
