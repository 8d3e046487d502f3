#include <set>

#include "store/pins.hpp"
#include "store/records.hpp"
#include "store/sweeps.hpp"
#include "stored_kernel.hpp"

namespace warpfit {
namespace {

std::filesystem::path copy_of_fixture(const testing::ScratchFolder& folder, const char* name) {
    std::filesystem::copy(std::filesystem::path("tests/fixtures/store") / name, folder.path());
    return folder.path() / name;
}

TEST(Schema, MigratingVersionOneKeepsEveryBitOfEveryTrialAndFile) {
    const testing::ScratchFolder folder;
    const auto file = copy_of_fixture(folder, "store-v1.db");
    std::vector<std::pair<std::int64_t, Trial>> trials;
    std::multiset<std::string> files;
    {
        Database old(file);
        old.execute(R"(INSERT INTO trials SELECT NULL, min(id), '{"all":"members"}', '', 'pruned',
            0.1, 1, 1, ? FROM series)",
                    R"({"low_us":0.30000000000000004,"high_us":2.2250738585072014e-308,"samples":7,
            "contended":true,"awkward_size":"failed","reason":"a \"b\"\n","limiters":["b","a"],
            "launch":{"grid":[1099511627776,2,3],"block":[4,5,6],"shared_bytes":7,"cooperative":true},
            "resources":{"registers":8,"static_shared":9,"spill_bytes":10,"barriers":11},
            "occupancy":0.3333333333333333,"compile_ms":1e+22,"metrics":{"x":0.1}})");
        for (Rows row = old.query(
                 "SELECT series, config, status, time_us, finalist, tied, details FROM trials");
             row.next();) {
            Json json = Json::parse(row.text(6));
            json.update({{"config", Json::parse(row.text(1))},
                         {"status", row.text(2)},
                         {"time_us", row.real(3)},
                         {"finalist", row.integer(4) != 0},
                         {"tied", row.integer(5) != 0}});
            trials.emplace_back(row.integer(0), json.get<Trial>());
        }
        for (Rows row = old.query("SELECT content FROM kernel_files"); row.next();) {
            files.insert(row.text(0));
        }
    }
    Store store(file);
    ASSERT_EQ(trials.size(), 32);
    for (const auto& [series, trial] : trials) {
        EXPECT_EQ(store.trial(series, trial.config), trial) << to_string(trial.config);
    }
    std::multiset<std::string> kept;
    for (const KernelEntry& kernel : store.kernels()) {
        const Spec spec = store.kernel(kernel.name);
        EXPECT_EQ(spec.hash, kernel.hash);
        for (const auto& entry : spec.files.files) {
            kept.insert(entry.second);
        }
    }
    EXPECT_EQ(kept, files);
    EXPECT_FALSE(store.database().query("PRAGMA foreign_key_check").next());
    EXPECT_EQ(store.database().integer("PRAGMA freelist_count"), 0);
}

TEST(Schema, AStoreOfVersionTwoOpensWhole) {
    const testing::ScratchFolder folder;
    Store store(copy_of_fixture(folder, "store-v2.db"));
    EXPECT_EQ(store.kernel_entry("spmv").trial_count, 30);
    const Spec spec = fill_spec();
    const SpecFiles files = store.kernel_files("fill", spec.hash).value();
    EXPECT_EQ(files.files, spec.files.files);
    EXPECT_EQ(files.linked.at("x.npy").path, "/data/x.npy");
    const Series series = store.series_of(spec.hash).at(0);
    EXPECT_EQ(series.key.data, "a data set");
    EXPECT_THAT(series.verdict->notes, ::testing::ElementsAre("A note."));
    // The second was published by a process that died before it had moved it to its series.
    EXPECT_THAT(store.trials(series.id), ::testing::ElementsAre(timed(8, 1, 5), timed(16, 1, 6)));
}

TEST(Schema, AStoreOfVersionThreeOpensWhole) {
    const testing::ScratchFolder folder;
    Store store(copy_of_fixture(folder, "store-v3.db"));
    const std::vector<KernelVersion> versions = versions_of(store, "k");
    ASSERT_EQ(versions.size(), 2);
    EXPECT_FALSE(versions[0].draft);
    EXPECT_TRUE(versions[1].draft);
    EXPECT_EQ(store.kernel("k").hash, versions[0].hash);
    const std::vector<Series> all = store.series_of(versions[0].hash);
    EXPECT_TRUE(is_draft(all.at(0).key));
    EXPECT_EQ(store.verdict_history(all.at(1).id).at(0).label,
              (Label{"tuner", "laptop", "", "the first"}));
    const Pin pin = pins_of(store, {"k", versions[0].hash, all[0].key.device_key}).at(0);
    EXPECT_EQ(pin.pinned_by.note, "hold it");
    EXPECT_EQ(pin.unpinned_by.note, "let go");
    const QueuedSweep sweep = find_sweep(store, 2);
    EXPECT_TRUE(sweep.draft);
    EXPECT_EQ(sweep.hash, versions[1].hash);
    EXPECT_EQ(sweep.label.note, "an edit");
    EXPECT_EQ(version_changes(store, "gone").front().kind, ChangeKind::deleted);
}

}  // namespace
}  // namespace warpfit
