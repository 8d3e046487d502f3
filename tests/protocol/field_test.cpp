#include "protocol/field.hpp"

#include <gmock/gmock.h>

namespace warpfit {
namespace {

std::string complaint_about(std::string_view text) {
    try {
        Field::parse(text);
    } catch (const InputError& error) {
        return error.what();
    }
    return "";
}

TEST(Field, CommentsAreSkippedAndLeaveTheHashAlone) {
    EXPECT_EQ(Field::parse("// A \"kernel.\n{\"a\": /* one */ [1, \"//\"]} // End").hash(),
              Field::parse(R"({"a": [1, "//"]})").hash());
}

TEST(Field, ATrailingCommaIsNamedWithItsLineAndNoOtherFaultIsTakenForOne) {
    EXPECT_EQ(complaint_about("[1, // Last\n]"),
              "not valid JSON: parse error at line 2, column 1: remove the comma before this ']'");
    EXPECT_THAT(complaint_about(R"({"a": [], })"), ::testing::EndsWith("comma before this '}'"));
    for (const char* other : {R"({"a": 1, "b": })", R"({"a": 1, "b"})", "[1}", "[,]", "[1]]"}) {
        EXPECT_THAT(complaint_about(other), ::testing::HasSubstr("syntax error")) << other;
    }
}

}  // namespace
}  // namespace warpfit
