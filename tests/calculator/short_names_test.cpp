#include "calculator/short_names.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <set>

namespace warpfit::calculator {
namespace {

TEST(ShortNames, TemplatesThatDifferFarFromTheirStartShowWhere) {
    const std::string start = "void cutlass::Kernel<cutlass::gemm::kernel::GemmUniversal<";
    std::string filler;
    while (filler.size() < 200) {
        filler += "float, ";
    }
    const std::string half = start + filler + "cutlass::half_t, " + filler + ">(Params)";
    const std::string single = start + filler + "cutlass::tfloat32_t, " + filler + ">(Params)";
    const auto names = short_names({half, single, "plain", half});
    EXPECT_EQ(names.at(half), start + "float, float, float, float...half_t...");
    EXPECT_TRUE(names.at(single).ends_with("...tfloat32_t..."));
    EXPECT_EQ(names.at("plain"), "plain");
}

TEST(ShortNames, NamesThatDifferStayApart) {
    constexpr std::array words = {"float", "float4", "at::native::", "<", ">", ", ", "128", "12"};
    std::mt19937 random(5);
    std::set<std::string> names = {"void k<"};
    while (names.size() < 2000) {
        std::string name = *std::next(names.begin(), random() % names.size());
        name.resize(name.size() - random() % (1 + name.size() / 3));
        for (auto count = random() % 30; count > 0; --count) {
            name += words.at(random() % words.size());
        }
        names.insert(name);
    }
    std::set<std::string> shortened;
    std::size_t shorter = 0;
    for (const auto& [name, short_name] : short_names({names.begin(), names.end()})) {
        EXPECT_TRUE(shortened.insert(short_name).second) << short_name;
        shorter += short_name.size() < name.size() ? 1 : 0;
    }
    EXPECT_GT(shorter, 1000);
}

}  // namespace
}  // namespace warpfit::calculator
