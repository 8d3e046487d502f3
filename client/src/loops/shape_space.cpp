#include "loops/shape_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"

namespace warpfit::loops {
namespace {

/// Each block of a reduction takes scratch memory, and time in the kernel that finishes it.
constexpr std::int64_t max_reduction_blocks_per_sm = 512;
constexpr std::int64_t max_waves = 16;

std::int64_t ceil_div(std::int64_t a, std::int64_t b) {
    // Most divisors are powers of two, and this is on the path of every launch.
    const auto divisor = static_cast<std::uint64_t>(b);
    return std::has_single_bit(divisor) ? (a + b - 1) >> std::countr_zero(divisor)
                                        : (a + b - 1) / b;
}

Dim3 tiles_of(const Dim3& extents, const Dim3& block) {
    return {ceil_div(extents.x, block.x), ceil_div(extents.y, block.y),
            ceil_div(extents.z, block.z)};
}

bool within(const Dim3& dim, const Dim3& limit) {
    return dim.x >= 1 && dim.y >= 1 && dim.z >= 1 && dim.x <= limit.x && dim.y <= limit.y &&
           dim.z <= limit.z;
}

int occupancy_of(const Dim3& block, const LoopProblem& problem) {
    const auto warps = static_cast<std::size_t>(ceil_div(block.volume(), problem.limits.warp_size));
    return warps < problem.blocks_per_sm.size() ? problem.blocks_per_sm[warps] : 0;
}

std::int64_t smallest_block(const LoopProblem& problem) {
    return std::min(problem.limits.warp_size, problem.limits.max_threads_per_block);
}

std::int64_t blocks_in(const LoopShape& shape, const LoopProblem& problem) {
    return grid_for(shape, problem.extents, problem.sm_count, problem.limits.max_grid).volume();
}

/// The rule of cudaOccupancyMaxPotentialBlockSize, which HIP's version of it does not offer for
/// shared memory that grows with the block.
std::int64_t fullest_block(const LoopProblem& problem) {
    std::int64_t best = smallest_block(problem);
    for (std::int64_t threads = best; threads <= problem.limits.max_threads_per_block;
         threads += problem.limits.warp_size) {
        if (threads * occupancy_of({threads}, problem) >= best * occupancy_of({best}, problem)) {
            best = threads;
        }
    }
    return best;
}

/// The block size that the occupancy API picks. With several axes, the block is a warp wide in x,
/// and its other sides are no longer than their axes.
LoopShape occupancy_shape(const LoopProblem& problem) {
    const std::int64_t threads = fullest_block(problem);
    const Dim3 bound = size_class(problem.extents);
    Dim3 block{std::min(bound.x, smallest_block(problem))};
    block.y = std::min(bound.y, threads / block.x);
    block.z = std::min({bound.z, threads / block.volume(), problem.limits.max_block.z});
    block.x *= threads / block.volume();
    return {block, 1, problem.kind == LoopKind::reduce ? occupancy_of(block, problem) : 0};
}

std::vector<Dim3> candidate_blocks(const LoopProblem& problem) {
    const Dim3 bound = size_class(problem.extents);
    const std::int64_t fewest = smallest_block(problem);
    const std::int64_t most = problem.limits.max_threads_per_block;
    std::vector<Dim3> blocks;
    for (std::int64_t z = 1; z <= std::min(bound.z, most); z *= 2) {
        for (std::int64_t y = 1; y <= bound.y && y * z <= most; y *= 2) {
            const std::int64_t narrowest = ceil_div(fewest, y * z);
            for (std::int64_t x = narrowest; x <= std::max(bound.x, narrowest); x *= 2) {
                if (x * y * z <= most) {
                    blocks.push_back({x, y, z});
                }
            }
        }
    }
    for (std::int64_t x = 3 * fewest; problem.rank == 1 && x <= std::min(bound.x, most); x *= 2) {
        blocks.push_back({x});
    }
    return blocks;
}

/// A large grid is described by the indices that each thread handles, so that all threads do equal
/// work. A small grid is described by its waves, so that the last wave is full.
std::vector<LoopShape> grids_of(const Dim3& block, const LoopProblem& problem) {
    const std::int64_t cap = problem.kind == LoopKind::reduce ? max_reduction_blocks_per_sm : 0;
    std::vector<LoopShape> shapes{{block, 1, cap}};
    const std::int64_t resident = occupancy_of(block, problem);
    if (problem.kind == LoopKind::cover || resident == 0) {
        return shapes;
    }
    const auto add = [&](const LoopShape& shape) {
        if (std::ranges::none_of(shapes, [&](const LoopShape& other) {
                return blocks_in(other, problem) == blocks_in(shape, problem);
            })) {
            shapes.push_back(shape);
        }
    };
    const std::int64_t waves =
        tiles_of(problem.extents, block).volume() / (resident * problem.sm_count);
    for (std::int64_t each = 2; each <= 4 || waves / each > max_waves; each *= 2) {
        add({block, each, cap});
    }
    for (std::int64_t halves = 2 * max_waves; halves >= 1; halves /= 2) {
        add({block, 1, ceil_div(resident * halves, 2)});
    }
    return shapes;
}

}  // namespace

Dim3 size_class(const Dim3& extents) noexcept {
    const auto bound = [](std::int64_t extent) {
        return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(extent)));
    };
    return {bound(extents.x), bound(extents.y), bound(extents.z)};
}

Dim3 grid_for(const LoopShape& shape, const Dim3& extents, int sm_count,
              const Dim3& max_grid) noexcept {
    Dim3 grid = tiles_of(extents, shape.block);
    if (shape.indices_per_thread > 1 || shape.max_blocks_per_sm > 0) {
        std::int64_t blocks = ceil_div(grid.x * grid.y * grid.z, shape.indices_per_thread);
        if (shape.max_blocks_per_sm > 0) {
            blocks = std::min(blocks, shape.max_blocks_per_sm * sm_count);
        }
        // The outer axes shrink first, so that resident blocks stay close together in memory.
        grid.x = std::min(grid.x, blocks);
        grid.y = grid.y == 1 ? 1 : std::min(grid.y, blocks / grid.x);
        grid.z = grid.z == 1 ? 1 : std::min(grid.z, blocks / (grid.x * grid.y));
    }
    return {std::min(grid.x, max_grid.x), std::min(grid.y, max_grid.y),
            std::min(grid.z, max_grid.z)};
}

bool fits(const LoopShape& shape, const LoopProblem& problem) {
    const Dim3& block = shape.block;
    const Dim3& largest = problem.limits.max_block;
    if (!within(block,
                {largest.x, problem.rank > 1 ? largest.y : 1, problem.rank > 2 ? largest.z : 1}) ||
        block.volume() > problem.limits.max_threads_per_block ||
        block.volume() % smallest_block(problem) != 0 || occupancy_of(block, problem) == 0) {
        return false;
    }
    if (problem.kind == LoopKind::cover) {
        return shape == LoopShape{block} &&
               within(tiles_of(size_class(problem.extents), block), problem.limits.max_grid);
    }
    return problem.kind == LoopKind::stride ||
           (shape.max_blocks_per_sm > 0 && shape.max_blocks_per_sm <= max_reduction_blocks_per_sm);
}

Position position_of(const LoopShape& shape, const LoopProblem& problem) {
    const auto log = [](std::int64_t value) { return std::log2(static_cast<float>(value)); };
    return {{log(shape.block.x), log(shape.block.y), log(shape.block.z)},
            log(tiles_of(problem.extents, shape.block).volume()) - log(blocks_in(shape, problem))};
}

float distance(const Position& a, const Position& b) {
    float grown = 0;
    float shrunk = 0;
    for (std::size_t axis = 0; axis < a.block.size(); ++axis) {
        const float change = b.block[axis] - a.block[axis];
        (change > 0 ? grown : shrunk) += std::abs(change);
    }
    return std::max(grown, shrunk) + 0.6F * std::abs(a.indices_per_thread - b.indices_per_thread);
}

std::vector<LoopShape> candidate_shapes(const LoopProblem& problem) {
    std::vector<LoopShape> shapes{occupancy_shape(problem)};
    for (const Dim3& block : candidate_blocks(problem)) {
        for (const LoopShape& shape : grids_of(block, problem)) {
            if (block != shapes[0].block ||
                blocks_in(shape, problem) != blocks_in(shapes[0], problem)) {
                shapes.push_back(shape);
            }
        }
    }
    std::erase_if(shapes, [&](const LoopShape& shape) { return !fits(shape, problem); });
    if (shapes.empty() && occupancy_of({smallest_block(problem)}, problem) == 0) {
        throw InputError("not even one warp fits on a multiprocessor; ask for less shared memory");
    }
    if (shapes.empty()) {
        throw InputError(fmt::format(
            "no grid of at most {} blocks has a thread for each index of {}",
            to_string(problem.limits.max_grid), to_string(size_class(problem.extents))));
    }
    return shapes;
}

std::vector<Position> starting_positions(const LoopProblem& problem) {
    static const std::array<std::vector<Dim3>, 3> blocks_of_rank = {{
        {{256}, {128}, {1024}, {64}},
        {{32, 8}, {128, 1}, {256, 2}, {8, 16}, {16, 32}},
        {{32, 4, 2}, {128, 1, 1}, {64, 8, 1}, {8, 4, 4}, {64, 1, 4}},
    }};
    std::vector<Position> positions;
    for (const Dim3& block : blocks_of_rank.at(problem.rank - 1)) {
        for (const LoopShape& shape : {LoopShape{block}, LoopShape{block, 4},
                                       LoopShape{block, 1, occupancy_of(block, problem)}}) {
            positions.push_back(position_of(shape, problem));
        }
    }
    return positions;
}

}  // namespace warpfit::loops
