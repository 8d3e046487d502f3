#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "sample_spec.hpp"

namespace warpfit::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Texts with_argument(const std::string& members) {
    return {
        {"arguments",
         R"([{"name": "y", "type": "float32", "count": "n", "access": "write"}, {"name": "a", )" +
             members + "}]"}};
}

/// `"p0": VALUE, "p1": VALUE, ...`
std::string numbered(int count, std::string_view value) {
    std::string members;
    for (int at = 0; at < count; ++at) {
        members += fmt::format("{}\"p{}\": {}", at > 0 ? ", " : "", at, value);
    }
    return members;
}

TEST(Spec, ItsRulesTurnAConfigAndASizeIntoALaunch) {
    const Spec spec =
        sample_spec({{"shared_bytes", R"("4 * bx * ROWS")"},
                     {"cluster", "[2]"},
                     {"carveout", "50"},
                     {"cooperative", "true"},
                     {"grid", R"j(["ceil_div(n, bx)", "sm_count * blocks_per_sm"])j"}});
    EXPECT_EQ(spec.default_config, (Config{{"ROWS", 1}, {"bx", 50}}));
    EXPECT_EQ(spec.rules.launch(spec.rules.bind({{"n", 1001}}, spec.default_config, {10, 32, 3})),
              (Launch{.grid = {21, 30, 1},
                      .block = {50, 1, 1},
                      .shared_bytes = 200,
                      .cluster = {2, 1, 1},
                      .carveout_percent = 50,
                      .cooperative = true}));
}

TEST(Spec, OnlyOpenclC2AndLaterTrimTheLastWorkGroup) {
    const auto work_items_under = [](const std::string& options) {
        const Spec spec = sample_spec({{"sources", R"({"opencl": "scale.cl"})"},
                                       {"global", R"(["n"])"},
                                       {"options", options}},
                                      {{"scale.cl", "kernel void scale(global float* y) {}"}});
        const auto values = spec.rules.bind({{"n", 1001}}, spec.default_config, {});
        return work_items(spec.rules.launch(values)).x;
    };
    EXPECT_EQ(work_items_under(R"(["-cl-std=CL2.0"])"), 1001);
    EXPECT_EQ(work_items_under(R"(["-cl-std=CL1.2"])"), 1050);
    EXPECT_EQ(work_items_under(""), 1050);
}

TEST(Spec, AStructIsLaidOutAsInC) {
    const Spec spec = sample_spec(with_argument(R"("type": "struct", "fields": [
        {"name": "c", "type": "int8", "value": 1}, {"name": "d", "type": "float64", "value": 2},
        {"name": "s", "type": "int16", "value": "bx"}])"));
    const auto& value = std::get<ValueArgument>(spec.arguments.at(1).what);
    EXPECT_EQ(value.fields.at(1).offset, 8);
    EXPECT_EQ(value.fields.at(2).offset, 16);
    EXPECT_EQ(value.bytes, 24);
}

TEST(Spec, AnUnknownFieldOrNameSuggestsTheNearestKnownOne) {
    EXPECT_EQ(refusal({{"constraint", "[]"}}),
              R"(scale/kernel.json: unknown field "constraint" (did you mean "constraints"?))");
    EXPECT_EQ(refusal({{"constraints", R"(["n % bz == 0"])"}}),
              R"(scale/kernel.json: constraints[0]: unknown name "bz" in "n % bz == 0" )"
              R"((did you mean "bx"?))");
    EXPECT_THAT(refusal(with_argument(R"("type": "int32", "vaule": 1)")),
                HasSubstr(R"(arguments[1]: unknown field "vaule" (did you mean "value"?))"));
    EXPECT_THAT(refusal(with_argument(R"("type": "flaot32", "value": 1)")),
                HasSubstr("did you mean \"float32\""));
    EXPECT_THAT(refusal({{"sources", R"({"CUDA": "scale.cu"})"}}),
                HasSubstr("did you mean \"cuda\""));
    EXPECT_THAT(refusal({{"sources", R"({"cuda": "Scale.cu"})"}}),
                HasSubstr("did you mean \"scale.cu\""));
    EXPECT_THAT(refusal({{"default", R"({"bx": 50, "rows": 1})"}}),
                HasSubstr("did you mean \"ROWS\""));
}

TEST(Spec, AMistakeIsRefusedWithItsFieldAndCause) {
    const std::pair<Texts, std::string> cases[] = {
        {{{"entry", ""}}, "\"entry\" is missing"},
        {{{"entry", R"("f; g")"}}, "entry: write the kernel function's name"},
        {{{"name", R"("../up")"}}, "name: a kernel's name"},
        {{{"sizes", R"({"n": 0})"}}, "sizes.n: must be a whole number"},
        {{{"sizes", R"({"n": 1, "n": 2})"}}, "sizes: \"n\" is given twice"},
        {{{"sizes", R"({"n": 1,})"}}, "not valid JSON: parse error at line 10"},
        {{{"defines", R"({"bx": [1]})"}}, "defines.bx: this name is already used"},
        {{{"defines", R"({"sm_count": [1]})"}}, "defines.sm_count: this name is reserved"},
        {{{"defines", R"({"ROWS": []})"}}, "defines.ROWS: there must be 1 to 65536 candidates"},
        {{{"default", R"({"bx": 51})"}}, "default.bx: 51 is not among the candidates 50, 64, 100"},
        {{{"constraints", R"(["bx > 50"])"}}, "default: ROWS=1,bx=50 breaks the constraint"},
        {{{"grid", R"(["n / 3"])"}}, "grid[0]: the result 333.3"},
        {{{"block", "[1, 1, 1, 1]"}}, "block: give 1 to 3 expressions"},
        {{{"block", R"("blocks_per_sm")"}}, "block[0]: only \"grid\" may use blocks_per_sm"},
        {{{"max_registers", R"("bx")"}}, "\"bx\" must be a define"},
        {{{"arguments", "[]"}}, "arguments: no array has access write"},
        {with_argument(R"("type": "int8", "count": "bx", "access": "read")"),
         "arguments[1].count: all configs share the data"},
        {with_argument(R"("type": "int8", "value": 0.5)"), "arguments[1].value: the result 0.5"},
        {with_argument(R"("type": "int8", "count": 1, "access": "read", "tolerance": 1)"),
         "arguments[1].tolerance: only an array with access write"},
        {with_argument(
             R"("type": "int8", "count": 1, "access": "read", "fill": {"file": "tile.h"})"),
         "tile.h is not a .npy file"}};
    for (const auto& [fields, message] : cases) {
        EXPECT_THAT(refusal(fields), HasSubstr(message));
    }
}

TEST(Spec, ItsSizeAndNestingAreLimited) {
    const std::size_t room = max_spec_bytes - sample_files({{"description", "\"\""}}).text.size();
    const auto padded = [](std::size_t length) { return '"' + std::string(length, 'x') + '"'; };
    EXPECT_EQ(refusal({{"description", padded(room)}}), "accepted");
    EXPECT_THAT(refusal({{"description", padded(room + 1)}}), HasSubstr("limit of 1048576 bytes"));
    EXPECT_THAT(refusal({{"block", std::string(100'000, '[')}}), HasSubstr("more than 64 deep"));
    EXPECT_THAT(refusal({{"grid", '"' + std::string(101, '-') + "1\""}}),
                HasSubstr("grid[0]: more than 100 levels"));
    EXPECT_THAT(refusal({}, {{"tile.h", std::string((16 << 20) + 1, ' ')}}),
                HasSubstr("tile.h: the file is larger than the limit"));
}

TEST(Spec, ItsSpaceIsLimited) {
    const auto with_defines = [](int count, std::string_view candidates) {
        return refusal({{"parameters", R"({"bx": [50]})"},
                        {"defines", "{" + numbered(count, candidates) + "}"},
                        {"default", "{" + numbered(count, "0") + "}"}});
    };
    EXPECT_EQ(with_defines(18, "\"range(10)\""), "accepted");
    EXPECT_THAT(with_defines(19, "\"range(10)\""), HasSubstr("10^18 combinations"));
    EXPECT_EQ(with_defines(63, "[0]"), "accepted");
    EXPECT_THAT(with_defines(64, "[0]"), HasSubstr("64 parameters and defines"));
    EXPECT_THAT(with_defines(1, "\"range(10**12)\""), HasSubstr("more than 65,536 items"));
    EXPECT_THAT(refusal({{"sizes", "{" + numbered(17, "1") + "}"}}), HasSubstr("16 axes"));
}

TEST(Spec, PrebuiltFilesSayWhichDefinesTheyHave) {
    const Texts binaries = {{"one.cubin", std::string("\0\r\n", 3)}, {"two.cubin", "2"}};
    Texts fields = {{"defines", R"({"ROWS": [1, 2]})"},
                    {"default", R"({"bx": 50, "ROWS": 1})"},
                    {"sources", R"({"cuda": "one.cubin"})"}};
    EXPECT_THAT(refusal(fields, binaries), HasSubstr("say which value of \"ROWS\" it has"));
    fields["sources"] = R"({"cuda": [{"file": "one.cubin", "defines": {"ROWS": 1}},
                                     {"file": "two.cubin", "defines": {"ROWS": 2}}]})";
    const Spec spec = sample_spec(fields, binaries);
    EXPECT_EQ(spec.files.files, binaries);
    EXPECT_EQ(spec.sources.at(Backend::cuda).files.at(1).defines, (Config{{"ROWS", 2}}));
}

TEST(Spec, OptionsMayBeSplitOrJoinedAndDifferByBackEnd) {
    const Spec spec =
        sample_spec({{"options", R"({"cuda": ["-D", "A=1", "-Xptxas -O2"], "hip": ["-O3"]})"}});
    EXPECT_THAT(spec.sources.at(Backend::cuda).options, ElementsAre("-DA=1", "-Xptxas=-O2"));
}

TEST(Spec, ADamagedSpecIsReadOrRefusedAsBadInput) {
    constexpr std::string_view letters = "{}[]\",:0-xn ";
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 500; ++round) {
        SpecFiles files = sample_files();
        files.text[random() % files.text.size()] = letters[random() % letters.size()];
        try {
            EXPECT_EQ(parse_spec(files).arguments.size(), 1);
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), ::testing::StartsWith("scale/kernel.json: "));
            ++refused;
        }
    }
    EXPECT_GT(refused, 400);
}

TEST(SpecHash, WhateverCouldChangeATrialChangesIt) {
    const Texts npy_fill =
        with_argument(R"("type": "int8", "count": 1, "access": "read", "fill": {"file": "a.npy"})");
    const std::pair<Texts, Texts> edits[] = {
        {{}, {}},
        {{}, {{"scale.cu", "#include \"tile.h\"\n__global__ void scale(float* z) {}\n"}}},
        {{}, {{"tile.h", "#define TILE 8\n"}}},
        {{{"sources", R"({"hip": "scale.cu"})"}}, {}},
        {{{"entry", R"("scale<ROWS>")"}}, {}},
        {{{"options", R"(["-use_fast_math"])"}}, {}},
        {{{"max_registers", "32"}}, {}},
        {{{"defines", R"({"COLUMNS": [1]})"}}, {}},
        {{{"defines", ""}, {"parameters", R"({"bx": [50], "ROWS": [1]})"}}, {}},
        {{{"block", R"(["bx", 2])"}}, {}},
        {{{"grid", R"("n // bx")"}}, {}},
        {{{"shared_bytes", "16"}}, {}},
        {{{"cluster", "2"}}, {}},
        {{{"carveout", "2"}}, {}},
        {{{"cooperative", "true"}}, {}},
        {with_argument(R"("type": "int32", "value": 1)"), {}},
        {with_argument(R"("type": "int32", "value": 2)"), {}},
        {npy_fill, {{"a.npy", "\x93NUMPY 1"}}},
        {npy_fill, {{"a.npy", "\x93NUMPY 2"}}}};
    std::set<std::string> hashes;
    for (const auto& [fields, files] : edits) {
        EXPECT_TRUE(hashes.insert(sample_spec(fields, files).hash).second) << hashes.size();
    }
}

TEST(SpecHash, CandidatesConstraintsDefaultsNamesAndLayoutLeaveItAlone) {
    const std::pair<Texts, Texts> edits[] = {
        {{{"parameters", R"j({"bx": "range(50, 1025)"})j"}}, {}},
        {{{"constraints", R"(["bx < 99"])"}}, {}},
        {{{"default", R"({"bx": 64})"}}, {}},
        {{{"sizes", R"({"n": 5})"}}, {}},
        {{{"name", R"("other")"}, {"description", R"("Words")"}, {"private", "true"}}, {}},
        {{{"block", R"(["bx", 1, "1"])"}, {"shared_bytes", "0"}}, {}},
        {{{"arguments", R"([{"access":"write","count":"n","type":"float32","name":"y"}])"}}, {}},
        {{}, {{"tile.h", "\xEF\xBB\xBF#define TILE 4\r\n"}}},
        {{}, {{"unused.h", "int unused;"}}}};
    for (const auto& [fields, files] : edits) {
        EXPECT_EQ(sample_spec(fields, files).hash, sample_spec().hash)
            << sample_files(fields, files).text;
    }
}

// Stores, caches and bundles hold these hashes: a new way of computing them loses every result.
TEST(SpecHash, ItIsTheSameInEveryRelease) {
    EXPECT_EQ(sample_spec().hash, "31f1b6e96cb96bcc7725430652d48646");
}

}  // namespace
}  // namespace warpfit::testing
