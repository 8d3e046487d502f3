#include "loops/shape_space.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/launchable.hpp"
#include "simulated_stream.hpp"

namespace warpfit::testing {
namespace {

using namespace loops;

TEST(ShapeSpace, EveryCandidateLaunchesAtEverySizeOfItsClass) {
    std::mt19937_64 random(7);
    for (int round = 0; round < 150; ++round) {
        const int rank = 1 + round % 3;
        const auto extent = [&](int axis) {
            const int bits = axis < rank ? static_cast<int>(random() % (rank == 1 ? 36 : 21)) : 0;
            return static_cast<std::int64_t>(1 + random() % (std::uint64_t{1} << bits));
        };
        SimulatedStream stream(rank, {extent(0), extent(1), extent(2)}, {});
        stream.call.kind = static_cast<int>(random() % 3);
        stream.call.shared_bytes_per_thread = random() % 2 * 200;
        stream.traits.warp_size = 32 << (random() % 2);
        stream.traits.max_threads = 64 * static_cast<int>(1 + random() % 16);
        const LoopProblem problem = describe_problem(stream.call);
        const Dim3 largest = size_class(problem.extents);
        for (const LoopShape& shape : candidate_shapes(problem)) {
            const Dim3& block = shape.block;
            const Dim3 grid = grid_for(shape, largest, problem.sm_count, problem.limits.max_grid);
            ASSERT_TRUE(is_launchable(problem.limits, problem.sm_count, {}, {grid, block}, 1));
            ASSERT_EQ(block.volume() % problem.limits.warp_size, 0);
            ASSERT_LE(block.volume() * stream.call.shared_bytes_per_thread, 100000);
            if (problem.kind == LoopKind::cover) {
                ASSERT_TRUE(grid.x * block.x >= largest.x && grid.y * block.y >= largest.y &&
                            grid.z * block.z >= largest.z);
            } else if (problem.kind == LoopKind::reduce) {
                ASSERT_LE(grid.volume(), 512 * problem.sm_count);
            }
        }
    }
}

TEST(ShapeSpace, AGridShrinksAlongItsOuterAxesFirst) {
    const Dim3 limit = DeviceLimits{}.max_grid;
    EXPECT_EQ(grid_for({{32, 8}}, {1000, 1000}, 100, limit), (Dim3{32, 125}));
    EXPECT_EQ(grid_for({{32, 8}, 5}, {1000, 1000}, 100, limit), (Dim3{32, 25}));
    EXPECT_EQ(grid_for({{32, 8}, 1, 8}, {1000, 1000}, 2, limit), Dim3{16});
    EXPECT_EQ(grid_for({{32}}, {32, 1 << 20}, 100, limit), (Dim3{1, 65535}));
}

}  // namespace
}  // namespace warpfit::testing
