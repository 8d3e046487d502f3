#include "report/report.hpp"

#include <cmath>
#include <random>

#include "report/importance.hpp"
#include "report/overview.hpp"
#include "report/summary.hpp"
#include "store/stored_kernel.hpp"

namespace warpfit {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Trial measured(std::int64_t bx, double low_us, double time_us, double high_us) {
    Trial trial = timed(bx, 1, time_us);
    trial.timing = {time_us, low_us, high_us, 20};
    return trial;
}

std::vector<std::string> warnings(const Json& analysis) {
    std::vector<std::string> topics;
    for (const Json& flag : analysis.at("trust")) {
        if (flag.at("level") == "warning") {
            topics.push_back(flag.at("topic"));
        }
    }
    return topics;
}

class Report : public StoredKernel {
protected:
    /// Concludes a sweep with these times for bx = 8 (the default), 16 and 32.
    std::int64_t sweep(const SeriesKey& where, const std::array<double, 3>& times_us) {
        std::vector<Trial> trials;
        trials.reserve(times_us.size());
        for (const double us : times_us) {
            trials.push_back(timed(8 << trials.size(), 1, us));
        }
        const auto best = std::ranges::min_element(times_us) - times_us.begin();
        const std::int64_t id = store.open_series(where).id;
        store.conclude(id, trials, {trials[best].config, trials[0].config});
        return id;
    }

    SeriesKey on(const std::string& device, std::int64_t n = 64, Timer timer = Timer::events) {
        return {.kernel_hash = spec.hash, .device_key = device, .size = {{"n", n}}, .timer = timer};
    }

    Json analysis(ReportQuery query = {}) {
        query.kernel = "fill";
        return report_document(store, query).at("analysis");
    }
};

TEST(Gain, IsSignificantOnlyWhereTheIntervalsAreApart) {
    const auto clear = gain(measured(8, 9, 10, 11), measured(16, 18, 20, 22)).value();
    EXPECT_DOUBLE_EQ(clear.ratio, 2);
    EXPECT_DOUBLE_EQ(clear.low, 18.0 / 11);
    EXPECT_DOUBLE_EQ(clear.high, 22.0 / 9);
    EXPECT_EQ(clear.significant, true);
    EXPECT_EQ(gain(measured(8, 9, 10, 11), measured(16, 10, 11, 12))->significant, false);
    EXPECT_EQ(gain(timed(8, 1, 10), timed(16, 1, 20))->significant, std::nullopt);
    EXPECT_FALSE(gain(timed(8, 1, 10), timed(16, 1, 0, TrialStatus::crashed)));
}

TEST(Importance, GivesNoCreditToAParameterThatWasOnlyTriedAlongsideAGoodOne) {
    std::mt19937 random(7);
    std::normal_distribution noise(0.0, 0.01);
    const std::vector<Scalar> values = {std::int64_t{0}, std::int64_t{1}};
    TrialTable table{{{"companion", values}, {"cause", values}}};
    for (int i = 0; i < 400; ++i) {
        const std::uint32_t cause = random() % 2;
        table.config[0].codes.push_back(random() % 10 == 0 ? 1 - cause : cause);
        table.config[1].codes.push_back(cause);
        table.rows.push_back({.timing = {std::exp(cause + noise(random))}});
    }
    const std::vector<Effect> effects = importance(table);
    ASSERT_EQ(effects.size(), 2);
    EXPECT_EQ(effects[0].name, "cause");
    EXPECT_GT(effects[0].share, 0.97);
    EXPECT_LT(effects[1].share, 0.01);
}

TEST_F(Report, HasNoAnalysisBeforeATrialAndNamesWhatExistsForAWrongQuery) {
    EXPECT_TRUE(analysis().is_null());
    sweep(key, {3, 2, 1});
    EXPECT_THAT([&] { analysis({.size = {{"n", 5}}}); },
                ::testing::ThrowsMessage<NotFound>(HasSubstr("at n=64")));
    EXPECT_THROW(report_document(store, {.kernel = "full"}), NotFound);
}

TEST_F(Report, GivesEachTrialBackFromItsColumns) {
    Trial first = measured(32, 4, 5, 6);
    first.launch = {.grid = {2}, .block = {32, 2}, .shared_bytes = 100};
    first.resources = {.registers = 40, .static_shared = 28, .spill_bytes = 16};
    first.occupancy = 0.5;
    first.limiters = {"registers", "warps"};
    Trial second = timed(8, 2, 0, TrialStatus::compile_failed);
    second.reason = "error: \"x\"\nnote";
    store.put_trials(series, {first, second});

    const Json trials = analysis().at("trials");
    const auto row = [&](std::size_t trial) {
        Json cells;
        for (const auto& [name, column] : trials.at("columns").items()) {
            const std::size_t code =
                column.contains("codes") ? column.at("codes").at(trial).get<std::size_t>() : trial;
            if (const Json& value = column.at("values").at(code); !value.is_null()) {
                cells[name] = value;
            }
        }
        return cells;
    };
    EXPECT_EQ(row(0), Json::parse(R"({"status": "ok", "time_us": 5, "low_us": 4, "high_us": 6,
        "block": "32x2", "grid": "2", "threads": 64, "registers": 40, "spill_bytes": 16,
        "shared_bytes": 128, "occupancy": 0.5, "limiter": "registers,warps"})"));
    EXPECT_EQ(row(1), (Json{{"status", "compile_failed"}, {"reason", second.reason}}));
    EXPECT_EQ(trials.at("config").at(1),
              Json::parse(R"({"name": "bx", "values": [8, 32], "codes": [1, 0]})"));
}

TEST_F(Report, WarnsOfAnUnfinishedSweepWrongOutputAndForeignLoad) {
    Trial crowded = timed(8, 1, 2);
    crowded.contended = true;
    store.put_trials(series, {crowded, timed(16, 1, 0, TrialStatus::wrong_output)});
    EXPECT_THAT(warnings(analysis()), ElementsAre("unfinished", "output", "contention"));
    sweep(key, {3, 2, 1});
    EXPECT_THAT(warnings(analysis()), ElementsAre());
}

TEST_F(Report, ComparesEveryBackEndAndDeviceOnceAndRanksOnlyLikeTimes) {
    const auto cuda = sweep(on("cuda/sm_90/h100/132", 64, Timer::cupti), {4, 2, 1});
    sweep(on("hip/sm_90/h100/132"), {9, 9.5, 10});
    const auto hip = sweep(on("hip/sm_90/h100/132", 64, Timer::cupti), {1, 2, 3});
    const auto opencl = sweep(on("opencl/gpu/h100/132"), {8, 4, 2});
    sweep(on("opencl/cpu/some-cpu/2", 2), {1, 2, 3});
    const auto cpu = sweep(on("opencl/cpu/some-cpu/2", 32), {1, 2, 3});

    std::map<std::int64_t, Json> with;
    const Json all = analysis({.series = cuda}).at("comparisons");
    for (const Json& comparison : all) {
        with[comparison.at("series")] = comparison;
    }
    ASSERT_EQ(all.size(), 3);
    EXPECT_EQ(with.at(hip).at("comparable"), true);
    EXPECT_EQ(with.at(hip).at("rank_correlation"), -1);
    EXPECT_EQ(with.at(hip).at("our_best_there"), 3);
    EXPECT_EQ(with.at(hip).at("their_best_here"), 4);
    EXPECT_EQ(with.at(opencl).at("comparable"), false);
    EXPECT_EQ(with.at(opencl).at("rank_correlation"), 1);
    EXPECT_EQ(with.at(cpu).at("same_size"), false);
}

TEST_F(Report, ComparesWithAnEarlierVersionAndCallsThatOneStale) {
    const auto before = sweep(key, {3, 2, 1});
    spec = fill_spec("fill", "2");
    store.put_kernel(spec);
    const auto after = sweep(on(key.device_key), {1, 2, 3});

    const Json now = analysis();
    EXPECT_EQ(now.at("series").at("id"), after);
    EXPECT_EQ(now.at("comparisons").at(0).at("series"), before);
    EXPECT_EQ(now.at("comparisons").at(0).at("differs_in"), "version");
    EXPECT_THAT(warnings(analysis({.version = key.kernel_hash.substr(0, 8)})),
                ElementsAre("stale"));
}

TEST_F(Report, IsOfTheSpecsSizeAndSaysWhatItsWinnerCostsAtTheOthers) {
    const auto large = sweep(on(key.device_key, 4096), {10, 20, 30});
    sweep(key, {3, 2, 1});
    const auto small = sweep(on(key.device_key, 8), {4, 2, 1});
    Json outcomes = analysis().at("across_sizes");
    EXPECT_EQ(outcomes.at(0).at("loss").at("text").at("whole"), "same config");
    EXPECT_EQ(outcomes.at(2).at("loss").at("text").at("whole"), "3.00x (no interval)");
    for (Json& outcome : outcomes) {
        outcome.erase("loss");
    }
    EXPECT_EQ(outcomes, (Json{{{"series", small}, {"slowdown", 1}},
                              {{"series", series}, {"slowdown", 1}},
                              {{"series", large}, {"slowdown", 3}}}));
}

TEST_F(Report, QuotesNoLogOfAnyVersionOfAPrivateKernel) {
    std::vector<Trial> trials = {timed(8, 1, 0, TrialStatus::compile_failed),
                                 timed(16, 1, 0, TrialStatus::crashed), timed(32, 1, 1)};
    trials[0].reason = trials[1].reason = "error: x = trade_secret(y);";
    store.conclude(series, trials, {trials[2].config, trials[0].config, trials[1].config});
    const auto whole = [&] { return dump_json(report_document(store, {.kernel = "fill"})); };
    EXPECT_THAT(whole(), HasSubstr("trade_secret"));

    for (const char* body : {"1", "trade_secret(2)"}) {
        SpecFiles files = fill_spec("fill", body).files;
        files.text.insert(1, R"("private": true, )");
        store.put_kernel(parse_spec(files));
        EXPECT_THAT(whole(), HasSubstr("withheld"));
        EXPECT_THAT(whole(), Not(HasSubstr("trade_secret")));
    }
}

TEST_F(Report, GivesCodeThatLaunchesTheWinner) {
    Trial winner = timed(32, 2, 1);
    winner.launch = {.grid = {3}, .block = {32}, .shared_bytes = 65536};
    const auto code = [&](const std::string& device) {
        const auto id = store.open_series(on(device)).id;
        store.conclude(id, {winner}, {winner.config, winner.config});
        return analysis({.series = id}).at("code").at(0).at("text").get<std::string>();
    };
    EXPECT_EQ(code("cuda/sm_90/h100/132"),
              "#define ROWS 2\n"
              "cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);\n"
              "dim3 grid(3, 1, 1), block(32, 1, 1);\n"
              "fill<<<grid, block, 65536, stream>>>(x);");
    EXPECT_THAT(code(key.device_key), HasSubstr("global[] = {96, 1, 1}, local[] = {32, 1, 1}"));
}

TEST_F(Report, OverviewAveragesTheGainOverSizes) {
    sweep(key, {2, 2, 1});
    sweep(on(key.device_key, 8), {8, 2, 1});
    const Json device = overview_document(store).at("kernels").at(0).at("devices").at(0);
    EXPECT_DOUBLE_EQ(device.at("gain_over_default"), 4);
    EXPECT_EQ(device.at("sizes").at(0).at("size"), (Json{{"n", 8}}));
}

}  // namespace
}  // namespace warpfit
