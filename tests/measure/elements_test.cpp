#include "measure/elements.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "base/error.hpp"
#include "measure/npy.hpp"
#include "measure/unordered_output.hpp"

namespace warpfit {
namespace {

using ::testing::HasSubstr;
using ::testing::Optional;

TEST(Elements, EverySixteenBitRealSurvivesLoadingAndStoring) {
    for (const ElementType type : {ElementType::float16, ElementType::bfloat16}) {
        for (unsigned pattern = 0; pattern <= 0xFFFF; ++pattern) {
            const auto bits = static_cast<std::uint16_t>(pattern);
            const auto number = static_cast<double>(load_real(type, &bits));
            std::uint16_t again = 0;
            store_real(type, number, &again);
            ASSERT_TRUE(again == bits ||
                        (std::isnan(number) && std::isnan(load_real(type, &again))));
        }
    }
    const std::uint16_t one_and_a_half = 0x3E00;
    EXPECT_EQ(load_real(ElementType::float16, &one_and_a_half), 1.5);
    EXPECT_EQ(load_real(ElementType::bfloat16, &one_and_a_half), 0.125);
}

template <class Number>
std::string bytes_of(const std::vector<Number>& numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

TEST(Npy, AFileThatIsCutAnywhereIsRefused) {
    const std::string elements = bytes_of<float>({1, 2, 3});
    const std::string file = npy_file(ElementType::float32, elements);
    EXPECT_EQ(npy_elements(file, ElementType::float32, "x.npy"), elements);
    for (std::size_t length = 0; length < file.size(); ++length) {
        EXPECT_THROW(npy_elements(file.substr(0, length), ElementType::float32, "x.npy"),
                     InputError);
    }
}

TEST(UnorderedOutput, AnyOrderMatchesAndAChangeInTheLastBitOfAnIntegerDoesNot) {
    std::mt19937_64 random(1);
    for (const Compare compare : {Compare::sum, Compare::sorted}) {
        const ArrayArgument array{
            .type = ElementType::int64, .access = Access::write, .compare = compare};
        std::vector<std::int64_t> numbers(100);
        std::ranges::generate(numbers, [&] { return random() >> 8; });
        const UnorderedOutput reference(array, bytes_of(numbers));
        std::ranges::shuffle(numbers, random);
        EXPECT_EQ(reference.mismatch({array, bytes_of(numbers)}, "y"), std::nullopt);
        numbers[17] ^= 1;
        EXPECT_THAT(reference.mismatch({array, bytes_of(numbers)}, "y"), Optional(HasSubstr("y")));
    }
}

TEST(UnorderedOutput, ComplexNumbersAreSortedWhole) {
    const ArrayArgument array{
        .type = ElementType::complex64, .access = Access::write, .compare = Compare::sorted};
    const UnorderedOutput reference(array, bytes_of<float>({1, 9, 2, 8}));
    EXPECT_EQ(reference.mismatch({array, bytes_of<float>({2, 8, 1, 9})}, "z"), std::nullopt);
    EXPECT_THAT(reference.mismatch({array, bytes_of<float>({1, 8, 2, 9})}, "z"),
                Optional(HasSubstr("after sorting, z[0] is 8, and should be 9")));
}

}  // namespace
}  // namespace warpfit
