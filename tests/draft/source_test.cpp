#include <gmock/gmock.h>

#include "base/error.hpp"
#include "draft/preprocessor.hpp"
#include "draft/types.hpp"
#include "support/places.hpp"

namespace warpfit::testing {
namespace {

using namespace draft;

std::string spelling(const std::vector<Token>& tokens) {
    std::string text;
    for (const Token& token : tokens) {
        text += (text.empty() ? "" : " ") + token.text;
    }
    return text;
}

std::string preprocessed(const std::string& source, const std::vector<std::string>& options = {}) {
    const ScratchFolder folder;
    return spelling(preprocess(folder.write("k.cu", source), options));
}

TEST(Preprocessor, MacrosExpandAsInC) {
    EXPECT_EQ(
        preprocessed("#define N (4)\n#define AT(a, ...) a##_d[__VA_ARGS__ * N]\n#define F AT\n"
                     "#define x x + 1\nF(v, f(1, 2)) x AT\n#undef N\nN // comment\n"),
        "v_d [ f ( 1 , 2 ) * ( 4 ) ] x + 1 AT N");
}

TEST(Preprocessor, ConditionsSeeTheOptionsAndSkipWhatIsNested) {
    const std::string source =
        "\xEF\xBB\xBF#if defined(A) && A > \\\r\n 1\r\nbig\r\n#elif !defined B\r\n#ifdef "
        "A\r\nsmall\r\n"
        "#endif\r\n#else\r\n#error don't\r\nother\r\n#endif\r\n";
    EXPECT_EQ(preprocessed(source, {"-DA=2"}), "big");
    EXPECT_EQ(preprocessed(source, {"-DA"}), "small");
    EXPECT_EQ(preprocessed(source, {"-DA=2", "-UA", "-DB"}), "other");
}

TEST(Preprocessor, OwnHeadersAreIncludedAndOthersSkipped) {
    const ScratchFolder folder;
    const auto header = folder.write("include/a.h", "#pragma once\n#include \"a.h\"\na\n");
    const auto source =
        folder.write("k.cu", "#include <vector>\n#include <a.h>\n#include \"a.h\"\nk");
    EXPECT_EQ(spelling(preprocess(source, {"-I" + header.parent_path().string()})), "a k");
}

TEST(Preprocessor, MacrosThatDoubleWithoutEndAreRefused) {
    std::string source = "#define M0\n";
    for (int level = 1; level < 40; ++level) {
        const std::string inner = " M" + std::to_string(level - 1);
        source += "#define M" + std::to_string(level) + inner + inner + "\n";
    }
    EXPECT_THROW(preprocessed(source + "M39"), InputError);
}

TEST(Outline, AKernelIsFoundBehindAttributesAndUnknownMacros) {
    const Outline outline(tokenize("namespace a::b { extern \"C\" { BOUNDS(256) __global__ void "
                                   "__launch_bounds__(64) k(int n = 1) {} } }"),
                          Backend::cuda);
    ASSERT_EQ(outline.functions.size(), 1);
    EXPECT_EQ(outline.functions[0].scope + outline.functions[0].name, "a::b::k");
}

#define WARPFIT_RECORDS                                  \
    enum Kind : char { plain };                          \
    constexpr int lanes = 1 + 2;                         \
    struct Base {                                        \
        long id;                                         \
    };                                                   \
    template <class T, int N = lanes>                    \
    struct alignas(32) Record : Base {                   \
        using Item = T;                                  \
        static constexpr int twice = 2 * N;              \
        Kind kind = plain;                               \
        Item items[twice], *next;                        \
        struct {                                         \
            bool flag;                                   \
            float weight;                                \
        } inner;                                         \
        [[nodiscard]] int size() const { return twice; } \
        Record* self;                                    \
    };
#define WARPFIT_TEXT(...) #__VA_ARGS__
#define WARPFIT_EXPANDED_TEXT(...) WARPFIT_TEXT(__VA_ARGS__)
WARPFIT_RECORDS

TEST(Types, AStructIsLaidOutAsTheCompilerDoes) {
    const Outline outline(tokenize(WARPFIT_EXPANDED_TEXT(WARPFIT_RECORDS)), Backend::cuda);
    const Type type = TypeScope(outline).spelt_type(tokenize("Record<short>")).value();
    const Record<short> record{};
    const auto offset_of = [&](const void* member) {
        return static_cast<const char*>(member) - reinterpret_cast<const char*>(&record);
    };
    EXPECT_EQ(type.bytes, sizeof record);
    EXPECT_EQ(type.find("items")->offset, offset_of(&record.items));
    EXPECT_EQ(type.find("inner")->offset, offset_of(&record.inner));
    EXPECT_EQ(type.find("self")->offset, offset_of(&record.self));
}

TEST(Types, AVectorOfThreeIsPaddedInOpenclAlone) {
    const auto bytes = [](Backend language) {
        const Outline outline({}, language);
        return TypeScope(outline).spelt_type(tokenize("float3"))->bytes;
    };
    EXPECT_EQ(bytes(Backend::cuda), 12);
    EXPECT_EQ(bytes(Backend::opencl), 16);
}

}  // namespace
}  // namespace warpfit::testing
