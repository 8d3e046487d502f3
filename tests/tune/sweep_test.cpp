#include "tune/sweep.hpp"

#include <gmock/gmock.h>

#include <map>

#include "support/real_workers.hpp"

namespace warpfit {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

class MemoryStorage final : public SweepStorage {
public:
    History history(const SeriesKey& key) override {
        History history;
        for (const auto& [config, trial] : trials[key.size]) {
            history.trials.push_back(trial);
        }
        return history;
    }
    std::vector<Prior> priors(const SeriesKey&) override { return {}; }
    void record(const DeviceInfo&, const SeriesKey& key, const Trial& trial) override {
        trials[key.size][trial.config] = trial;
    }
    void conclude(const DeviceInfo& device, const SeriesKey& key, const std::vector<Trial>& served,
                  const Verdict&, const std::vector<Variant>&) override {
        for (const Trial& trial : served) {
            record(device, key, trial);
        }
    }

    std::map<Size, std::map<Config, Trial>> trials;
};

class Sweeping : public testing::WithRealWorkers {
protected:
    SweepResult sweep(SweepRequest request = {}) {
        request.device = device.id;
        request.strategy = Strategy::exhaustive;
        return run_sweep(spec, request, storage, {}, {}, command);
    }

    Trial& stored(std::int64_t bx, std::int64_t v = 0) {
        return storage.trials.at(spec.sizes).at(config(bx, v));
    }

    /// Sweeps a good kernel, then pretends that one config had failed.
    Trial& invent_failure(TrialStatus status) {
        sweep();
        stored(128).status = status;
        return stored(128);
    }

    Spec spec = kernel();
    MemoryStorage storage;
};

TEST_F(Sweeping, EachConfigGetsTheStatusThatItDeserves) {
    spec = kernel(
        "#if V\n#error no\n#endif\nif (bx == 256) y[(long)n << 34] = 1;\nif (i < n) y[i] = bx;",
        "[0, 1]");
    const SweepResult result = sweep();
    EXPECT_EQ(result.results.at(0).verdict.value().winner, config(64));
    EXPECT_EQ(stored(64).awkward, AwkwardCheck::passed);
    EXPECT_EQ(stored(128).status, TrialStatus::wrong_output);
    EXPECT_EQ(stored(256).status, TrialStatus::crashed);
    EXPECT_EQ(stored(64, 1).status, TrialStatus::compile_failed);
}

TEST_F(Sweeping, AStoredFailureIsTriedAgainOnRequestWhateverTheBudget) {
    invent_failure(TrialStatus::crashed);
    sweep();
    EXPECT_EQ(stored(128).status, TrialStatus::crashed);
    sweep({.budget = 1, .retry_failed = true});
    EXPECT_EQ(stored(128).status, TrialStatus::ok);
}

TEST_F(Sweeping, AStoredFailureIsTriedAgainUnderAnotherDriverOrCompiler) {
    invent_failure(TrialStatus::wrong_output).driver_version = "older";
    sweep({.budget = 0});
    EXPECT_EQ(stored(128).status, TrialStatus::ok);
    stored(128).status = TrialStatus::crashed;
    stored(128).compiler_version = "older";
    sweep();
    EXPECT_EQ(stored(128).status, TrialStatus::ok);
}

TEST_F(Sweeping, ATimeoutIsTriedAgainUnderALongerOrAnUnknownLimit) {
    invent_failure(TrialStatus::timed_out).timeout_s = 20;
    sweep({.timeout_s = 20});
    EXPECT_EQ(stored(128).status, TrialStatus::timed_out);
    sweep({.timeout_s = 21});
    EXPECT_EQ(stored(128).status, TrialStatus::ok);
    stored(128).status = TrialStatus::timed_out;
    sweep({.timeout_s = 20});
    EXPECT_EQ(stored(128).status, TrialStatus::ok);
}

TEST_F(Sweeping, AFailureAtAnAwkwardSizeIsTriedAgainOnRequest) {
    sweep();
    stored(64).awkward = AwkwardCheck::failed;
    sweep();
    EXPECT_EQ(stored(64).awkward, AwkwardCheck::failed);
    sweep({.retry_failed = true});
    EXPECT_EQ(stored(64).awkward, AwkwardCheck::passed);
}

TEST_F(Sweeping, AGoodTrialOutlivesAShorterTimeoutButNotAWrongOutput) {
    sweep();
    const Trial good = stored(128);
    spec = kernel("while (bx == 128) ((volatile __global float*)y)[i] = 0;\nif (i < n) y[i] = bx;");
    const SweepResult result = sweep({.timeout_s = 1});
    EXPECT_EQ(stored(128).status, TrialStatus::ok);
    EXPECT_EQ(stored(128).timing, good.timing);
    EXPECT_THAT(result.notes, Contains(HasSubstr("bx=128 keeps its earlier result")));
    EXPECT_EQ(stored(256).status, TrialStatus::wrong_output);
    EXPECT_EQ(result.results.at(0).verdict.value().winner, config(64));
}

}  // namespace
}  // namespace warpfit
