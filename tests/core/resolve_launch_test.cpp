#include "core/resolve_launch.hpp"

#include <gmock/gmock.h>

namespace warpfit {
namespace {

using ::testing::HasSubstr;

class ResolveLaunch : public ::testing::Test {
protected:
    /// Resolves `formulas` at n = 1000, where `blocks_per_sm` blocks fit on a multiprocessor.
    ResolvedLaunch resolve(int blocks_per_sm) {
        const LaunchRules rules(formulas);
        const LaunchSite site{limits, sm_count, kernel};
        auto values = rules.bind({{"n", 1000}}, {}, facts_of(limits, sm_count));
        const ResolvedLaunch resolved = resolve_launch(
            rules.function(), values, 1, site, [&](const Launch&) { return blocks_per_sm; });
        reason = resolved.launchable ? "" : why_unlaunchable(rules, values, site, resolved);
        return resolved;
    }

    LaunchFormulas formulas{.axes = {"n"}, .block = {"64", "1", "1"}, .grid = {"16", "1", "1"}};
    DeviceLimits limits{.max_cluster_blocks = 8, .cooperative = true};
    int sm_count = 4;
    KernelResources kernel;
    std::string reason;
};

TEST_F(ResolveLaunch, TheGridSeesTheTrueOccupancy) {
    formulas.grid[0] = "sm_count * blocks_per_sm";
    formulas.cooperative = "1";
    const ResolvedLaunch resolved = resolve(3);
    ASSERT_TRUE(resolved.launchable) << reason;
    EXPECT_EQ(resolved.launch->grid.x, 12);
}

TEST_F(ResolveLaunch, AClusterMustBeResidentAtOnce) {
    formulas.cluster[0] = "8";
    EXPECT_TRUE(resolve(2).launchable);
    EXPECT_FALSE(resolve(1).launchable);
    EXPECT_THAT(reason, HasSubstr("no room for one cluster of 8"));
}

TEST_F(ResolveLaunch, AClusterThatTheKernelDemandsIsHeldToTheDevicesLimit) {
    kernel.required_cluster = {16, 1, 1};
    EXPECT_FALSE(resolve(32).launchable);
    EXPECT_THAT(reason, HasSubstr("no room for one cluster of 16"));
}

TEST_F(ResolveLaunch, TheLastGroupIsTrimmedOnlyWhereTheDeviceCanDoThat) {
    formulas.global[0] = "n";
    EXPECT_EQ(work_items(*resolve(1).launch).x, 1024);
    limits.non_uniform_groups = true;
    EXPECT_EQ(work_items(*resolve(1).launch).x, 1000);
}

TEST_F(ResolveLaunch, EachObstacleIsNamed) {
    kernel.registers = 200;
    resolve(0);
    EXPECT_EQ(reason, "at 200 registers for each thread, not one block fits on a multiprocessor");
    formulas.block[0] = "2048";
    resolve(0);
    EXPECT_THAT(reason, HasSubstr("2048 threads in a block"));
    formulas.grid[0] = "1 // (n - 1000)";
    resolve(1);
    EXPECT_THAT(reason, HasSubstr("grid[0]"));
    formulas.constraints = {"n % 64 == 0"};
    resolve(1);
    EXPECT_THAT(reason, HasSubstr("n % 64 == 0"));
}

TEST(LaunchRules, ANameInAnyLaunchFieldCountsAsUsed) {
    const LaunchRules rules({.defines = {"A", "B", "C", "D", "E", "F", "G", "H", "UNUSED"},
                             .constraints = {"A"},
                             .block = {"B", "1", "1"},
                             .grid = {"1", "C", "1"},
                             .shared_bytes = "D",
                             .cluster = {"1", "1", "E"},
                             .carveout = "F",
                             .cooperative = "G",
                             .global = {"H", "0", "0"}});
    EXPECT_THAT(rules.used_names(), ::testing::ElementsAre("A", "B", "C", "D", "E", "F", "G", "H"));
}

}  // namespace
}  // namespace warpfit
