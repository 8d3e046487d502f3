#include "formats/recording.hpp"

#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>
#include <random>
#include <set>

#include "base/error.hpp"
#include "formats/foreign_names.hpp"
#include "support/places.hpp"

namespace warpfit {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

const std::string cache = R"({"device_name": "Card", "kernel_name": "k", "problem_size": [8, 4],
"tune_params_keys": ["x", "T"], "tune_params": {"x": [64, 32, 16], "T": ["a}\"", [1, 2]]},
"cache": {
"64,a": {"x": 64, "T": "a}\"", "time": 1.5, "times": [1, 2], "W": NaN, "timestamp": "1"},
"32,a": {"x": 32, "T": "a}\"", "time": "CompilationFailedConfig", "timestamp": "2"},
"128,b": {"x": 128, "T": [1, 2], "time": 1e20, "timestamp": "3"}}
})";

Recording parse(std::string_view text) { return parse_recordings(text, "r.json").at(0); }

void expect_refused(std::string_view text, const std::string& message) {
    EXPECT_THAT([&] { parse(text); }, ThrowsMessage<InputError>(HasSubstr(message)));
}

std::string t4(const std::string& members) {
    return R"({"results": [{"configuration": {"x": 1}, )" + members + "}]}";
}

TEST(Recording, AKernelTunerCacheKeepsItsOrderTimesAndFailures) {
    const Recording recording = parse("\xEF\xBB\xBF" + cache);
    EXPECT_EQ(recording.kernel, "k");
    EXPECT_EQ(recording.device, "Card");
    EXPECT_THAT(recording.extents, ElementsAre(8, 4));
    EXPECT_FALSE(recording.interrupted);
    EXPECT_THAT(recording.tunables.at(0).values,
                ElementsAre(Scalar(64), Scalar(32), Scalar(16), Scalar(128)));
    ASSERT_EQ(recording.trials.size(), 3);
    EXPECT_EQ(recording.trials[0].timing, (Timing{1500, 1000, 2000, 2}));
    EXPECT_EQ(recording.trials[1].status, TrialStatus::compile_failed);
    EXPECT_EQ(recording.trials[2].status, TrialStatus::crashed);
    EXPECT_EQ(recording.trials[2].config.at("T"), Scalar("[1,2]"));
}

TEST(Recording, ACacheCutAtAnyByteKeepsItsCompleteRows) {
    const std::vector<Trial> all = parse(cache).trials;
    const std::size_t first_row = cache.find("\n\"64,a\"");
    for (std::size_t length = 0; length < first_row; length += 7) {
        expect_refused(cache.substr(0, length), "r.json: not valid JSON");
    }
    for (std::size_t length = first_row; length < cache.size(); ++length) {
        const Recording recording = parse(cache.substr(0, length));
        const int rows = (length >= cache.find("\"1\"}") + 4) +
                         (length >= cache.find("\"2\"}") + 4) +
                         (length >= cache.find("\"3\"}") + 4);
        EXPECT_TRUE(recording.interrupted);
        EXPECT_EQ(recording.trials, std::vector(all.begin(), all.begin() + rows)) << length;
    }
}

TEST(Recording, ANumberIsTheSameInEverySpelling) {
    const auto row = [](const std::string& x, const std::string& time) {
        return parse(R"({"cache": {"1": {"x": )" + x + R"(, "v": [)" + x + R"(], "time": )" + time +
                     R"(}}, "tune_params_keys": ["x", "v"], "tune_params": {"x": [], "v": []}})")
            .trials.at(0);
    };
    for (const char* spelling : {"16.0", "1.6e1", R"("16")", R"(" 16.00")", R"("+1.6E+1")"}) {
        EXPECT_EQ(row(spelling, spelling), row("16", "16")) << spelling;
    }
    EXPECT_EQ(row(R"("0.50")", "1").config.at("x"), Scalar(0.5));
    EXPECT_EQ(row(R"("9007199254740993")", "1").config.at("x"), Scalar(9007199254740993));
    EXPECT_EQ(row(R"("16f")", "1").config.at("x"), Scalar("16f"));
    EXPECT_EQ(row(R"("inf")", "1").config.at("x"), Scalar("inf"));
}

TEST(Recording, AnIntervalComesFromTheSamplesOrIsAbsent) {
    const auto timing = [](const std::string& runs) {
        return parse(
                   t4(R"("invalidity": "correct", "measurements": [{"name": "time", "value": "2"}],
                           "times": {"runtimes": )" +
                      runs + "}"))
            .trials.at(0)
            .timing;
    };
    EXPECT_EQ(timing(R"([3, "1", 2])"), (Timing{2000, 1000, 3000, 3}));
    EXPECT_EQ(timing("[2]"), (Timing{2000, 0, 0, 1}));
    EXPECT_EQ(timing("[1000, 3000]"), (Timing{2000, 0, 0, 2}));
}

TEST(Recording, WordsAndStringsMayStraddleTheBlocksInWhichAFileIsRead) {
    const std::vector<Trial> trials = parse(cache).trials;
    for (std::size_t before = cache.find("a}\\\"\", \"time\""); before < cache.find("NaN") + 4;
         before += 2) {
        EXPECT_EQ(parse(std::string(65536 - before, ' ') + cache).trials, trials) << before;
    }
}

TEST(ForeignNames, ADeviceKeepsItsVendorAndStaysApartFromOthersInAnyScript) {
    for (const char* name : {"MI250X", "gemm_MI300A_T4", "W7800", "gfx90a:xnack-", "AMD Radeon"}) {
        EXPECT_EQ(device_class_for(name).backend, Backend::hip) << name;
    }
    EXPECT_EQ(device_class_for("Intel(R) Arc(TM) A770").backend, Backend::opencl);
    EXPECT_EQ(device_class_for("NVIDIA A100").key(), "cuda/unknown/nvidia-a100/0");
    std::set<std::string> keys;
    for (const char* name : {"昇腾 910", "寒武纪 910", "Эльбрус 910", "910"}) {
        keys.insert(parse_device_key(device_class_for(name).key()).key());
    }
    EXPECT_EQ(keys.size(), 4);
}

TEST(Recording, AProblemSizeMayBeANumberAFormulaOrAbsent) {
    const auto extents = [](const std::string& member) {
        return parse("{" + member + R"("tune_params_keys": [], "cache": {}})").extents;
    };
    EXPECT_THAT(extents(R"("problem_size": 1e3,)"), ElementsAre(1000));
    EXPECT_THAT(extents(R"("problem_size": ["4096", 2],)"), ElementsAre(4096, 2));
    EXPECT_THAT(extents(R"("problem_size": "4 * n",)"), ElementsAre());
    EXPECT_THAT(extents(R"("problem_size": "n",)"), ElementsAre());
    EXPECT_THAT(extents(R"("problem_size": [4, "n"],)"), ElementsAre());
    EXPECT_THAT(extents(""), ElementsAre());
}

TEST(Recording, T4TimesComeFromTheMeasurementInItsUnitOrElseFromTheRuns) {
    const auto time_us = [](const std::string& members) {
        return parse(t4(R"("invalidity": "correct", )" + members)).trials.at(0).timing.time_us;
    };
    EXPECT_EQ(time_us(R"("measurements": [{"name": "time", "value": 2, "unit": "s"}])"), 2e6);
    EXPECT_EQ(time_us(R"("times": {"runtimes": [1, 3]}, "objectives": ["GB/s"],
                         "measurements": [{"name": "GB/s", "value": 9}])"),
              2000);
    EXPECT_EQ(parse(t4(R"("invalidity": "timeout")")).trials.at(0).status, TrialStatus::timed_out);
}

TEST(Recording, TheOutputOfTuneGivesARecordingForEachSize) {
    const auto recordings = parse_recordings(
        R"({"kernel": "k", "device": {"id": "cuda:0", "key": "cuda/sm_90/h/1"}, "results": [
            {"size": {"n": 1}, "trials": [{"config": {"x": 4}, "status": "ok", "time_us": 2},
                                          {"config": {"x": 2}, "status": "crashed", "time_us": null}]},
            {"size": {"n": 9}, "trials": []}]})",
        "r.json");
    ASSERT_EQ(recordings.size(), 2);
    EXPECT_EQ(recordings[0].device_key, "cuda/sm_90/h/1");
    EXPECT_EQ(recordings[0].trials.at(0).timing.time_us, 2);
    EXPECT_THAT(recordings[0].tunables.at(0).values, ElementsAre(Scalar(2), Scalar(4)));
    EXPECT_EQ(recordings[1].size, (Size{{"n", 9}}));
}

TEST(Recording, AnErrorNamesTheFileTheFieldAndTheCause) {
    expect_refused("[1]", "r.json: not a Kernel Tuner cache");
    expect_refused(R"({"tune_params_keys": ["x"], "tune_params": {"x": [1]}, "cache": {"1": {}}})",
                   "r.json: cache[\"1\"]: key 'x' not found");
    expect_refused(t4(R"("invalidity": "odd")"), "r.json: results[0]: unknown invalidity \"odd\"");
    expect_refused(t4(R"("invalidity": "correct")"), "neither a measured time nor runtimes");
    expect_refused(t4(R"("invalidity": "correct", "times": {"runtimes": [-1]})"),
                   "x=1 has an impossible time");
    expect_refused(t4(R"("invalidity": "compile"}, {"configuration": {}, "invalidity": "compile")"),
                   "other parameters than the first");
    expect_refused(R"({"metadata": {"timeunit": "days"}, "results": []})", "unit of time \"days\"");
}

TEST(Recording, ADamagedCacheIsReadOrRefusedAsBadInput) {
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 300; ++round) {
        std::string text = cache;
        text[random() % text.size()] = "{}[]\",:0x"[random() % 9];
        try {
            EXPECT_LE(parse(text).trials.size(), 3);
        } catch (const InputError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 100);
}

TEST(Recording, GzipIsUnpackedUpToTheLimitAndDamageIsNamed) {
    const testing::ScratchFolder folder;
    const auto path = folder.path() / "r.json.gz";
    const std::string text = cache + std::string(1 << 20, ' ');
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, text.data(), text.size());
    gzclose(file);
    EXPECT_EQ(read_recordings(path).at(0).trials, parse(cache).trials);
    EXPECT_THAT([&] { read_recordings(path, 1 << 20); },
                ThrowsMessage<InputError>(HasSubstr("larger than the limit of 1 MiB")));
    std::filesystem::resize_file(path, 100);
    EXPECT_THAT([&] { read_recordings(path); },
                ThrowsMessage<InputError>(HasSubstr("damaged gzip")));
    EXPECT_THROW(read_recordings(folder.path()), InputError);
}

TEST(Recording, OtherToolsOwnFilesReadAndACacheAgreesWithItsT4Twin) {
    const auto folder = testing::reference_data("formats");
    if (!folder) {
        GTEST_SKIP() << "the reference data is not here";
    }
    const auto read = [&](const char* name) { return read_recordings(*folder / name).at(0); };
    const Recording original = read("kernel_tuner_cache/convolution_A6000_original.json.gz");
    const Recording twin = read("t4/convolution_A6000_original_T4.json.gz");
    EXPECT_THAT(original.extents, ElementsAre(4096, 4096));
    EXPECT_DOUBLE_EQ(original.trials.at(0).timing.time_us, 6288.288041949272);
    EXPECT_TRUE(std::ranges::equal(original.trials, twin.trials, [](const auto& a, const auto& b) {
        return a.config == b.config && a.status == b.status && a.timing == b.timing;
    }));
    EXPECT_EQ(read("kernel_tuner_cache/test_cache_file.json").trials.size(), 15);
    EXPECT_EQ(read("t4/ktt_SimulationInput_converted.json").trials.at(0).timing.time_us, 96.256);
}

}  // namespace
}  // namespace warpfit
