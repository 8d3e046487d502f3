#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <set>

#include "base/error.hpp"
#include "ptx/parser.hpp"
#include "toolkit.hpp"

namespace warpfit::ptx::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using enum Rewrite;

std::string legal_for(const Kernel& kernel) {
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < rewrite_names.size(); ++i) {
        if (kernel.refusals[i].empty()) {
            names.push_back(rewrite_names[i]);
        }
    }
    return fmt::format("{}", fmt::join(names, " "));
}

/// The pairs of a variant's guard, as `0+0 1+8` for bytes 0 and 8 of parameters 0 and 1.
std::set<std::string> pairs_apart(const Kernel& kernel, const Variant& variant) {
    const LaunchRule rule = make_variant(kernel, variant).rule;
    const auto name = [&](std::uint32_t index) {
        const Pointer& pointer = rule.pointers[index];
        return pointer.variable ? rule.variables[*pointer.variable]
                                : fmt::format("{}+{}", pointer.slot.parameter, pointer.slot.offset);
    };
    std::set<std::string> pairs;
    for (const auto& [first, second] : rule.apart) {
        pairs.insert(std::min(name(first), name(second)) + ' ' +
                     std::max(name(first), name(second)));
    }
    return pairs;
}

class Legality : public WithToolkit {
protected:
    static Kernel kernel(std::string_view symbol) {
        static const Module module =
            parse_module(ptx_of_file("tests/ptx/kernels/legality.cu"), "legality.ptx");
        return analyse_kernel(module, symbol);
    }
};

TEST_F(Legality, IndependentThreadsAllowEveryChangeOfTheLaunch) {
    const std::string all = "reshape coarsen persistent order bounds constants read_only";
    for (const char* symbol : {"saxpy", "compacts", "asserts", "has_local_array", "scatters"}) {
        EXPECT_EQ(legal_for(kernel(symbol)), all) << symbol;
    }
    EXPECT_EQ(legal_for(kernel("row_sums")), all + " promote");
    // Its loop reads its own end again on every turn, which is no polling.
    EXPECT_EQ(legal_for(kernel("integer_row_sums")), all + " promote");
}

TEST_F(Legality, ThreadsThatShareAnythingKeepTheirBlock) {
    for (const auto& [symbol, cause] :
         std::map<std::string, std::string>{{"reduces", "), and uses a barrier (bar.sync"},
                                            {"exits_before_barrier", "barrier (bar.sync"},
                                            {"barrier_in_callee", "barrier (bar.sync"},
                                            {"exits_before_shuffle", "warp-wide instruction (shfl"},
                                            {"warp_synchronous", "shared memory"},
                                            {"block_scoped_atomic", "only within its block"},
                                            {"fences", "fence (membar"}}) {
        const Kernel found = kernel(symbol);
        EXPECT_THAT(found.refusal(reshape), HasSubstr(cause)) << symbol;
        EXPECT_THAT(found.refusal(coarsen), HasSubstr(cause)) << symbol;
        EXPECT_EQ(found.refusal(order), "") << symbol;
    }
}

TEST_F(Legality, PersistentNeedsAllThreadsOfABlockAtEachBarrier) {
    for (const char* symbol : {"reduces", "barrier_in_callee", "block_exits_before_barrier",
                               "fences", "warp_synchronous"}) {
        EXPECT_EQ(kernel(symbol).refusal(persistent), "") << symbol;
    }
    for (const char* symbol : {"exits_before_barrier", "exits_in_callee_before_barrier",
                               "loops_unevenly_over_barrier", "exits_before_shuffle"}) {
        EXPECT_THAT(kernel(symbol).refusal(persistent), HasSubstr("may skip or exit before"))
            << symbol;
    }
}

TEST_F(Legality, BlocksThatMayWaitForEachOtherKeepTheirLaunch) {
    for (const char* symbol :
         {"spins_on_volatile", "spins_on_atomic", "spins_through_shared_memory",
          "spins_through_callee", "spins_behind_fence"}) {
        const Kernel found = kernel(symbol);
        EXPECT_EQ(legal_for(found), "bounds constants") << symbol;
        EXPECT_THAT(found.refusal(order), HasSubstr("may poll memory")) << symbol;
        EXPECT_TRUE(make_variant(found, {.max_threads = 64}).rule.blocks_may_wait) << symbol;
    }
    EXPECT_FALSE(make_variant(kernel("saxpy"), {.max_threads = 64}).rule.blocks_may_wait);
}

TEST_F(Legality, CallsThatCannotBeFollowedRefuseEverything) {
    EXPECT_THAT(kernel("allocates").refusals, Each(HasSubstr("calls malloc")));
    EXPECT_THAT(kernel("calls_indirectly").refusals, Each(HasSubstr("indirect call")));
    EXPECT_THAT(
        kernel_with("call f;", ".func g(); .func f() { call g; } .func g() { call f; }").refusals,
        Each(HasSubstr("calls f recursively")));
    EXPECT_THAT(kernel("prints").refusal(reshape), HasSubstr("printf"));
    EXPECT_TRUE(kernel("prints").allows(constants));
}

TEST_F(Legality, InterleavingNeedsABodyWithoutLoopsAssertionsOrLocalMemory) {
    EXPECT_EQ(kernel("saxpy").interleave_refusal, "");
    EXPECT_THAT(kernel("row_sums").interleave_refusal, HasSubstr("loop"));
    EXPECT_EQ(kernel("stores_in_callee").interleave_refusal, "");
    EXPECT_THAT(kernel("asserts").interleave_refusal, HasSubstr("asserts"));
    EXPECT_THAT(kernel("has_local_array").interleave_refusal, HasSubstr("local memory"));
    EXPECT_THAT(kernel_with("add.cc.u32 %r1, %t, %n;").interleave_refusal, HasSubstr("carry"));
}

TEST_F(Legality, AStoreOfUnknownOriginRefusesReadOnly) {
    for (const char* symbol :
         {"stores_through_loaded_pointer", "stores_through_loaded_bytes",
          "stores_through_returned_pointer", "stores_through_pointer_from_halves"}) {
        EXPECT_THAT(kernel(symbol).refusal(read_only), HasSubstr("may reach anything")) << symbol;
    }
    EXPECT_THAT(kernel("fences").refusal(read_only), HasSubstr("fence"));
    EXPECT_THAT(kernel("sums_in_place").refusal(read_only), HasSubstr("no plain load"));
}

TEST_F(Legality, ReadOnlyKeepsWhatIsReadApartFromEverythingThatIsStoredTo) {
    using Pairs = std::set<std::string>;
    const Variant variant{.read_only = true};
    for (const char* symbol : {"saxpy", "stores_in_callee", "adds_atomically", "takes_structs"}) {
        EXPECT_EQ(pairs_apart(kernel(symbol), variant), Pairs{"0+0 1+0"}) << symbol;
    }
    EXPECT_EQ(pairs_apart(kernel("stores_to_either"), variant), (Pairs{"0+0 2+0", "1+0 2+0"}));
    EXPECT_EQ(pairs_apart(kernel("scatters"), variant), (Pairs{"0+0 1+0", "0+0 2+0"}));
    // Of a pointer and an offset that are added, either may be the pointer.
    EXPECT_EQ(pairs_apart(kernel("stores_through_aligned_pointer"), variant),
              (Pairs{"0+0 1+0", "1+0 2+0"}));
}

TEST_F(Legality, PromoteKeepsTheStoredPlaceApartFromAllElseInItsLoop) {
    EXPECT_EQ(pairs_apart(kernel("integer_row_sums"), {.promote = true}),
              (std::set<std::string>{"0+0 1+0", "0+0 2+0"}));
    EXPECT_THAT(kernel("sums_in_place").refusal(promote), HasSubstr("no loop that keeps storing"));
}

TEST_F(Legality, ScalarsAreTheParametersAndMembersThatAreNoPointers) {
    EXPECT_EQ(kernel("saxpy").scalars, (std::vector<Slot>{{2, 0, 4}, {3, 0, 4}}));
    EXPECT_EQ(kernel("takes_structs").scalars, (std::vector<Slot>{{0, 8, 8}, {1, 8, 8}}));
}

TEST(LegalityOfPtx, WhatTheAnalysisDoesNotKnowRefusesEverythingByName) {
    for (const auto& [body, name] : std::map<std::string, std::string>{
             {"teleport.u32 %r1, %t;", "(teleport.u32, line 8)"},
             {"mov.u32 %r1, %weather;", "%weather"},
             {"mov.u32 %r1, %tid.w;", "%tid.w"},
             {"mov.u32 %r1, %r10;", "%r10"},
             {"ld.global.psychic.u32 %r1, [%in];", "ld.global.psychic.u32"},
             {"st.async.u32 [%out], %t, [%in];", "st.async.u32"},
             {"cp.async.bulk.global.shared::cta [%out], [%r1], 16;", "cp.async.bulk"},
             {"griddepcontrol.wait;", "griddepcontrol"},
             {"alloca.u64 %rd1, 8;", "alloca"},
             {"ld.global.u32 %r1, [%in+2*4];", "%in+2*4"},
             {"mov.u64 %rd1, k;", "address of k"},
             {"bra nowhere;", "nowhere"}}) {
        EXPECT_THAT(kernel_with(body).refusals, Each(HasSubstr(name))) << body;
    }
    EXPECT_THAT(kernel_with("call f;", ".func f() { teleport; }").refusals,
                Each(HasSubstr("teleport")));
    EXPECT_THAT(kernel_with("", "", ".blocksareclusters").refusals,
                Each(HasSubstr(".blocksareclusters")));
    EXPECT_TRUE(kernel_with("", ".func unused() { teleport; }").allows(reshape));
}

TEST(LegalityOfPtx, SpecialRegistersTieAThreadToItsWarpOrABlockToItsPlace) {
    for (const std::string name : {"%laneid", "%warpid", "%lanemask_lt", "%dynamic_smem_size"}) {
        const Kernel found =
            kernel_with("call f;", ".func f() { .reg .b32 r; mov.u32 r, " + name + "; }");
        EXPECT_EQ(legal_for(found), "persistent order bounds constants");
        EXPECT_THAT(found.refusal(reshape), HasSubstr(name));
    }
    for (const std::string name : {"%smid", "%clock", "%envreg1", "%cluster_ctarank"}) {
        EXPECT_EQ(legal_for(kernel_with("mov.u32 %r1, " + name + ";")), "bounds constants") << name;
    }
    EXPECT_THAT(kernel_with("", "", ".reqnctapercluster 2").refusal(order), HasSubstr("clusters"));
    EXPECT_THAT(kernel_with("barrier.cluster.wait;").refusal(order), HasSubstr("clusters"));
}

TEST(LegalityOfPtx, ALoopThatOnlyMemoryCanEndPollsEvenWithAPlainLoad) {
    const std::string poll = "again: ld.global.u32 %r1, [%in]; add.u32 %r2, %r2, 1;";
    EXPECT_THAT(kernel_with(poll + "setp.eq.u32 %p1, %r1, 0; @%p1 bra again;").refusal(order),
                HasSubstr("poll"));
    EXPECT_EQ(kernel_with(poll + "setp.lt.u32 %p1, %r2, %r1; @%p1 bra again;").refusal(order), "");
    EXPECT_THAT(
        kernel_with(
            "a: suld.b.1d.cv.b32.trap {%r1}, [%in, {%t}]; setp.eq.u32 %p1, %r1, 0; @%p1 bra a;")
            .refusal(order),
        HasSubstr("poll"));
    // A loop with two entries.
    EXPECT_THAT(kernel_with("@%p2 bra b; a: atom.global.or.b32 %r1, [%in], 0; b: setp.eq.u32 %p1, "
                            "%r1, 0; @%p1 bra a;")
                    .refusal(order),
                HasSubstr("poll"));
}

TEST(LegalityOfPtx, PersistentRefusesBarriersThatNotAllThreadsTakePartIn) {
    for (const char* body :
         {"bar.sync 1, 64;", "bar.arrive 1, 64;", "cp.async.ca.shared.global [%r1], [%in], 4;",
          "setp.eq.u32 %p1, %t, 0; @%p1 bar.sync 0;",
          "ld.global.u32 %r1, [%in]; setp.eq.u32 %p1, %r1, 0; @%p1 exit; bar.sync 0;",
          // The flag varies only through the branch around its assignment.
          ("mov.pred %p2, 0; setp.eq.u32 %p1, %t, 0; @%p1 bra a; mov.pred %p2, 1; a: @%p2 ret; "
           "bar.sync 0;")}) {
        EXPECT_EQ(legal_for(kernel_with(body)).find("persistent"), std::string::npos) << body;
    }
    EXPECT_TRUE(
        kernel_with("setp.eq.u32 %p1, %t, 0; bar.red.or.pred %p2, 0, %p1; @%p2 ret; bar.sync 0;")
            .allows(persistent));
}

TEST(LegalityOfPtx, EveryKindOfWriteKeepsALoadFromBecomingReadOnly) {
    const std::string load = "ld.global.u32 %r1, [%in];";
    EXPECT_TRUE(kernel_with(load + "st.u32 [%out], 1;").allows(read_only));
    EXPECT_TRUE(kernel_with(load + "shl.b64 %rd1, %rd0, 32; shr.s64 %rd2, %rd1, 30;"
                                   "add.u64 %rd3, %out, %rd2; st.u8 [%rd3], 1;")
                    .allows(read_only));
    EXPECT_TRUE(kernel_with(load + "ld.u64 %rd1, [%in]; shr.u64 %rd2, %rd1, 56;"
                                   "add.u64 %rd3, %out, %rd2; st.u8 [%rd3], 1;")
                    .allows(read_only));
    for (const char* write :
         {"st.u32 [%in+4], 1;", "red.global.add.u32 [%in], 1;", "atom.exch.b32 %r2, [%in], 1;",
          "wmma.store.d.sync.aligned.row.m8n8k32.s32 [%in], {%r1, %r2};",
          "sust.b.1d.b32.trap [%out, {%t}], {%r1};", "st.global.u32 [0x7f0000000000], 1;",
          "mov.b64 {%r2, %r3}, %in; mov.b64 %rd1, {%r2, %r3}; add.u64 %rd1, %rd1, %out; st.u8 "
          "[%rd1], 1;",
          ".local .b64 spill; st.local.b64 [spill], %in; ld.local.b64 %rd1, [spill]; st.u8 [%rd1], "
          "1;",
          "sub.u64 %rd1, %in, %out; add.u64 %rd1, %out, %rd1; st.u8 [%rd1], 1;",
          "mov.u64 %rd1, %out; a: st.u8 [%rd1], 1; mov.u64 %rd1, %rd2; mov.u64 %rd2, %in; @%p1 bra "
          "a;"}) {
        EXPECT_FALSE(kernel_with(load + write).allows(read_only)) << write;
    }
}

TEST(LegalityOfPtx, AVariableIsKeptApartFromParametersThatMayPointIntoIt) {
    const Kernel found =
        kernel_with("ld.global.u32 %r1, [%in]; ld.global.u32 %r2, [a]; st.global.u32 [b], %r1;",
                    ".global .u32 a, b;");
    EXPECT_EQ(pairs_apart(found, {.read_only = true}), std::set<std::string>{"1+0 b"});
}

TEST(LegalityOfPtx, PromoteLeavesAloneAStoreThatItsLoopMayObserve) {
    const auto loop_with = [](const std::string& more) {
        return kernel_with("a: st.global.u32 [%out+4], %r1;" + more +
                               "add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, %n; @%p1 bra a;",
                           ".extern .func __assertfail();");
    };
    EXPECT_TRUE(
        loop_with("ld.global.u32 %r2, [%out]; ld.global.u32 %r2, [%out+8];").allows(promote));
    for (const char* more :
         {"ld.global.u8 %r2, [%out+7];", "ld.global.v2.u32 {%r2, %r3}, [%out];",
          "ld.u32 %r2, [%out+4];", "add.u64 %rd1, %out, 4; ld.global.u32 %r2, [%rd1];",
          "add.u64 %out, %out, 4;", "ld.global.u64 %rd1, [%in]; ld.u32 %r2, [%rd1];", "bar.sync 0;",
          "bar.warp.sync -1;", "red.global.add.u32 [%in], 1;", "call __assertfail;"}) {
        EXPECT_FALSE(loop_with(more).allows(promote)) << more;
    }
}

TEST(LegalityOfPtx, ConstantMemoryMustBeReachedThroughItsVariables) {
    for (const char* body : {"ld.const.u32 %r1, [%in];", "mov.u32 %r1, c; ld.const.u32 %r1, [%r1];",
                             "cvta.const.u64 %rd1, c; isspacep.global %p1, %rd1;"}) {
        EXPECT_THAT(kernel_with(body, ".const .u32 c;").refusals, Each(HasSubstr("__constant__")))
            << body;
    }
}

TEST(LegalityOfPtx, CallsThatMultiplyBeyondTheLimitAreRefused) {
    std::string callees = ".func f0() {}";
    for (int i = 1; i <= 40; ++i) {
        callees += fmt::format(".func f{0}() {{ call f{1}; call f{1}; }}", i, i - 1);
    }
    EXPECT_TRUE(kernel_with("call f5;", callees).allows(reshape));
    EXPECT_THAT(kernel_with("call f40;", callees).refusals, Each(HasSubstr("more than 250000")));
}

TEST(LegalityOfPtx, ParametersMustLeaveRoomForThoseOfAVariant) {
    const auto with_bytes = [](const std::string& bytes) {
        const std::string ptx = module_with("", ".entry large(.param .b8 bytes[" + bytes + "]) {}");
        return analyse_kernel(parse_module(ptx, ""), "large");
    };
    EXPECT_TRUE(with_bytes("4000").allows(reshape));
    EXPECT_THAT(with_bytes("4090").refusals, Each(HasSubstr("no room")));
}

TEST(Variants, OneThatIsRefusedIsNotMade) {
    const Kernel found = kernel_with("bar.sync 0;");
    EXPECT_THAT(
        [&] { make_variant(found, {.block = {64, 1, 1}}); },
        ThrowsMessage<InputError>("k: reshape is refused: it uses a barrier (bar.sync, line 8)"));
    EXPECT_THAT([&] { make_variant(found, {.fixed_scalars = {{{2, 0, 8}, 1}}}); },
                ThrowsMessage<InputError>(HasSubstr("no scalar of 8 bytes")));
    EXPECT_THAT(
        [] { make_variant(kernel_with("a: @%p1 bra a;"), {.coarsen = 2, .interleave = true}); },
        ThrowsMessage<InputError>(HasSubstr("interleave is refused")));
    EXPECT_THAT([] { make_variant(kernel_with("teleport;"), {}); },
                ThrowsMessage<InputError>(HasSubstr("teleport")));
    EXPECT_THROW(analyse_kernel(parse_module(module_with(""), ""), "absent"), NotFound);
}

TEST(Variants, ReshapeWithdrawsPromisesAboutTheOldWarpsAndBlock) {
    const Kernel found = kernel_with("ldu.global.u32 %r1, [%in]; @%p1 bra.uni a; a:", "",
                                     ".reqntid 32, 2 .maxnreg 24");
    const RewrittenKernel variant = make_variant(found, {.block = {16, 16, 2}});
    for (const char* promise : {"ldu", ".uni", ".reqntid", ".maxnreg"}) {
        EXPECT_EQ(variant.ptx.find(promise), std::string::npos) << promise;
    }
    EXPECT_THAT(variant.ptx, HasSubstr(".maxntid 512"));
    EXPECT_EQ(variant.rule.required_block, (Extent{32, 2, 1}));
}

TEST(Variants, BoundsReplaceTheKernelsOwnAndTheRuleKeepsThose) {
    const RewrittenKernel variant =
        make_variant(kernel_with("", "", ".maxntid 16, 16 .minnctapersm 8"),
                     {.max_threads = 128, .min_blocks = 2});
    EXPECT_THAT(variant.ptx, HasSubstr(")\n.maxntid 128\n.minnctapersm 2\n{"));
    EXPECT_EQ(variant.rule.max_threads, 256);
}

TEST(Variants, ConstantsAndReadOnlyLoadsReachTheText) {
    const Kernel found = kernel_with(
        "mov.u32 %r1, %ntid.x; ld.global.u32 %r2, [%in]; ld.global.u32 %r3, [%out]; st.global.u32 "
        "[%out], %n;");
    const std::string ptx = make_variant(found, {.fixed_block = {96, 1, 1},
                                                 .fixed_scalars = {{{2, 0, 4}, 0xabc}},
                                                 .read_only = true})
                                .ptx;
    EXPECT_THAT(ptx,
                AllOf(HasSubstr(", 0xabc;"), HasSubstr(", 96;"), ::testing::Not(HasSubstr("%ntid")),
                      HasSubstr("ld.global.nc.u32"), HasSubstr("ld.global.u32")));
}

}  // namespace
}  // namespace warpfit::ptx::testing
