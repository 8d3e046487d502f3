#include "run/recent_kernels.hpp"

#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <random>
#include <tuple>

namespace warpfit::inject {
namespace {

unsigned long long current_id = 0;

CUresult get_current_id(CUcontext, unsigned long long* id) {
    *id = current_id;
    return CUDA_SUCCESS;
}

TEST(RecentKernels, FindsAllThatWasAddedSinceItWasLastFullAndNothingElse) {
    constexpr std::size_t capacity = 255;
    const auto recent = std::make_unique<RecentKernels>(get_current_id, true);
    std::array<char, 64> objects{};
    std::mt19937 random(1);
    const auto any_handle = [&] {
        return reinterpret_cast<CUfunction>(&objects[random() % objects.size()]);
    };
    std::map<std::tuple<CUfunction, std::uint64_t, int>, CUfunction> added;
    for (int step = 0; step < 20000; ++step) {
        current_id = random() % 3;
        ASSERT_EQ(recent->current_context(), current_id);
        const RecentKernels::Key key{any_handle(), current_id, static_cast<int>(random() % 4)};
        const std::tuple tied(key.handle, key.context, key.magnitude);
        const RecentKernels::Entry* const found = recent->find(key.handle, key.magnitude);
        ASSERT_EQ(found != nullptr, added.contains(tied)) << "at step " << step;
        if (found != nullptr) {
            ASSERT_EQ(found->original, added[tied]) << "at step " << step;
            continue;
        }
        if (added.size() == capacity) {
            added.clear();
        }
        added[tied] = any_handle();
        recent->add({key, added[tied]});
    }
}

}  // namespace
}  // namespace warpfit::inject
