#include "run/pointer_checks.hpp"

#include <gtest/gtest.h>

#include <array>
#include <map>
#include <random>

#include "ptx_launch/launch_arguments.hpp"
#include "run/allocations.hpp"

namespace warpfit::inject {
namespace {

using ptx::Mismatch;
using Values = std::array<std::uint64_t, 3>;

constexpr std::uint64_t buffer_bytes = 256;

/// Buffers lie side by side, so one's end is the next one's start.
constexpr std::uint64_t buffer(std::uint64_t index) {
    return (std::uint64_t{1} << 40) + index * buffer_bytes;
}

/// The kernel writes through its first pointer. It reads through the second, a third that may be a
/// number, and a variable. The last two pointers are members of one parameter.
class Pointers : public testing::Test {
protected:
    Pointers() {
        for (std::uint64_t index = 0; index < 8; ++index) {
            allocations.add({buffer(index), buffer_bytes});
        }
    }

    Mismatch remembered(const Values& values) {
        const std::array<const void*, 2> parameters{values.data(), &values[1]};
        return checks.check(loaded, parameters.data());
    }

    Mismatch afresh(const Values& values) const {
        const std::array<const void*, 2> parameters{values.data(), &values[1]};
        return check_allocations(rule, loaded, parameters.data());
    }

    const ptx::LaunchRule rule{.parameter_count = 2,
                               .variables = {"table"},
                               .pointers = {{.slot = {0, 0, 8}},
                                            {.slot = {1, 0, 8}},
                                            {.slot = {1, 8, 8}, .may_be_number = true},
                                            {.variable = 0}},
                               .apart = {{0, 1}, {0, 2}, {0, 3}}};
    Allocations allocations;
    int lookups = 0;
    const ptx::LoadedVariant loaded{.variables = {buffer(7)},
                                    .allocation_of = [this](std::uint64_t address) {
                                        ++lookups;
                                        return allocations.holding(address).address;
                                    }};
    PointerChecks checks{rule, allocations};
};

TEST_F(Pointers, AreNotLookedUpAgainWhileTheyMoveWithinSwappedBuffers) {
    for (std::uint64_t step = 0; step < 100; ++step) {
        lookups = step == 4 ? 0 : lookups;
        ASSERT_EQ(remembered({buffer(step % 2) + step, buffer(1 - step % 2), 50 - step}),
                  Mismatch::none);
    }
    EXPECT_EQ(lookups, 0);
}

TEST_F(Pointers, ThatWereApartOverlapOnceOneAllocationHoldsBoth) {
    const Values values{buffer(0), buffer(1), 0};
    for (int launch = 0; launch < 3; ++launch) {
        ASSERT_EQ(remembered(values), Mismatch::none);
    }
    allocations.add({buffer(0), 2 * buffer_bytes});
    EXPECT_EQ(remembered(values), Mismatch::same_allocation);
    EXPECT_EQ(remembered(values), Mismatch::same_allocation);
    allocations.remove(buffer(0));
    EXPECT_EQ(remembered(values), Mismatch::unknown_allocation);
}

TEST_F(Pointers, AreNotLookedUpAgainWhenTheSameAllocationsComeBack) {
    const Values values{buffer(0), buffer(1), 0};
    for (int step = 0; step < 10; ++step) {
        lookups = step == 1 ? 0 : lookups;
        ASSERT_EQ(remembered(values), Mismatch::none);
        allocations.remove(buffer(1));
        ASSERT_EQ(remembered(values), Mismatch::unknown_allocation);
        allocations.add({buffer(0), 2 * buffer_bytes});
        ASSERT_EQ(remembered(values), Mismatch::same_allocation);
        allocations.add({buffer(1), buffer_bytes});
        allocations.add({buffer(0), buffer_bytes});
    }
    EXPECT_EQ(lookups, 0);
}

TEST_F(Pointers, GetTheOutcomeOfAFreshCheckInAnyOrderOfCalls) {
    std::mt19937_64 random(1);
    const auto any_value = [&] {
        const std::uint64_t start = buffer(random() % 9);
        const std::uint64_t edge = random() % 2 == 0 ? ptx::lowest_address : -ptx::lowest_address;
        const std::array<std::uint64_t, 8> values{
            start, start, start, start + 1, start - 1, edge - random() % 2, random() % 3, 0};
        return values[random() % values.size()];
    };
    std::map<Mismatch, int> outcomes;
    Values values{};
    for (int step = 0; step < 50'000; ++step) {
        if (const auto event = random() % 600; event < 2) {
            allocations.add({buffer(random() % 8), buffer_bytes * (1 + random() % 2)});
        } else if (event == 2) {
            allocations.remove(buffer(random() % 7));
        }
        values[random() % values.size()] = any_value();
        const Mismatch expected = afresh(values);
        ASSERT_EQ(remembered(values), expected) << "at step " << step;
        ++outcomes[expected];
    }
    for (const Mismatch outcome :
         {Mismatch::none, Mismatch::same_allocation, Mismatch::unknown_allocation}) {
        EXPECT_GT(outcomes[outcome], 1000);
    }
}

}  // namespace
}  // namespace warpfit::inject
