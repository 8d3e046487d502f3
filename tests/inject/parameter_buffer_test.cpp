#include "run/parameter_buffer.hpp"

#include <gtest/gtest.h>

#include <random>
#include <span>
#include <string>

#include "replay/replay.hpp"

namespace warpfit::inject {
namespace {

template <class Value>
std::string bytes_of(std::span<const Value> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::string packed_in(void** extra) {
    EXPECT_EQ(extra[0], CU_LAUNCH_PARAM_BUFFER_POINTER);
    EXPECT_EQ(extra[2], CU_LAUNCH_PARAM_BUFFER_SIZE);
    EXPECT_EQ(extra[4], CU_LAUNCH_PARAM_END);
    return {static_cast<const char*>(extra[1]), *static_cast<const std::size_t*>(extra[3])};
}

TEST(ParameterBuffer, PutsParametersOfAnySizeInTheirPlaces) {
    std::mt19937 random(1);
    const ptx::Geometry geometry{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}};
    for (int trial = 0; trial < 400; ++trial) {
        // Either a few parameters that may be large, or many; and either whole words, or any bytes.
        const bool are_few = trial % 2 == 0;
        const std::size_t unit = trial % 4 < 2 ? 4 : 1;
        const std::array<std::size_t, 10> sizes{1,  2,  3,  4,  8,
                                                12, 16, 18, 20, are_few ? 1000U : 70U};
        std::vector<std::string> expected;
        std::vector<ParameterPlace> layout;
        std::size_t size = 0;
        const auto append = [&](const std::string& value) {
            size += random() % 3 * unit;
            layout.push_back({size, value.size()});
            size += value.size();
            expected.push_back(value);
        };
        std::vector<std::string> values(random() % (are_few ? 8 : 100));
        std::vector<const void*> original;
        for (std::string& value : values) {
            value.resize(sizes[random() % sizes.size()] * unit);
            std::ranges::generate(value, [&] { return static_cast<char>(random()); });
            original.push_back(value.data());
            append(value);
        }
        append(bytes_of(std::span(&geometry, 1)));
        const std::vector<std::uint64_t> variables(random() % 3, random());
        if (!variables.empty()) {
            append(bytes_of(std::span(variables)));
        }
        ParameterBuffer buffer;
        ParameterPacking(layout, values.size(), variables).fill(buffer, original.data(), geometry);
        const std::string packed = packed_in(buffer.extra.data());
        ASSERT_EQ(packed.size(), size) << trial;
        for (std::size_t index = 0; index < layout.size(); ++index) {
            ASSERT_EQ(packed.substr(layout[index].offset, layout[index].bytes), expected[index])
                << trial << ", parameter " << index;
        }
    }
}

TEST(ParameterBuffer, RefusesAVariantWithOtherParameters) {
    const ParameterPlace geometry{8, sizeof(ptx::Geometry)};
    EXPECT_NO_THROW(ParameterPacking({{0, 8}, geometry}, 1, {}));
    EXPECT_THROW(ParameterPacking({{0, 8}, geometry}, 2, {}), std::runtime_error);
    EXPECT_THROW(ParameterPacking({{0, 32760}, {32760, geometry.bytes}}, 1, {}),
                 std::runtime_error);
    EXPECT_THROW(ParameterPacking({{0, 8}, {8, 4}}, 1, {}), std::runtime_error);
    EXPECT_THROW(ParameterPacking({{0, 8}, geometry, {56, 8}}, 1, {1, 2}), std::runtime_error);
}

}  // namespace
}  // namespace warpfit::inject
