#include "baseline/baseline.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "support/places.hpp"

namespace warpfit {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class BaselineFile : public ::testing::Test {
protected:
    static BaselineEntry entry(const std::string& kernel, std::int64_t n, double time_us) {
        return {kernel,
                "cuda/sm_90/h100/132",
                {{"n", n}},
                {{"bx", std::int64_t{64}}},
                BaselineTime{time_us, 0.02, Timer::cupti},
                ResourceUse{0, 2.0 / 3}};
    }
    std::string text() const { return read_file(file, 1 << 20); }

    testing::ScratchFolder folder;
    std::filesystem::path file = folder.path() / "my baseline.json";
};

TEST_F(BaselineFile, VersionOneIsReadAndWrittenAsItWas) {
    const char* fixture = "tests/fixtures/baseline-v1.json";
    const Baseline baseline = read_baseline(fixture);
    ASSERT_EQ(baseline.size(), 3);
    const BaselineEntry* timed =
        find_entry(baseline, "blur", "cuda/sm_90/h100/132", {{"nx", 64}, {"ny", 8}});
    ASSERT_NE(timed, nullptr);
    EXPECT_EQ(timed->time.value().time_us, 12.34);
    EXPECT_EQ(timed->resources.value().occupancy, 0.75);
    save_baseline(file, baseline, OtherSizes::drop);
    EXPECT_EQ(text(), read_file(fixture, 1 << 20));
}

TEST_F(BaselineFile, NoiseChangesNoLineAndOtherKernelsStay) {
    save_baseline(file, {entry("b", 1, 100), entry("a", 2, 100), entry("a", 1, 100)},
                  OtherSizes::drop);
    const std::string before = text();
    save_baseline(file, {entry("a", 1, 101.5)}, OtherSizes::keep);
    EXPECT_EQ(text(), before);
    save_baseline(file, {entry("a", 1, 90)}, OtherSizes::drop);
    const Baseline after = read_baseline(file);
    ASSERT_EQ(after.size(), 2);
    EXPECT_EQ(after[0].time.value().time_us, 90);
    EXPECT_EQ(after[1].kernel, "b");
}

TEST_F(BaselineFile, AnEditorsBomAndLineEndsAreRead) {
    write_file(file, "\xEF\xBB\xBF{\"warpfit_baseline\": 1,\r\n\"entries\": [\r\n]}\r\n");
    EXPECT_TRUE(read_baseline(file).empty());
}

TEST_F(BaselineFile, AnotherFileIsNamedAndNeverReplaced) {
    for (
        const auto& [content, cause] :
        {std::pair(R"({"name": "k"})", "not a baseline"),
         std::pair(R"({"warpfit_baseline": 2})", "reads version 1"),
         std::pair("{\n<<<<<<< HEAD", "line 2"),
         std::pair(
             R"({"warpfit_baseline": 1, "entries": [{"kernel": "k", "device": "sm_90", "spill_bytes": 0, "occupancy_percent": 150}]})",
             "entries[0].occupancy_percent")}) {
        write_file(file, content);
        EXPECT_THAT([&] { save_baseline(file, {entry("a", 1, 1)}, OtherSizes::keep); },
                    ThrowsMessage<InputError>(
                        ::testing::AllOf(HasSubstr("my baseline.json"), HasSubstr(cause))));
        EXPECT_EQ(text(), content);
    }
}

TEST_F(BaselineFile, ADamagedOneIsReadOrRefused) {
    const std::string sound = read_file("tests/fixtures/baseline-v1.json", 1 << 20);
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 300; ++round) {
        std::string damaged = sound;
        damaged[random() % damaged.size()] = sound[random() % sound.size()];
        write_file(file, damaged);
        try {
            EXPECT_EQ(read_baseline(file).size(), 3);
        } catch (const InputError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace warpfit
