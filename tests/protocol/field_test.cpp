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

TEST(Field, ARequestKeepsItsOrderAndValuesAndTakesNullForAbsent) {
    const std::string text =
        R"({"z":[1,2.0,0.1,true,null,"\"\n"],"a":{"y":18446744073709551615,"x":{}},"gone":null})";
    const Field request = Field::parse_request(text);
    EXPECT_EQ(request.json(), text);
    EXPECT_EQ(request.find("gone"), nullptr);
    EXPECT_NE(Field::parse(R"({"gone": null})").find("gone"), nullptr);
    EXPECT_EQ(Field::parse_request(R"({"a": 1, "a": 2.0})").integer_at("a"), 2);
}

TEST(Field, ARequestOfTooManyValuesIsRefused) {
    std::string text = "[";
    for (int item = 0; item < 130'000; ++item) {
        text += "0,";
    }
    EXPECT_THAT([&] { Field::parse_request(text + "0]"); },
                ::testing::ThrowsMessage<InputError>("the request: more than 130000 values"));
}

}  // namespace
}  // namespace warpfit
