// How close the search gets to the optimum of recorded spaces, and what choosing costs.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <exception>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "formats/recording.hpp"
#include "search/replay.hpp"

namespace warpfit {
namespace {

struct Scenario {
    std::string name;
    std::vector<std::size_t> checkpoints;  ///< Without any, the search stops by itself.
    std::size_t batch = 1;
    bool rolling = false;
    bool with_priors = false;
};

Scenario scenario_named(const std::string& name) {
    const std::array<Scenario, 6> scenarios = {{{"serial", {10, 25, 50, 100}},
                                                {"batches", {50, 100}, 16},
                                                {"rolling", {25, 50, 100, 200}, 16, true},
                                                {"priors", {1, 5, 10, 25}, 1, false, true},
                                                {"rolling-priors", {10, 25, 50}, 16, true, true},
                                                {"stop", {}, 16, true}}};
    const auto* found = std::ranges::find(scenarios, name, &Scenario::name);
    if (found == scenarios.end()) {
        throw InputError(fmt::format("unknown scenario \"{}\"", name));
    }
    return *found;
}

struct RecordedSpace {
    std::string name;
    std::string kernel;
    Replay replay;
};

std::vector<RecordedSpace> read_spaces(std::span<const std::string> paths) {
    std::vector<RecordedSpace> spaces;
    for (const std::filesystem::path path : paths) {
        for (Recording& recording : read_recordings(path)) {
            if (fastest_trial(recording.trials) == nullptr) {
                throw InputError(path.string() + ": no trial has a time");
            }
            spaces.push_back({path.stem().stem().string(), recording.kernel,
                              Replay(recording.tunables, std::move(recording.trials))});
        }
    }
    return spaces;
}

/// Optimum over time for each trial; 0 for a failure.
std::vector<double> speeds_of(const std::vector<Trial>& trials, const Replay& replay) {
    const double optimum = fastest_trial(replay.trials())->timing.time_us;
    std::vector<double> speeds(trials.size());
    std::ranges::transform(trials, speeds.begin(), [&](const Trial& trial) {
        return trial.timed() ? optimum / trial.timing.time_us : 0;
    });
    return speeds;
}

/// What random search reaches on average, exactly: each config's speed times the chance that it is
/// the fastest of those drawn.
double random_expectation(const Replay& replay, std::size_t draws) {
    std::vector<double> speeds = speeds_of(replay.trials(), replay);
    std::ranges::sort(speeds, std::greater());
    double expectation = 0;
    double all_missed = 1;
    for (std::size_t rank = 0; rank < speeds.size(); ++rank) {
        const double hit =
            std::min(1.0, static_cast<double>(draws) / static_cast<double>(speeds.size() - rank));
        expectation += all_missed * hit * speeds[rank];
        all_missed *= 1 - hit;
    }
    return expectation;
}

/// Means over the seeds: optimum/best at each checkpoint, the same for random search, the number
/// of trials, and seconds of CPU.
std::vector<double> measure(const Scenario& scenario, const RecordedSpace& space,
                            const std::vector<RecordedSpace>& all, int first_seed, int seeds) {
    SearchOptions options;
    for (const RecordedSpace& other : all) {
        if (scenario.with_priors && &other != &space && other.kernel == space.kernel) {
            options.priors.push_back(as_prior(other.replay.trials()));
        }
    }
    Pace pace{std::nullopt, scenario.batch, scenario.rolling};
    if (!scenario.checkpoints.empty()) {
        pace.budget = scenario.checkpoints.back();
    }
    const std::size_t marks = std::max<std::size_t>(scenario.checkpoints.size(), 1);
    std::vector<double> row(2 * marks + 2);
    for (int seed = first_seed; seed < first_seed + seeds; ++seed) {
        options.seed = seed;
        const std::clock_t start = std::clock();
        const std::vector<Trial> tried = space.replay.run(options, pace);
        row[2 * marks + 1] += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / seeds;
        row[2 * marks] += static_cast<double>(tried.size()) / seeds;
        const std::vector<double> speeds = speeds_of(tried, space.replay);
        for (std::size_t mark = 0; mark < marks; ++mark) {
            const std::size_t count =
                pace.budget ? std::min(scenario.checkpoints[mark], tried.size()) : tried.size();
            row[mark] += std::ranges::max(std::span(speeds).first(count)) / seeds;
            row[marks + mark] += random_expectation(space.replay, count) / seeds;
        }
    }
    return row;
}

void print_row(const std::string& name, const std::vector<double>& row) {
    fmt::print("{:<22}", name);
    for (const double value : row) {
        fmt::print("{:>9.3f}", value);
    }
    fmt::print("\n");
}

void report(const Scenario& scenario, const std::vector<RecordedSpace>& spaces, int first_seed,
            int seeds) {
    fmt::print("{:<22}", scenario.name);
    for (const std::string strategy : {"at", "rand"}) {
        for (const std::size_t checkpoint : scenario.checkpoints) {
            fmt::print("{:>9}", strategy + std::to_string(checkpoint));
        }
        fmt::print("{}", scenario.checkpoints.empty() ? fmt::format("{:>6}End", strategy) : "");
    }
    fmt::print("{:>9}{:>9}\n", "trials", "cpu_s");
    std::vector<double> mean;
    for (const RecordedSpace& space : spaces) {
        const std::vector<double> row = measure(scenario, space, spaces, first_seed, seeds);
        print_row(space.name, row);
        mean.resize(row.size());
        for (std::size_t column = 0; column < row.size(); ++column) {
            mean[column] += row[column] / static_cast<double>(spaces.size());
        }
    }
    print_row("mean", mean);
}

}  // namespace
}  // namespace warpfit

int main(int argc, char** argv) try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() < 4 || std::stoi(words[2]) < 1) {
        throw warpfit::InputError(
            "usage: search_quality serial|batches|rolling|priors|rolling-priors|stop FIRST_SEED "
            "SEEDS RECORDING...");
    }
    warpfit::report(warpfit::scenario_named(words[0]),
                    warpfit::read_spaces(std::span(words).subspan(3)), std::stoi(words[1]),
                    std::stoi(words[2]));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
