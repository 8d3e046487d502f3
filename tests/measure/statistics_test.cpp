#include "measure/statistics.hpp"

#include <gtest/gtest.h>

#include <random>

namespace warpfit {
namespace {

/// The share of intervals that hold the true median, over samples that are skewed as times are.
double coverage(int sample_count) {
    constexpr int intervals = 4000;
    std::mt19937_64 random(sample_count);
    std::lognormal_distribution<double> time_us(0, 0.5);  // Its median is 1.
    int covered = 0;
    for (int interval = 0; interval < intervals; ++interval) {
        std::vector<double> samples(sample_count);
        for (double& sample : samples) {
            sample = time_us(random);
        }
        const Timing timing = summarise(samples);
        covered += timing.low_us <= 1 && 1 <= timing.high_us ? 1 : 0;
    }
    return 1.0 * covered / intervals;
}

TEST(Statistics, TheIntervalHoldsTheTrueMedian95TimesIn100AndIsNoWiderThanItMustBe) {
    // From the binomial distribution: the narrowest symmetric pair of ranks that reaches 95%.
    for (const auto& [samples, exact] : {std::pair{6, 0.9688},
                                         {7, 0.9844},
                                         {9, 0.9609},
                                         {17, 0.9510},
                                         {41, 0.9725},
                                         {100, 0.9648}}) {
        EXPECT_NEAR(coverage(samples), exact, 0.01) << samples << " samples";
    }
}

}  // namespace
}  // namespace warpfit
