#include "store/misses.hpp"

#include "stored_kernel.hpp"

namespace warpfit {
namespace {

TEST_F(StoredKernel, AFloodOfMissesPushesOutNeitherEarlierNorLaterReports) {
    const Miss earlier{"fill", key.device_key, {{"n", 1}}, 3};
    const Miss later{"fill", key.device_key, {{"n", 2}}, 1};
    add_misses(store, {earlier});
    for (std::int64_t start : {1000, 3000}) {
        std::vector<Miss> flood;
        for (std::int64_t n = start; n < start + 1024; ++n) {
            flood.push_back({"fill", key.device_key, {{"n", n}}, 1LL << 60});
        }
        add_misses(store, flood);
    }
    add_misses(store, {later});
    const std::vector<Miss> kept = open_misses(store, "fill", 5000);
    EXPECT_EQ(kept.size(), 1000);
    EXPECT_THAT(kept, ::testing::IsSupersetOf({earlier, later}));
    EXPECT_EQ(open_misses(store, "fill", 10).back(), earlier);
}

}  // namespace
}  // namespace warpfit
