#include "store/staging.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "store/database.hpp"
#include "store/merge.hpp"
#include "store/upkeep.hpp"
#include "stored_kernel.hpp"

namespace warpfit {
namespace {

class Staged : public StoredKernel {
protected:
    /// Adds trials with bx from 0 to 9, which take `time_us` each.
    static void add_ten(Staging& staging, const SeriesKey& to, double time_us) {
        const std::size_t target = staging.add_target({to, "", "ROWS"});
        for (int bx = 0; bx < 10; ++bx) {
            staging.add(target, timed(bx, 1, time_us));
        }
    }

    std::int64_t rows() { return store.database().integer("SELECT count(*) FROM trials").value(); }
};

TEST_F(Staged, TrialsAreInvisibleAndHoldUpNoWriterUntilTheyArePublished) {
    SeriesKey fresh = key;
    fresh.size = {{"n", 128}};
    Staging staging(store, 3);
    add_ten(staging, key, 5);
    add_ten(staging, fresh, 5);
    Store other(store.file());
    other.put_trial(series, timed(2, 1, 9));
    EXPECT_EQ(store_totals(other).trials, 1);
    EXPECT_EQ(other.series_of(spec.hash).size(), 1);
    EXPECT_GT(rows(), 10);

    staging.publish([] {});
    EXPECT_EQ(store_totals(other).trials, 20);
    EXPECT_EQ(rows(), 20);
    EXPECT_EQ(other.trial(series, timed(2, 1, 0).config), timed(2, 1, 9));
    EXPECT_EQ(other.trials(other.find_series(fresh)->id).back(), timed(9, 1, 5));
}

TEST_F(Staged, OfImportedTrialsTheFastestStandsWhateverTheBatch) {
    key.timer = Timer::imported;
    for (const std::size_t batch : {1, 4, 100}) {
        key.size = {{"n", batch}};
        const std::int64_t id = store.open_series(key).id;
        store.put_trials(id,
                         {timed(0, 1, 1), timed(1, 1, 9), timed(2, 1, 0, TrialStatus::crashed)});
        Staging staging(store, batch);
        add_ten(staging, key, 5);
        staging.publish([&] { EXPECT_EQ(staging.target(0).added, 9); });
        std::vector<double> times;
        store.for_each_trial(id,
                             [&](const Trial& trial) { times.push_back(trial.timing.time_us); });
        EXPECT_THAT(times, ::testing::ElementsAre(1, 5, 5, 5, 5, 5, 5, 5, 5, 5));
        EXPECT_EQ(store.series(id)->trial_count, 10);
    }
}

TEST_F(Staged, AFailureLeavesNothingBehind) {
    {
        Staging staging(store, 3);
        add_ten(staging, key, 5);
        EXPECT_THROW(staging.publish([] { throw Failure("no"); }), Failure);
    }
    EXPECT_EQ(rows(), 0);
    EXPECT_EQ(store.database().integer("SELECT count(*) FROM series"), 1);
}

TEST(Staging, WhatADeadProcessLeftUnpublishedIsDeletedByTheNext) {
    const testing::ScratchFolder folder;
    const auto file = folder.path() / "store.db";
    if (fork() == 0) {
        Store store(file);
        Staging staging(store, 1);
        staging.add_target({{"hash", "device"}});
        staging.add(0, timed(1, 1, 1));
        staging.add(0, timed(2, 1, 1));
        _exit(0);
    }
    wait(nullptr);
    EXPECT_EQ(Database(file).integer("SELECT count(*) FROM trials"), 1);
    EXPECT_EQ(Store(file).database().integer("SELECT count(*) FROM trials"), 0);
}

TEST_F(Staged, ALargeMergeIntoAnExistingSeriesBringsItsVerdictOnce) {
    Store from(folder.path() / "from.db");
    from.put_kernel(spec);
    std::vector<Trial> trials;
    for (std::size_t bx = 0; bx <= trials_in_a_transaction; ++bx) {
        trials.push_back(timed(bx, 1, 5));
    }
    const std::int64_t theirs = from.open_series(key).id;
    from.put_trials(theirs, trials);
    from.conclude(theirs, {}, {trials[7].config, trials[8].config});
    EXPECT_EQ(merge_store(store, from).trials, trials.size());
    EXPECT_EQ(store.verdict_history(series).at(0).winner_us, 5);
    EXPECT_EQ(store.series(series)->trial_count, trials.size());
    EXPECT_EQ(rows(), trials.size());
}

TEST_F(Staged, AnUploadedStoreBringsNoLinkAndNoSpecUnderAnothersHash) {
    Store from(folder.path() / "from.db");
    Spec linked = fill_spec("theirs", "2");
    linked.files.linked["x.npy"] = {"/data/x.npy", ""};
    from.put_kernel(linked);
    SeriesKey theirs = key;
    theirs.kernel_hash = linked.hash;
    from.put_trial(from.open_series(theirs).id, timed(8, 1, 5));
    const auto merge = [&] { return merge_store(store, from, {.trust = Trust::uploaded}); };
    EXPECT_THAT(merge, ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("x.npy")));
    EXPECT_EQ(rows(), 0);
    store.put_kernel(linked);
    EXPECT_EQ(merge().trials, 1);

    Spec mislabelled = fill_spec("third", "3");
    mislabelled.hash = spec.hash;
    from.put_kernel(mislabelled);
    EXPECT_THROW(merge(), InputError);
}

}  // namespace
}  // namespace warpfit
