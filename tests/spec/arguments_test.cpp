#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <set>

#include "sample_spec.hpp"
#include "support/places.hpp"

namespace warpfit::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* output =
    R"({"name": "y", "type": "float32", "count": "n", "access": "write"})";

Texts with_first_argument(const std::string& argument) {
    return {{"arguments", fmt::format("[{}, {}]", argument, output)}};
}

TEST(Structs, AreLaidOutAsTheCompilerLaysThemOut) {
    struct alignas(16) Inner {
        std::int16_t tag;
        const float* x;
        double weights[2];
        char last;
    };
    struct Outer {
        char first;
        Inner inner[2];
        alignas(8) std::int32_t n;
        std::int32_t* row;
    };
    const Spec spec = sample_spec(with_first_argument(R"({"name": "m", "type": "struct", "fields": [
        {"name": "first", "type": "int8", "value": 1},
        {"name": "inner", "type": "struct", "length": 2, "align": 16, "fields": [
            {"name": "tag", "type": "int16", "value": 2},
            {"name": "x", "type": "float32", "count": "n", "access": "read"},
            {"name": "weights", "type": "float64", "value": [1, "n"]},
            {"name": "last", "type": "int8", "value": 3}]},
        {"name": "n", "type": "int32", "value": "n", "align": 8},
        {"name": "row", "type": "int32", "count": "n + 1", "access": "read"}]})"));
    const auto& value = std::get<ValueArgument>(spec.arguments[0].what);
    std::map<std::string, std::size_t> offsets;
    for (const ValueField& field : value.fields) {
        offsets[field.name] = field.offset;
    }
    for (const PointerField& pointer : value.pointers) {
        offsets[spec.arguments.at(pointer.array).name] = pointer.offset;
        EXPECT_FALSE(is_parameter(spec.arguments[pointer.array], Backend::opencl));
    }
    const std::size_t second = offsetof(Outer, inner) + sizeof(Inner);
    EXPECT_EQ(value.bytes, sizeof(Outer));
    EXPECT_EQ(offsets.at("m.inner[1].x"), second + offsetof(Inner, x));
    EXPECT_EQ(offsets.at("m.inner[1].weights[1]"), second + offsetof(Inner, weights) + 8);
    EXPECT_EQ(offsets.at("m.n"), offsetof(Outer, n));
    EXPECT_EQ(offsets.at("m.row"), offsetof(Outer, row));
}

TEST(Structs, NestedLengthsAreRefusedAtTheLimit) {
    std::string nested = R"({"name": "a", "type": "int8", "value": 0, "length": 60000})";
    for (int depth = 0; depth < 8; ++depth) {
        nested = fmt::format(
            R"({{"name": "a", "type": "struct", "length": 60000, "fields": [{}]}})", nested);
    }
    EXPECT_THAT(refusal(with_first_argument(nested)), HasSubstr("a value may have 65536 bytes"));
}

TEST(Counts, FollowTheConfigOnlyWhereNoElementsAreMatched) {
    const auto with_count = [](const std::string& more) {
        return refusal(with_first_argument(
            fmt::format(R"({{"name": "p", "type": "float32", "count": "n // bx", {}}})", more)));
    };
    EXPECT_THAT(with_count(R"("access": "write")"), HasSubstr(R"(or set "compare")"));
    EXPECT_THAT(with_count(R"("access": "read")"), HasSubstr("all configs share the data"));
    EXPECT_EQ(with_count(R"("access": "write", "compare": "sum")"), "accepted");
    EXPECT_EQ(with_count(R"("access": "scratch")"), "accepted");
}

TEST(Datasets, NameAnArrayInAStructByItsFieldAndLeaveTheHashAlone) {
    Texts fields = with_first_argument(R"({"name": "m", "type": "struct", "fields": [
        {"name": "row", "type": "int32", "count": "n", "access": "read"}]})");
    const std::string hash = sample_spec(fields).hash;
    fields["datasets"] = R"([{"size": {"n": 7}, "files": {"row": "a.npy"}},
                             {"size": {"n": 9}, "files": {"m.row": "b.npy"}}])";
    const Spec spec = sample_spec(fields);
    EXPECT_EQ(spec.hash, hash);
    EXPECT_THAT(dataset_at(spec, {{"n", 9}})->files, ElementsAre(std::pair(2U, "b.npy")));
    fields["datasets"] = R"([{"size": {"n": 7}, "files": {"rows": "a.npy"}}])";
    EXPECT_THAT(refusal(fields),
                HasSubstr(R"(datasets[0].files.rows: no array has this name (did)"));
}

TEST(Datasets, AnUploadCannotLinkToTheDisk) {
    SpecFiles files = sample_files({{"datasets", R"([{"size": {}, "files": {"y": "y.npy"}}])"}});
    files.linked["y.npy"] = {"/outside.npy"};
    EXPECT_EQ(parse_spec(files, Trust::local).files.linked.size(), 1);
    EXPECT_TRUE(parse_spec(files, Trust::uploaded).files.linked.empty());
}

TEST(IncludeFolders, TheHashDoesNotDependOnWhereTheCheckoutLies) {
    std::set<std::string> hashes;
    for (const bool absolute : {false, true, true}) {
        const ScratchFolder checkout;
        const std::string folder =
            absolute ? (checkout.path() / "include").string() : "../../include";
        const SpecFiles files = sample_files({{"options", fmt::format(R"(["-I{}"])", folder)}});
        checkout.write("include/tile.h", files.files.at("tile.h"));
        checkout.write("tuning/scale/scale.cu", files.files.at("scale.cu"));
        const Spec spec = load_spec(checkout.write("tuning/scale/kernel.json", files.text));
        EXPECT_EQ(spec.sources.at(Backend::cuda).headers.size(), 1);
        hashes.insert({spec.hash, parse_spec(spec.files, Trust::uploaded).hash});
    }
    EXPECT_EQ(hashes.size(), 1);
}

TEST(IncludeFolders, AnUploadHasNoSystemFolders) {
    for (const std::string option : {"-isystem/usr/include", "-isystem .", "-I/usr/include"}) {
        const Texts fields = {{"options", "[\"" + option + "\"]"}};
        EXPECT_THAT(refusal(fields), HasSubstr("options[0]: an uploaded spec may name only"));
        EXPECT_EQ(parse_spec(sample_files(fields), Trust::local)
                      .sources.at(Backend::cuda)
                      .system_folders.size(),
                  1);
    }
}

}  // namespace
}  // namespace warpfit::testing
