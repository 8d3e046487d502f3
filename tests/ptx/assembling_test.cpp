#include "toolkit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "ptx/parser.hpp"
#include "ptx/printer.hpp"
#include "random_kernels.hpp"

namespace warpfit::ptx::testing {
namespace {

void expect_same_machine_code(const std::string& ptx,
                              const std::vector<std::string>& options = {}) {
    const std::string printed = to_text(parse_module(ptx, "original.ptx"));
    EXPECT_EQ(to_text(parse_module(printed, "printed.ptx")), printed);
    const auto before = sections_of(assemble(ptx, options));
    const auto after = sections_of(assemble(printed, options));
    EXPECT_THAT(before, ::testing::Contains(::testing::Key(::testing::StartsWith(".text."))));
    ASSERT_EQ(before.size(), after.size());
    for (const auto& [name, bytes] : before) {
        EXPECT_TRUE(after.at(name) == bytes) << name << " differs";
    }
}

using RoundTrip = WithToolkit;

TEST_F(RoundTrip, TheSampleKernelsKeepTheirMachineCode) {
    for (const auto& folder : std::filesystem::directory_iterator("kernels")) {
        SCOPED_TRACE(folder.path());
        const auto spec = nlohmann::json::parse(read_file(folder.path() / "kernel.json", 1 << 20));
        const auto candidates = spec.value("defines", nlohmann::json::object());
        std::vector<std::string> defines;
        for (const auto& [name, values] : candidates.items()) {
            defines.push_back(fmt::format("-D{}={}", name, spec["default"][name].dump()));
        }
        const std::string source = spec["sources"]["cuda"];
        expect_same_machine_code(ptx_of_file(folder.path() / source, defines));
    }
}

TEST_F(RoundTrip, VariedKernelsWithLineInformationKeepTheirMachineCode) {
    expect_same_machine_code(
        ptx_of_file("tests/ptx/kernels/varied.cu", {"-DWITH_CUB", "-lineinfo"}), {"-lineinfo"});
}

TEST_F(RoundTrip, ADebugBuildKeepsItsMachineCodeAndIsRefused) {
    const std::string ptx = ptx_of_file("tests/ptx/kernels/varied.cu", {"-G"});
    expect_same_machine_code(ptx, {"-g"});
    EXPECT_THAT(analyse_kernel(parse_module(ptx, "debug.ptx"), "calls").refusals,
                ::testing::Each(::testing::HasSubstr("without -G")));
}

/// Assembles every legal rewrite alone, all of them together, and some mixtures.
int assemble_variants(const Module& module, std::mt19937& random, int mixtures) {
    // Every scalar is -1, as a signed one must be extended.
    const std::vector<std::uint64_t> value(16, UINT64_MAX);
    const std::vector<const void*> parameters(16, value.data());
    int assembled = 0;
    for (const Kernel& surveyed : survey_kernels(module)) {
        const Kernel kernel = analyse_kernel(module, surveyed.symbol);
        for (const Variant& variant :
             random_variants(random, kernel, {{9, 4, 1}, {32, 4, 1}, parameters.data()},
                             kernel.plans ? mixtures : 0)) {
            SCOPED_TRACE(fmt::format("{} with {}", kernel.symbol, to_named_values(variant)));
            EXPECT_NO_THROW(assemble(make_variant(kernel, variant).ptx));
            ++assembled;
        }
    }
    return assembled;
}

using Assembling = WithToolkit;

TEST_F(Assembling, VariantsOfVariedKernelsAssemble) {
    std::mt19937 random(1);
    const Module module =
        parse_module(ptx_of_file("tests/ptx/kernels/varied.cu", {"-lineinfo"}), "varied.ptx");
    for (const Kernel& kernel : survey_kernels(module)) {
        EXPECT_EQ(kernel.allows(Rewrite::bounds),
                  kernel.symbol != "calls_indirectly" && kernel.symbol != "recurses")
            << kernel.symbol << ": " << kernel.refusal(Rewrite::bounds);
    }
    EXPECT_GT(assemble_variants(module, random, 1), 30);
}

TEST_F(Assembling, VariantsOfRandomKernelsAssemble) {
    std::mt19937 random(2);
    const Module module =
        parse_module(ptx_of_source(random_kernels(random, 5, true)), "random.ptx");
    EXPECT_GT(assemble_variants(module, random, 2), 35);
}

TEST_F(Assembling, VariantsOfHandWrittenFormsAssemble) {
    std::mt19937 random(3);
    const std::string ptx = module_with(R"(
        .reg .b16 %h; .reg .v2 .f32 %v;
        mov.u16 %h, %tid.y;
        mov.u64 %rd1, weights+4; ld.const.u32 %r1, [%rd1];
        ldu.global.u32 %r2, [%in]; ld.global.v2.f32 %v, [%in+8];
        ld.param.s8 %r3, [n+1];
        table: .branchtargets first, second;
        brx.idx.uni %n, table;
    first:
        call.uni (%r1), plus_id, (%r2);
    second:
        st.global.f32 [%out], 0f3F800000; add.u32 %r1, %r1, %r3;
        setp.lt.u32 %p1, %r1, %n; @%p1 st.global.u16 [%out+4], %h;
        @!%p1 exit;
        bra second;)",
                                        ".const .u32 weights[2]; .func (.reg .u32 r) plus_id(.reg "
                                        ".u32 a) { mov.u32 r, %ctaid.x; add.u32 r, r, a; ret; }",
                                        ".reqntid 32, 4");
    assemble(ptx);
    EXPECT_EQ(assemble_variants(parse_module(ptx, "forms.ptx"), random, 6), 8 + 6);
}

}  // namespace
}  // namespace warpfit::ptx::testing
