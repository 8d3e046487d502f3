#include "expression/expression.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstdio>
#include <map>
#include <memory>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// As in random_expressions.py.
const std::vector<std::string> names = {"a", "b", "zero", "big", "x", "word"};
const Scalar word = "float4";
const std::vector<Value> values = {
    7, -3, 0, std::int64_t{1} << 62, Value::of(2.5), Value::of(word)};

Expression parse(std::string_view text) { return Expression::parse(text, names); }

void expect_refused(const std::string& text, const std::string& message) {
    EXPECT_THAT([&] { parse(text).evaluate(values); },
                ThrowsMessage<InputError>(HasSubstr(message)))
        << text.substr(0, 80);
}

std::string repeated(std::string_view part, int times) {
    std::string text;
    for (int round = 0; round < times; ++round) {
        text += part;
    }
    return text;
}

std::string python_cases(int seed, int count) {
    const std::string command = fmt::format(
        "'{}' -W ignore tests/expression/random_expressions.py {} {}", PYTHON, seed, count);
    // NOLINTNEXTLINE(bugprone-command-processor): the command is made of constants.
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
    std::string text(std::size_t{1} << 22, '\0');
    text.resize(pipe ? std::fread(text.data(), 1, text.size(), pipe.get()) : 0);
    return text;
}

void expect_as_in_python(const Expression& expression, std::span<const Value> given,
                         std::string_view kind, const std::string& value) {
    SCOPED_TRACE(expression.text());
    if (kind == "error") {
        EXPECT_THROW(expression.evaluate(given), InputError);
        EXPECT_EQ(expression.try_truth(given), std::nullopt);
        return;
    }
    ASSERT_EQ(expression.try_truth(given), expression.truth(given));
    const Scalar expected = kind == "integer" ? Scalar(std::int64_t{std::stoll(value)})
                                              : Scalar(std::strtod(value.c_str(), nullptr));
    EXPECT_EQ(expression.evaluate(given), expected);
    if (kind == "integer") {
        EXPECT_EQ(expression.try_integer(given), std::stoll(value));
    }
}

/// With the values whose bits are set in `early` put in beforehand.
void expect_as_in_python(const Expression& expression, unsigned early, std::string_view kind,
                         const std::string& value) {
    std::vector<std::optional<Value>> known(values.size());
    std::vector<Value> rest;
    for (std::size_t name = 0; name < values.size(); ++name) {
        if ((early >> name & 1) != 0) {
            known[name] = values[name];
        } else {
            rest.push_back(values[name]);
        }
    }
    expect_as_in_python(expression.with_values(known), rest, kind, value);
}

TEST(Expression, RandomExpressionsMeanWhatTheyMeanInPython) {
    const std::string cases = python_cases(1, 4000);
    std::map<std::string_view, int> seen;
    for (const std::string_view line : split(cases, '\n')) {
        if (const auto cells = split(line, '\t'); cells.size() == 3) {
            const Expression expression = parse(cells[0]);
            const std::string value(cells[2]);
            expect_as_in_python(expression, values, cells[1], value);
            expect_as_in_python(expression, ++seen[cells[1]], cells[1], value);
        }
    }
    EXPECT_EQ(seen["integer"] + seen["real"] + seen["error"], 4000);
    EXPECT_GT(std::min({seen["integer"], seen["real"], seen["error"]}), 400);
}

TEST(Expression, KnownValuesThatDecideItLeaveNoNameInUse) {
    const std::vector<std::optional<Value>> known = {7, {}, 0, {}, {}, Value::of(word)};
    EXPECT_THAT(parse("a > 4 or b % big").with_values(known).uses(), ElementsAre());
    EXPECT_THAT(parse("word == 'int' and b").with_values(known).uses(), ElementsAre());
    EXPECT_THAT(parse("zero or x % a").with_values(known).uses(), ElementsAre(2));
}

TEST(Expression, ListsComeFromRangesSumsAndComprehensions) {
    EXPECT_THAT(parse("[1, 2] + list(range(32, 96 + 1, 32))").list(values),
                ElementsAre(Scalar(1), Scalar(2), Scalar(32), Scalar(64), Scalar(96)));
    EXPECT_THAT(parse("[2**a for a in range(4) if a != 1]").list(values),
                ElementsAre(Scalar(1), Scalar(4), Scalar(8)));
    EXPECT_THAT(parse("word, 'int', 0.5").list(values),
                ElementsAre(word, Scalar("int"), Scalar(0.5)));
    EXPECT_THROW(parse("a").list(values), InputError);
}

TEST(Expression, ItKnowsWhichNamesItUses) {
    EXPECT_THAT(parse("x + sum([a * b for a in range(2)])").uses(), ElementsAre(1, 4));
}

TEST(Expression, ASumHasItsValueAtAnyDepth) {
    for (int depth = 0; depth < 30; ++depth) {
        const std::string text = repeated("a + (", depth) + "b" + repeated(")", depth);
        EXPECT_EQ(parse(text).try_integer(values), 7 * depth - 3);
    }
}

TEST(Expression, AnIntegerMayBeAWholeRealButIsNeverRounded) {
    EXPECT_EQ(parse("14 / a").integer(values), 2);
    EXPECT_EQ(parse("15 / a").try_integer(values), std::nullopt);
    EXPECT_THAT([] { parse("15 / a").integer(values); },
                ThrowsMessage<InputError>(HasSubstr("divide with // or ceil_div")));
}

TEST(Expression, NoResultWrapsAround) {
    EXPECT_EQ(parse("ceil_div(big - 1 + big, 2)").integer(values), std::int64_t{1} << 62);
    for (const char* text : {"big * 2", "big + big", "-big * 2 // -1", "abs(-big * 2)", "2 ** 63",
                             "1 << 63", "9 ** 9 ** 9", "int(1e19)", "9223372036854775808"}) {
        expect_refused(text, "64 bits");
    }
}

TEST(Expression, AMistakeIsNamedWithAdvice) {
    expect_refused("32 <= a * wort",
                   R"(unknown name "wort" in "32 <= a * wort" (did you mean "word"?))");
    expect_refused("ceildiv(a, 2)", "did you mean \"ceil_div\"?");
    expect_refused("a > 1 && b < 2", "at column 7 in \"a > 1 && b < 2\"; write \"and\"");
    expect_refused("a = 1", "write \"==\"");
    expect_refused("(a + 1", "unexpected end");
    expect_refused("", "unexpected end");
    expect_refused("010", "bad number");
    expect_refused("abs(a, b)", "too many arguments");
    expect_refused("a % zero", "division by zero");
    expect_refused("__import__('os')", "unknown function");
    expect_refused("word.upper()", "unexpected \".\"");
}

TEST(Expression, NestingIsLimitedOnEveryPathThroughTheGrammar) {
    EXPECT_EQ(parse(repeated("(", 99) + "a" + repeated(")", 99)).integer(values), 7);
    EXPECT_EQ(parse(repeated("1 + ", 99) + "1").integer(values), 100);
    for (const char* opening :
         {"(", "[", "-", "not ", "abs(", "1**", "1+", "a[", "1 if 1 else ", "[1 for i in "}) {
        expect_refused(repeated(opening, 101) + "1", "more than 100 levels");
        expect_refused(repeated(opening, 1300) + "1", "more than 100 levels");
    }
}

TEST(Expression, LengthListsLoopsAndStepsAreLimited) {
    EXPECT_EQ(parse("a" + repeated(" ", 16383)).integer(values), 7);
    expect_refused("a" + repeated(" ", 16384), "more than 16384 characters");
    EXPECT_EQ(parse("len([0] * 65536)").integer(values), 65536);
    expect_refused("len([0] * big)", "more than 65,536 items");
    expect_refused("len(list(range(65537)))", "more than 65,536 items");
    expect_refused("[1" + repeated(" for i in [1]", 9) + "]", "more than 8 nested loops");
    expect_refused("sum(range(big))", "1,000,000 steps");
    expect_refused("len([1 for i in range(big) if 0])", "1,000,000 steps");
}

TEST(Expression, ADamagedTextIsEvaluatedOrRefusedAsBadInput) {
    constexpr std::string_view letters = "()[],'\"\\ 0a.*-<=\n\xff";
    std::mt19937 random(1);
    int refused = 0;
    constexpr int rounds = 2000;
    for (int round = 0; round < rounds; ++round) {
        std::string text = "max([i**2 for i in range(a) if i != 3]) // x + (word in ('int', 1e3))";
        text[random() % text.size()] = letters[random() % letters.size()];
        try {
            const Expression expression = parse(text);
            expression.evaluate(values);
            EXPECT_TRUE(expression.try_truth(values).has_value()) << text;
        } catch (const InputError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, rounds / 2);
    EXPECT_LT(refused, rounds);
}

}  // namespace
}  // namespace warpfit
