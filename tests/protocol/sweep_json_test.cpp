#include "protocol/sweep_json.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"

namespace warpfit {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

SweepRequest read_request(const std::string& text) {
    return read_sweep_request(Field::parse_request(text));
}

TEST(SweepJson, ARequestSurvivesTheRoundTrip) {
    const SweepRequest full{.device = "cuda:1",
                            .sizes = {{{"n", 5}}, {{"m", 1}, {"n", std::int64_t{1} << 62}}},
                            .budget = 0,
                            .time_s = 1.5,
                            .timeout_s = 2,
                            .strategy = Strategy::random,
                            .seed = UINT64_MAX,
                            .cache = CacheMode::cold,
                            .timer = Timer::events,
                            .objective = Objective::energy,
                            .retry_failed = true};
    EXPECT_EQ(read_request(dump_json(full)), full);
    EXPECT_EQ(read_request(dump_json(SweepRequest{})), SweepRequest{});
    EXPECT_EQ(read_request("{}"), SweepRequest{});
}

TEST(SweepJson, AWrongRequestIsRefusedWithItsField) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"[]", "must be a JSON object"},
        {R"({"budgit": 3})", R"(budgit: unknown field (did you mean "budget"?))"},
        {R"({"budget": "3"})", "budget: must be a whole number"},
        {R"({"budget": 2.5})", "budget: must be a whole number"},
        {R"({"budget": 18446744073709551615})", "budget: must be a whole number"},
        {R"({"budget": -1})", "budget must be 0 or more"},
        {R"({"seed": -1})", "seed: must be from 0"},
        {R"({"timeout_s": 0})", "timeout must be more than 0"},
        {R"({"time_s": 1e300})", "at most a year"},
        {R"({"strategy": "gided"})", "guided"},
        {R"({"objective": "power"})", "energy"},
        {R"({"retry_failed": 1})", "retry_failed: must be true or false"},
        {R"({"timer": "imported"})", "cupti or events"},
        {R"({"sizes": {"n": 1}})", "sizes: must be a list"},
        {R"({"sizes": [{"n": 1}, {"n": 0}]})", "sizes[1]"},
        {R"({"sizes": [{"n=1,m": 1}]})", "no comma"},
        {R"({"sizes": [7]})", "write a size as"}};
    for (const auto& refused : cases) {
        EXPECT_THAT([&] { read_request(refused.first); },
                    ThrowsMessage<InputError>(HasSubstr(refused.second)))
            << refused.first;
    }
}

TEST(SweepJson, AResultNamesItsBestAndDefaultAndSurvivesTheRoundTrip) {
    const Trial slow{.config = {{"bx", 32}}, .timing = {.time_us = 9}};
    const Trial fast{.config = {{"bx", 64}}, .timing = {.time_us = 3}};
    SweepResult result{.kernel = "blur"};
    const SeriesKey key{"hash", result.device.device_class.key(), {{"n", 8}}};
    result.results = {{key, Verdict{fast.config, slow.config}, slow.config, {slow, fast}},
                      {key, std::nullopt, slow.config, {}}};

    const Json json = result;
    EXPECT_EQ(json["results"][0]["best"]["time_us"], 3);
    EXPECT_EQ(json["results"][0]["default"]["time_us"], 9);
    EXPECT_TRUE(json["results"][1]["best"].is_null());
    const SweepResult back = json;
    EXPECT_EQ(back.results[0].key, key);
    EXPECT_EQ(back.results[0].verdict, result.results[0].verdict);
    EXPECT_EQ(Json(back), json);
}

}  // namespace
}  // namespace warpfit
