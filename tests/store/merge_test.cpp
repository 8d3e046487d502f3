#include "store/merge.hpp"

#include "store/database.hpp"
#include "store/loops.hpp"
#include "store/pins.hpp"
#include "store/profiles.hpp"
#include "store/versions.hpp"
#include "stored_kernel.hpp"

namespace warpfit {
namespace {

class Merging : public StoredKernel {
protected:
    /// Concludes a sweep of one config, which ended at the Unix time `at`.
    void win(Store& where, const Spec& version, std::int64_t bx, std::int64_t at) {
        Trial winner = timed(bx, 1, static_cast<double>(bx));
        winner.finalist = true;
        where.conclude(where.open_series(key_of(version)).id, {winner},
                       {winner.config, winner.config}, {.user = "tuner"});
        where.database().execute(
            "UPDATE verdicts SET concluded_at = ? WHERE id = (SELECT max(id) FROM verdicts)", at);
    }

    SeriesKey key_of(const Spec& version) const {
        SeriesKey its = key;
        its.kernel_hash = version.hash;
        return its;
    }

    Scalar winner_of(const SeriesKey& wanted) {
        return store.find_series(wanted).value().verdict.value().winner.at("bx");
    }

    /// Merges twice, and expects the second time to write no row.
    Merged merge(MergedCurrent current = MergedCurrent::ours) {
        Merged merged = merge_store(store, laptop, {.current = current});
        const auto rows_written = [&] {
            return store.database().integer("SELECT total_changes()");
        };
        const auto before = rows_written();
        merge_store(store, laptop, {.current = current});
        EXPECT_EQ(rows_written(), before);
        return merged;
    }

    Store laptop{folder.path() / "laptop.db"};
    Spec second = fill_spec("fill", "2");
    Spec third = fill_spec("fill", "3");
};

TEST_F(Merging, AllVersionsComeAndTheCurrentOneChangesOnlyIfAsked) {
    laptop.put_kernel(second);
    win(laptop, second, 8, 100);
    win(laptop, second, 16, 200);
    laptop.put_variant(second.hash, {.binary = "code", .hash = "v"});
    laptop.put_kernel(third);
    win(laptop, third, 32, 300);
    const Merged merged = merge();
    EXPECT_EQ(merged.trials, 3);
    EXPECT_EQ(merged.verdicts, 3);
    EXPECT_THAT(merged.not_current, ::testing::ElementsAre("fill@" + third.hash.substr(0, 8)));
    EXPECT_THAT(store.kernel_versions("fill"),
                ::testing::ElementsAre(spec.hash, third.hash, second.hash));
    EXPECT_EQ(store.kernel_version("fill", second.hash).value().files.files, second.files.files);
    EXPECT_EQ(store.variant("v").value().binary, "code");
    const auto history = store.verdict_history(store.find_series(key_of(second)).value().id);
    EXPECT_EQ(history.at(0).concluded_at, 200);
    EXPECT_EQ(history.at(1).concluded_at, 100);
    EXPECT_EQ(history.at(1).label.user, "tuner");

    const Merged promoting = merge(MergedCurrent::theirs);
    EXPECT_TRUE(promoting.not_current.empty());
    EXPECT_EQ(promoting.promoted, merged.not_current);
    EXPECT_EQ(store.kernel("fill").hash, third.hash);
    store.put_kernel(spec);
    merge(MergedCurrent::newer);
    EXPECT_EQ(store.kernel("fill").hash, spec.hash);
}

TEST_F(Merging, ANewKernelComesAsItIsWithLoopsAndProfiles) {
    const Spec old = fill_spec("other", "4");
    const Spec current = fill_spec("other", "5");
    const Spec draft = fill_spec("other", "6");
    laptop.put_kernel(old);
    laptop.put_kernel(current);
    laptop.put_draft(draft);
    put_pin(laptop, {"other", current.hash, key.device_key}, timed(8, 1, 0).config,
            {.note = "why"});
    put_profile(laptop, "app", "{}");
    LoopRecord loop;
    loop.key = {key.device_key, "scale", "for1", "1024"};
    put_loop(laptop, loop);
    merge();
    EXPECT_EQ(store.kernel_versions("other"), laptop.kernel_versions("other"));
    EXPECT_EQ(store.kernel_entry("other").draft_count, 1);
    EXPECT_EQ(pins_of(store, {"other", current.hash, key.device_key}).at(0).pinned_by.note, "why");
    EXPECT_EQ(list_profiles(store, INT64_MAX, 9).size(), 1);
    EXPECT_TRUE(find_loop(store, loop.key));
}

TEST_F(Merging, OfTwoWinnersTheLaterIsServed) {
    laptop.put_kernel(spec);
    win(store, spec, 8, 200);
    win(laptop, spec, 16, 100);
    EXPECT_EQ(merge().verdicts, 1);
    EXPECT_EQ(winner_of(key), Scalar(std::int64_t{8}));
    EXPECT_EQ(store.verdict_history(series).at(0).concluded_at, 200);
    win(laptop, spec, 32, 300);
    merge();
    EXPECT_EQ(winner_of(key), Scalar(std::int64_t{32}));
}

TEST_F(Merging, AWinnerThatWasWrongHereIsNotServed) {
    laptop.put_kernel(spec);
    win(store, spec, 8, 100);
    store.put_trial(series, timed(16, 1, 0, TrialStatus::wrong_output));
    win(laptop, spec, 16, 200);
    merge(MergedCurrent::theirs);
    EXPECT_EQ(winner_of(key), Scalar(std::int64_t{8}));
    EXPECT_EQ(store.trial(series, timed(16, 1, 0).config).value().status,
              TrialStatus::wrong_output);
}

TEST_F(Merging, NeitherADraftNorAPinDisplacesWhatIsServed) {
    win(store, spec, 8, 100);
    laptop.put_draft(spec);
    win(laptop, spec, 16, 200);
    const PinScope scope{"fill", spec.hash, key.device_key};
    put_pin(laptop, scope, timed(16, 1, 0).config);
    merge();
    EXPECT_EQ(winner_of(key), Scalar(std::int64_t{8}));
    EXPECT_EQ(winner_of(as_draft(key)), Scalar(std::int64_t{16}));
    EXPECT_TRUE(pins_of(store, scope).empty());
    merge(MergedCurrent::theirs);
    EXPECT_EQ(pins_of(store, scope).size(), 1);
}

}  // namespace
}  // namespace warpfit
