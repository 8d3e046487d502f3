#include "draft/polynomial.hpp"

#include <gmock/gmock.h>

#include <random>

#include "draft/ranges.hpp"
#include "expression/expression.hpp"

namespace warpfit::testing {
namespace {

using draft::Polynomial;

Polynomial random_polynomial(std::mt19937_64& random, const std::vector<Polynomial>& leaves,
                             int depth) {
    if (depth == 0) {
        return leaves[random() % leaves.size()];
    }
    const Polynomial a = random_polynomial(random, leaves, depth - 1);
    const Polynomial b = random_polynomial(random, leaves, static_cast<int>(random() % depth));
    const Polynomial results[] = {
        a + b,         a * b,         quotient(a, b + 1),           remainder(a, b + 1),
        minimum(a, b), maximum(a, b), rounded_up_quotient(a, b + 2)};
    return results[random() % std::size(results)];
}

TEST(Polynomial, ItsTextMeansTheSameInASpec) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 300; ++round) {
        const std::vector<Polynomial> leaves = {Polynomial::symbol("m"), Polynomial::symbol("n"), 3,
                                                4};
        const Polynomial value =
            random_polynomial(random, leaves, 3) - random_polynomial(random, leaves, 1);
        const std::vector<Value> sizes = {std::int64_t{7}, std::int64_t{12}};
        EXPECT_EQ(Expression::parse(value.bare_text(), {"m", "n"}).integer(sizes),
                  value.evaluate([](const std::string& name) { return name == "m" ? 7 : 12; }))
            << value.text();
    }
}

TEST(Ranges, NoValueThatMeetsTheFactsPassesTheUpperBound) {
    const Polynomial n = Polynomial::symbol("n");
    const auto variable = [](const char* name, int order, const Polynomial& high) {
        return Polynomial(std::make_shared<draft::Atom>(
            draft::Atom{.text = name, .order = order, .lows = {0}, .highs = {high}}));
    };
    const Polynomial i = variable("i", 1000, n - 1);
    const Polynomial k = variable("k", 2000, 3);
    draft::Ranges ranges;
    ranges.assume(n - 1 - (i * 4 + k));
    EXPECT_EQ(ranges.upper(i * 4 + k), n - 1);

    std::mt19937_64 random(1);
    for (int round = 0; round < 300; ++round) {
        const Polynomial value = random_polynomial(random, {n, i, k, 2}, 2);
        const auto upper = ranges.upper(value);
        ASSERT_TRUE(upper) << value.text();
        for (int index = 0; index < 23; ++index) {
            const auto at = [&](const std::string& name) {
                return name == "n" ? 23 : name == "i" ? index / 4 : index % 4;
            };
            ASSERT_LE(value.evaluate(at), upper->evaluate(at))
                << value.text() << " <= " << upper->text();
        }
    }
}

}  // namespace
}  // namespace warpfit::testing
