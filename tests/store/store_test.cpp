#include <latch>
#include <thread>

#include "base/files.hpp"
#include "store/database.hpp"
#include "store/deletion.hpp"
#include "store/packed_spec.hpp"
#include "stored_kernel.hpp"

namespace warpfit {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST_F(StoredKernel, EveryMemberOfATrialIsKept) {
    const Trial full{.config = {{"bx", 8}, {"scale", 2.0}, {"T", "it's \"a\", b"}},
                     .status = TrialStatus::pruned,
                     .reason = "'); DROP TABLE trials; --",
                     .timing = {0.1, 0.05, 0.3, 7},
                     .finalist = true,
                     .tied = true,
                     .contended = true,
                     .awkward = AwkwardCheck::passed,
                     .launch = {.grid = {1LL << 40, 2, 1}, .carveout_percent = 0},
                     .resources = {.registers = 72, .required_block = {8, 1, 1}},
                     .blocks_per_sm = 3,
                     .occupancy = 0.375,
                     .limiters = {"registers"},
                     .binary_hash = "abc",
                     .compile_ms = 3,
                     .elapsed_s = 4,
                     .driver_version = "580",
                     .compiler_version = "13.0"};
    const Trial crashed{.config = {{"bx", 16}}, .status = TrialStatus::crashed};
    store.put_trials(series, {full, crashed});
    EXPECT_THAT(Store(store.file()).trials(series), ElementsAre(full, crashed));
    EXPECT_EQ(store.trial(series, full.config), full);
}

TEST_F(StoredKernel, AReplacedTrialKeepsItsPlace) {
    store.put_trials(series, {timed(8, 1, 5), timed(16, 1, 4), timed(8, 1, 3)});
    EXPECT_THAT(store.trials(series), ElementsAre(timed(8, 1, 3), timed(16, 1, 4)));
    EXPECT_EQ(store.open_series(key).trial_count, 2);
}

TEST_F(StoredKernel, TheFastestTrialsAreFoundOverallAndForEachSetOfDefines) {
    const Trial only_pruned = timed(8, 4, 90, TrialStatus::pruned);
    store.put_trials(series, {timed(8, 1, 5), timed(16, 1, 4), timed(32, 1, 1, TrialStatus::pruned),
                              timed(8, 2, 3), timed(16, 2, 0, TrialStatus::wrong_output),
                              only_pruned, timed(8, 8, 0, TrialStatus::crashed)});
    EXPECT_THAT(store.fastest_trials(series, 2), ElementsAre(timed(8, 2, 3), timed(16, 1, 4)));
    EXPECT_THAT(store.fastest_for_each_defines(series),
                ElementsAre(timed(8, 2, 3), timed(16, 1, 4), only_pruned));
}

TEST_F(StoredKernel, AVerdictReplacesTheFinalistsAndJoinsTheHistory) {
    Trial first = timed(8, 1, 5);
    Trial second = timed(16, 1, 4);
    first.finalist = first.tied = second.finalist = true;
    second.driver_version = "580";
    store.conclude(series, {first}, {first.config, first.config});
    const Verdict latest{second.config, first.config, first.config};
    store.conclude(series, {second}, latest);

    EXPECT_THAT(store.finalists(series), ElementsAre(second));
    EXPECT_EQ(store.trial(series, first.config), timed(8, 1, 5));
    EXPECT_EQ(store.series_of(spec.hash).at(0).verdict, latest);
    EXPECT_EQ(store.series(series)->driver_version, "580");
    const auto history = store.verdict_history(series);
    ASSERT_EQ(history.size(), 2);
    EXPECT_EQ(history[0].winner_us, 4);
    EXPECT_EQ(history[1].verdict.winner, first.config);
}

TEST_F(StoredKernel, AnotherConnectionSeesTheRevisionGrowOnlyWhenPlansMayChange) {
    Store other(store.file());
    std::int64_t seen = other.revision("fill");
    const auto grew = [&] {
        const std::int64_t before = std::exchange(seen, other.revision("fill"));
        return before < seen;
    };
    store.put_kernel(spec);
    store.put_kernel(fill_spec("other", "2"));
    store.put_trial(series, timed(8, 1, 5));
    EXPECT_FALSE(grew());
    store.conclude(series, {}, {timed(8, 1, 5).config, timed(8, 1, 5).config});
    EXPECT_TRUE(grew());
    store.put_trial(series, timed(16, 1, 5));
    EXPECT_FALSE(grew());
    store.put_trial(series, timed(8, 1, 0, TrialStatus::wrong_output));
    EXPECT_TRUE(grew());
    store.put_variant(spec.hash, {.hash = "v"});
    EXPECT_TRUE(grew());
    store.put_kernel(fill_spec("fill", "3"));
    EXPECT_TRUE(grew());
}

TEST_F(StoredKernel, AnEditMakesANewVersionAndUndoingItFindsTheOldTrials) {
    store.put_trial(series, timed(8, 1, 5));
    const Spec edited = fill_spec("fill", "2");
    store.put_kernel(edited);
    EXPECT_THAT(store.kernel_versions("fill"), ElementsAre(edited.hash, spec.hash));
    EXPECT_EQ(store.kernel("fill").files.files, edited.files.files);
    EXPECT_EQ(store.kernel_entry("fill").trial_count, 0);
    store.put_kernel(spec);
    EXPECT_EQ(store.kernel_entry("fill").trial_count, 1);
    EXPECT_THAT([&] { store.kernel("fil"); }, ThrowsMessage<NotFound>(HasSubstr("\"fill\"?")));
}

TEST_F(StoredKernel, ImportedResultsNeedNoSpecAndDisplaceNone) {
    store.put_imported_kernel("fill", "old");
    store.put_imported_kernel("theirs", "new");
    EXPECT_THAT(store.kernel_versions("fill"), ElementsAre(spec.hash, "old"));
    EXPECT_FALSE(store.kernels("fill").at(0).has_spec);
    EXPECT_THAT([&] { store.kernel("theirs"); }, ThrowsMessage<NotFound>(HasSubstr("no spec")));
}

TEST_F(StoredKernel, ADataSetNamesASeriesAndAVerdictKeepsItsNotes) {
    SeriesKey with_data = key;
    with_data.data = "abc";
    const std::int64_t other = store.open_series(with_data).id;
    const Verdict verdict{.winner = timed(8, 1, 5).config, .notes = {"Nothing was compared."}};
    store.conclude(other, {timed(8, 1, 5)}, verdict);
    EXPECT_EQ(store.find_series(with_data)->key, with_data);
    EXPECT_EQ(store.find_series(with_data)->verdict, verdict);
    EXPECT_EQ(store.verdict_history(other).at(0).verdict, verdict);
    EXPECT_FALSE(store.find_series(key)->verdict);
}

TEST_F(StoredKernel, AFileIsKeptOnceUntilItsLastUserGoesAndALinkedOneNever) {
    const auto contents = [&] { return store.database().integer("SELECT count(*) FROM contents"); };
    Spec twin = fill_spec("twin");
    twin.files.linked["x.npy"] = {"/data/x.npy", "abc"};
    store.put_kernel(twin);
    EXPECT_EQ(contents(), 1);
    delete_kernel(store, "fill", {});
    for (const SpecFiles& kept : {store.kernel_files("twin", twin.hash).value(),
                                  unpack_spec_files(pack_spec_files(twin.files))}) {
        EXPECT_EQ(kept.files, twin.files.files);
        EXPECT_EQ(kept.linked.at("x.npy").path, "/data/x.npy");
        EXPECT_EQ(kept.linked.at("x.npy").hash, "abc");
    }
    delete_kernel(store, "twin", {});
    EXPECT_EQ(contents(), 0);
}

TEST_F(StoredKernel, AVersionThatWasAskedForEarlierDisplacesNoLaterOne) {
    const Spec queued = fill_spec("fill", "2");
    const std::int64_t asked = store.request_time("fill");
    store.put_kernel(spec);  // Asking again for the current version counts too.
    store.put_kernel(queued, asked);
    EXPECT_THAT(store.kernel_versions("fill"), ElementsAre(spec.hash, queued.hash));
    store.put_kernel(queued, store.request_time("fill"));
    EXPECT_EQ(store.kernel("fill").hash, queued.hash);
}

TEST_F(StoredKernel, AVariantKeepsItsBytes) {
    store.put_variant(spec.hash, {std::string("\0\xff\n", 3), "_Z4fill", {{"a", "b"}}, {}, "v"});
    EXPECT_EQ(store.variant("v")->binary, std::string("\0\xff\n", 3));
    EXPECT_EQ(store.variant("v")->globals.at("a"), "b");
    EXPECT_FALSE(store.variant("w"));
}

TEST_F(StoredKernel, ATransactionThatIsNotCommittedChangesNothing) {
    {
        const Transaction transaction(store);
        store.put_trial(series, timed(8, 1, 5));
    }
    EXPECT_TRUE(store.trials(series).empty());
}

TEST_F(StoredKernel, AFullDiskIsNamedAndLosesNothing) {
    store.put_trial(series, timed(8, 1, 5));
    store.database().execute("PRAGMA max_page_count = 1");
    const Variant large{.binary = std::string(1 << 20, 'x'), .hash = "v"};
    EXPECT_THAT([&] { store.put_variant(spec.hash, large); },
                ThrowsMessage<StoreFull>(HasSubstr("store.db: the disk")));
    store.database().execute("PRAGMA max_page_count = 100000");
    store.put_variant(spec.hash, large);
    EXPECT_EQ(store.trials(series).size(), 1);
}

TEST(Store, EightWritersCanCreateAndFillOneFileAtOnce) {
    const testing::ScratchFolder folder;
    const auto file = folder.path() / "store.db";
    std::latch start(8);
    std::vector<std::jthread> writers;
    writers.reserve(8);
    for (int writer = 0; writer < 8; ++writer) {
        writers.emplace_back([&, writer] {
            start.arrive_and_wait();
            Store store(file);
            const std::int64_t series = store.open_series({"hash", "device"}).id;
            for (int trial = 0; trial < 20; ++trial) {
                store.put_trial(series, timed(writer, trial, 1));
            }
        });
    }
    writers.clear();
    EXPECT_EQ(Store(file).series_of("hash").at(0).trial_count, 160);
}

TEST(Store, AFileThatItCannotUseIsRefusedAndLeftAlone) {
    const testing::ScratchFolder folder;
    Store(folder.path() / "newer").database().execute("PRAGMA user_version = 99");
    Database(folder.path() / "foreign").execute("CREATE TABLE people (name)");
    folder.write("text", std::string(5000, 'x'));
    const std::string whole = read_file(folder.path() / "newer", 1 << 20);
    folder.write("cut", whole.substr(0, 5000));

    for (const auto& refused : std::map<std::string, std::string>{{"newer", "a newer warpfit"},
                                                                  {"foreign", "another program's"},
                                                                  {"text", "not a warpfit store"},
                                                                  {"cut", "damaged"}}) {
        const auto file = folder.path() / refused.first;
        const std::string before = read_file(file, 1 << 20);
        EXPECT_THAT([&] { const Store store(file); },
                    ThrowsMessage<Failure>(HasSubstr(refused.second)));
        EXPECT_EQ(read_file(file, 1 << 20), before);
    }
}

}  // namespace
}  // namespace warpfit
