#include "ptx/parser.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "ptx/printer.hpp"
#include "random_kernels.hpp"
#include "toolkit.hpp"

namespace warpfit::ptx::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string error_of(const std::string& text, const ParserLimits& limits = {}) {
    try {
        parse_module(text, "k.ptx", limits);
        return "no error";
    } catch (const InputError& error) {
        return error.what();
    }
}

std::string repeated(const std::string& text, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) {
        all += text;
    }
    return all;
}

TEST(Parser, ReadsTheGuardModifiersAndOperandsOfAnInstruction) {
    const auto statements =
        parse_statements("\n@!%p1 ld.global.L2::128B.v2.f32 {%f1, _}, [%rd1+-0x10];");
    const auto& load = std::get<Instruction>(statements.at(0));
    EXPECT_EQ(load.line, 2);
    EXPECT_EQ(load.guard, "%p1");
    EXPECT_TRUE(load.guard_negated);
    EXPECT_EQ(load.opcode, "ld");
    EXPECT_THAT(load.modifiers, ElementsAre("global", "L2::128B", "v2", "f32"));
    EXPECT_EQ(load.operands.at(0).kind, Operand::Kind::vector);
    EXPECT_EQ(load.operands.at(1).items.at(0).text, "%rd1");
    EXPECT_EQ(load.operands.at(1).items.at(0).offset, -16);
}

TEST(Parser, TellsNumbersFromExpressions) {
    const auto statements =
        parse_statements("x 1.5e-3, 0x1e-3, -010, 0b11U, 0f3F800000, a-2, a*2;");
    std::vector<Operand::Kind> kinds;
    const std::vector<Operand>& operands = std::get<Instruction>(statements.at(0)).operands;
    std::ranges::transform(operands, std::back_inserter(kinds), &Operand::kind);
    using enum Operand::Kind;
    ASSERT_THAT(kinds, ElementsAre(number, expression, number, number, number, name, expression));
    EXPECT_EQ(operands[2].integer(), -8);
    EXPECT_EQ(operands[3].integer(), 3);
    EXPECT_EQ(operands[4].integer(), std::nullopt);
    EXPECT_EQ(operands[5].offset, -2);
}

TEST(Parser, ReadsAFileWithABomCarriageReturnsAndATerminatorLikeACleanOne) {
    const std::string clean = module_with("ret; // The end.");
    std::string other = "\xEF\xBB\xBF";
    for (const char letter : clean) {
        other += letter == '\n' ? "\r\n" : std::string(1, letter);
    }
    EXPECT_EQ(to_text(parse_module(other + std::string(3, '\0'), "")),
              to_text(parse_module(clean, "")));
}

TEST(Parser, NamesTheLineAndCauseOfAnError) {
    const std::string whole = module_with("mov.u32 %r1, 1;");
    EXPECT_EQ(error_of(module_with("mov.u32 %r1, 1\nret;")),
              "k.ptx: line 9: expected \",\" or \";\", but found \"ret\"");
    EXPECT_THAT(error_of(""), HasSubstr("line 1: expected .version"));
    EXPECT_THAT(error_of(".version 8.0"), HasSubstr("no .target"));
    EXPECT_THAT(error_of(whole.substr(0, whole.size() - 2)), HasSubstr("but the text ends"));
    EXPECT_THAT(error_of(whole + "/* "), HasSubstr("comment is never closed"));
    EXPECT_THAT(error_of(whole + ".pragma \"x;\n"), HasSubstr("string is never closed"));
    EXPECT_THAT(error_of(whole + "\x01"), HasSubstr("0x01 is not PTX"));
    EXPECT_THAT(error_of(whole + "#define X"), HasSubstr("preprocessor"));
    EXPECT_THAT(error_of(module_with("ld.u32 %r1, [%in;")), HasSubstr("expected \"]\""));
}

TEST(Parser, RefusesWhatIsPastItsLimits) {
    EXPECT_THAT(error_of(module_with(repeated("{", 100'000))), HasSubstr("nested more than 64"));
    EXPECT_THAT(error_of(module_with("x " + repeated("[", 100'000))),
                HasSubstr("nested too deeply"));
    EXPECT_THAT(error_of(module_with("x " + repeated("(", 100'000))),
                HasSubstr("operand is too long"));
    EXPECT_THAT(error_of(module_with(".reg " + repeated(".b32", 100) + " a;")),
                HasSubstr("type is too long"));
    EXPECT_THAT(error_of(module_with(std::string(2 << 20, 'x'))), HasSubstr("longer than"));
    EXPECT_THAT(error_of(module_with(""), {.text_bytes = 100}), HasSubstr("at most 100 are read"));
    for (const std::string& body :
         {repeated("ret;", 1000), "x " + repeated("1,", 1000) + "1;",
          "x" + repeated(".y", 1000) + ";", ".reg .b32 " + repeated("a,", 1000) + "b;"}) {
        EXPECT_THAT(error_of(module_with(body), {.parts = 1000}),
                    HasSubstr("more than 1000 statements"));
    }
}

TEST(Parser, AHugeRangeOfRegistersCostsNothing) {
    const Kernel kernel = kernel_with(".reg .b32 %many<4000000000>; mov.u32 %many3999999999, 1;");
    EXPECT_LT(make_variant(kernel, {}).ptx.size(), 1000);
}

TEST(Parser, ManyKernelsThatShareALargeCalleeAreRefusedOnceTheEffortIsSpent) {
    std::string text = ".func large() { .reg .b32 r;" +
                       repeated(".pragma \"" + std::string(1 << 19, 'x') + "\";", 4) + "}";
    for (int i = 0; i < 300; ++i) {
        text += ".entry k" + std::to_string(i) + "() { call large; }";
    }
    const std::vector<Kernel> kernels = survey_kernels(parse_module(module_with("", text), ""));
    EXPECT_TRUE(kernels.front().allows(Rewrite::reshape));
    EXPECT_THAT(kernels.back().refusals, Each(HasSubstr("too large to analyse")));
}

/// Has something for each analysis and rewrite to get wrong.
const std::string fuzzed_module = module_with(R"(
    .local .align 4 .b8 own[16]; .shared .u32 tile[32];
    .loc 1 2 3, function_name name+4, inlined_at 1 5 6
    mov.u32 %r1, %ctaid.x; mov.u32 %r2, %ntid.x; mad.lo.s32 %r3, %r1, %r2, %t;
    setp.ge.s32 %p1|%p2, %r3, %n; @%p1 bra done;
    mul.wide.s32 %rd1, %r3, 4; cvta.to.global.u64 %rd2, %out; add.s64 %rd2, %rd2, %rd1;
    { .param .b64 a; .param .b32 b; st.param.b64 [a], %in; call.uni (b), f, (a); ld.param.b32 %r4, [b]; }
loop:
    .pragma "nounroll";
    ld.global.v2.u32 {%r5, %r6}, [%in+8]; ld.global.u32 %r7, [%rd2]; ld.const.u32 %r8, [weights+4];
    st.global.u32 [%rd2], %r5; add.s32 %r4, %r4, -1; setp.ne.s32 %p3, %r4, 0; @%p3 bra loop;
    table: .branchtargets done, more; brx.idx %r4, table;
more:
    atom.global.add.u32 %r9, [count], 1;
done:
    ret;)",
                                              R"(
    .file 1 "k.cu", 1, 2
    .const .u32 weights[2] = {1, 2}; .global .attribute(.managed) .u32 count;
    .func (.param .b32 r) f(.param .b64 p) { .reg .b64 q; .reg .b32 v; ld.param.b64 q, [p];
        ld.u32 v, [q]; st.param.b32 [r], v; ret; }
    .entry straight(.param .u64 p) { .reg .b64 q; .reg .pred c; ld.param.u64 q, [p];
        setp.eq.u64 c, q, 0; @c bra end; st.u32 [q], 1; end: }
    .entry waits() { .reg .pred c; @c bar.sync 0; bar.red.or.pred c, 0, c; }
    .section .debug_str { name: .b8 1, 2 })",
                                              ".maxntid 256, 1, 1");

/// Most edits replace whole words, so that the damage gets past the parser.
std::string mutated(std::string text, std::mt19937& random) {
    const auto word = [&] {
        const std::string_view marks = " \n;,.[](){}";
        const std::size_t start = text.find_last_of(marks, random() % text.size()) + 1;
        return std::pair(start, std::min(text.find_first_of(marks, start), text.size()) - start);
    };
    for (unsigned edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
        const auto [start, length] = word();
        const auto [other_start, other_length] = word();
        const unsigned kind = random() % 8;
        if (kind == 0) {
            text[random() % text.size()] = static_cast<char>(random());
        } else if (kind == 1) {
            text.erase(start, random() % 20);
        } else if (kind == 2) {
            text.erase(start, text.find(';', start) - start);
        } else {
            text.replace(start, length, text.substr(other_start, other_length));
        }
    }
    return text;
}

TEST(Parser, DamagedTextIsRefusedOrElsePrintedAnalysedAndRewrittenWithoutACrash) {
    std::mt19937 random(1 + GTEST_FLAG_GET(random_seed));
    const std::vector<std::uint64_t> value(16, 1);
    const std::vector<const void*> parameters(16, value.data());
    int refused = 0;
    int rewritten = 0;
    for (int round = 0; round < 600; ++round) {
        const std::string text = round == 0 ? fuzzed_module : mutated(fuzzed_module, random);
        SCOPED_TRACE(text);
        Module module;
        try {
            module = parse_module(text, "fuzzed.ptx");
        } catch (const InputError& error) {
            ASSERT_THAT(error.what(), ::testing::StartsWith("fuzzed.ptx: line "));
            ASSERT_NE(round, 0);
            ++refused;
            continue;
        }
        const std::string printed = to_text(module);
        ASSERT_EQ(to_text(parse_module(printed, "printed.ptx")), printed);
        for (const Kernel& surveyed : survey_kernels(module)) {
            const Kernel kernel = analyse_kernel(module, surveyed.symbol);
            if (kernel.plans) {
                const auto variants =
                    random_variants(random, kernel, {{9, 4, 1}, {32, 4, 1}, parameters.data()}, 1);
                parse_module(make_variant(kernel, variants.back()).ptx, "variant.ptx");
                ++rewritten;
            }
        }
    }
    EXPECT_GT(refused, 100);
    EXPECT_GT(rewritten, 300);
}

}  // namespace
}  // namespace warpfit::ptx::testing
