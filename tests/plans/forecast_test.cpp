#include <random>
#include <set>

#include "base/files.hpp"
#include "plans/stored_bundle.hpp"
#include "plans/stored_plans.hpp"

namespace warpfit::testing {
namespace {

using Forecasts = StoredPlans;

Trial probed(int bx, double time_us, const std::map<std::string, double>& probes_us) {
    Trial trial = timed(blur_config(bx, 1, 1), time_us);
    for (const auto& [size, probe_us] : probes_us) {
        trial.probes_us[complete_size(parse_size(size), blur_spec().sizes)] = probe_us;
    }
    return trial;
}

TEST_F(Forecasts, ARaggedSizeGoesByTheAwkwardSizeAndARoundOneByTheTunedSize) {
    sweep("", {probed(64, 10, {{"nx=1403", 20}}), probed(128, 11, {{"nx=1403", 15}})});
    EXPECT_EQ(served("nx=1031"), "nearest ROWS=1,bx=128,by=1");
    EXPECT_EQ(served("nx=1280"), "nearest ROWS=1,bx=64,by=1");
    EXPECT_EQ(served("nx=1403"), "nearest ROWS=1,bx=128,by=1");
    EXPECT_EQ(plan("nx=1403")["tuned_at"]["size"], Json({{"nx", 1024}, {"ny", 1024}}));
}

TEST_F(Forecasts, ARoundSizeAmongOnlyRaggedOnesGoesByTheNearest) {
    sweep("nx=1799", {probed(64, 10, {}), probed(128, 11, {})});
    sweep("nx=3001", {probed(128, 10, {}), probed(64, 13, {})});
    EXPECT_EQ(served("nx=1920"), "nearest ROWS=1,bx=64,by=1");
}

TEST_F(Forecasts, AProbeDecidesNearIt) {
    sweep("", {probed(64, 10, {{"nx=160", 6}}), probed(32, 12, {{"nx=160", 4.8}})});
    EXPECT_EQ(served("nx=128"), "nearest ROWS=1,bx=32,by=1");
    EXPECT_EQ(served("nx=1000"), "nearest ROWS=1,bx=64,by=1");
}

TEST_F(Forecasts, AConfigThatAProbeLacksDoesNotOvertakeTheLeaderThere) {
    sweep("", {probed(64, 10, {{"nx=160", 5}}), probed(128, 10.5, {}),
               probed(32, 18, {{"nx=160", 5.5}}), probed(256, 19, {{"nx=160", 5.6}})});
    EXPECT_EQ(served("nx=128"), "nearest ROWS=1,bx=64,by=1");
}

TEST_F(Forecasts, AWideBlockGivesWayWhereItWouldReachFarPastTheEdge) {
    sweep("", {probed(256, 1000, {}), probed(32, 1050, {})});
    EXPECT_EQ(served("nx=1280"), "nearest ROWS=1,bx=256,by=1");
    EXPECT_EQ(served("nx=1056"), "nearest ROWS=1,bx=32,by=1");
}

TEST_F(Forecasts, OnACpuOnlyALargeChangeCounts) {
    const std::string cpu = "cuda/cpu/some-processor/4";
    sweep("", {probed(64, 10, {{"nx=1403", 20}}), probed(128, 11, {{"nx=1403", 15}})}, cpu);
    EXPECT_EQ(served("nx=1403", cpu), "nearest ROWS=1,bx=64,by=1");
    sweep("", {probed(64, 10, {{"nx=1403", 60}}), probed(128, 11, {{"nx=1403", 15}})}, cpu);
    EXPECT_EQ(served("nx=1403", cpu), "nearest ROWS=1,bx=128,by=1");
}

TEST_F(Forecasts, ProbesTravelInATableAndAreChecked) {
    sweep("", {probed(64, 10, {{"nx=1403", 20}})});
    PlanTable table = cache.plans(store, "blur", h100)->selector.table();
    ASSERT_EQ(table.sizes.at(0).probes.size(), 1);
    EXPECT_EQ(read_table(table_json(table), "t"), table);
    table.sizes[0].probes[0].standings.at(0).config = 99;
    EXPECT_THAT([&] { Selector{table}; }, refuses("damaged"));
}

TEST_F(Forecasts, TheFirstStoreAndBundleWithProbesAreRead) {
    std::filesystem::copy("tests/fixtures/store/probes-v4.db", folder.path());
    Store old(folder.path() / "probes-v4.db");
    const std::string bytes = read_file("tests/fixtures/client/probes-v1.bundle", max_bundle_bytes);
    for (const Bundle& bundle : {stored_bundle(old, "blur", h100), decode_bundle(bytes, "b")}) {
        const Selector selector(bundle.tables.at(0));
        EXPECT_EQ(plan_json(selector, parse_size("nx=1031"), {})["config"]["bx"], 128);
        EXPECT_EQ(plan_json(selector, parse_size("nx=1280"), {})["config"]["bx"], 64);
    }
}

TEST_F(Forecasts, AMemoChangesNoPlan) {
    spec = blur_spec(R"("constraints": ["bx != 256 or nx % 3 == 0"],)");
    std::mt19937_64 random(7);
    const auto time_us = [&] { return static_cast<double>(100 + random() % 30); };
    for (const int nx : {300, 6000}) {
        std::vector<Trial> trials;
        for (const int bx : {32, 64, 128, 256}) {
            trials.push_back(
                probed(bx, time_us(), {{"nx=" + std::to_string(2 * nx + 1), time_us()}}));
        }
        std::ranges::sort(trials, {}, [](const Trial& trial) { return trial.timing.time_us; });
        sweep("nx=" + std::to_string(nx), trials);
    }
    const auto plans = cache.plans(store, "blur", h100);
    const Allowed allowed = plans->selector.with_defines({});
    ForecastMemo memo;
    std::set<int> chosen;
    for (int round = 0; round < 20000; ++round) {
        const std::array size = {static_cast<std::int64_t>(1 + random() % 20000),
                                 static_cast<std::int64_t>(1 + random() % 8)};
        const Choice plain = plans->selector.choose(size, allowed).value();
        const Choice quick = plans->selector.choose(size, allowed, &memo).value();
        ASSERT_EQ(std::tie(plain.config, plain.launch, plain.tuned_at),
                  std::tie(quick.config, quick.launch, quick.tuned_at));
        chosen.insert(plain.config);
    }
    EXPECT_GE(chosen.size(), 3);
}

}  // namespace
}  // namespace warpfit::testing
