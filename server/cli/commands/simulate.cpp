#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "base/error.hpp"
#include "command.hpp"
#include "formats/recording.hpp"
#include "protocol/core_json.hpp"
#include "search/replay.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

void print_gains(const std::vector<Trial>& tried, const Trial* optimum, std::size_t configs) {
    std::vector<std::vector<std::string>> rows = {{"TRIAL", "TIME", "OPTIMUM/TIME", "CONFIG"}};
    std::optional<double> best;
    for (std::size_t index = 0; index < tried.size(); ++index) {
        const double time = tried[index].timing.time_us;
        if (tried[index].timed() && (!best || time < best)) {
            best = time;
            rows.push_back({std::to_string(index + 1), format_time(time),
                            fmt::format("{:.3f}", time > 0 ? optimum->timing.time_us / time : 1),
                            to_string(tried[index].config)});
        }
    }
    const auto failed = std::ranges::count(tried, false, &Trial::timed);
    std::cout << (best ? format_table(rows) : "")
              << fmt::format("Tried {} of {} configs; {} failed.\n", tried.size(), configs, failed);
}

class Simulate final : public Command {
public:
    Usage usage() override {
        return {
            "simulate",
            "Run the search against recorded results, without a device",
            "warpfit simulate gemm_cache.json --budget 100 --seed 1\n"
            "warpfit simulate h100.json --budget 10 --prior a100.json.gz",
            {{"RECORDING", &path_,
              "A Kernel Tuner cache, T4 results or the output of tune --json; may be gzipped",
              "FILE", true},
             {"--budget", &budget_, "Configs to try (default: until gains dry up)", "N"},
             {"--seed", &seed_, "Seeds the search (default: 0)", "N"},
             {"--batch", &batch_, "Configs chosen before any of their times is known", "N"},
             {"--prior", &priors_, "Results from another device or size; may repeat", "FILE"},
             {"--strategy", &strategy_, "guided (default), random or exhaustive", "NAME"},
             {"--size", &size_, "Which to replay, if the recording has several", "AXIS=N,..."}}};
    }

    int run(const Globals& globals) override {
        if (budget_.value_or(1) < 1 || batch_ < 1) {
            throw InputError(
                fmt::format("{} must be at least 1", batch_ < 1 ? "--batch" : "--budget"));
        }
        const Recording recording = read_chosen_recording();
        const Replay replay(recording.tunables, recording.trials);
        const std::vector<Trial> tried = replay.run(
            {parse_strategy(strategy_), static_cast<std::uint64_t>(seed_), read_priors(recording)},
            {budget_, static_cast<std::size_t>(batch_)});
        const Trial* best = fastest_trial(tried);
        const Trial* optimum = fastest_trial(replay.trials());
        if (globals.json) {
            std::cout << dump_json({{"trials", tried},
                                    {"best", best != nullptr ? Json(*best) : Json()},
                                    {"optimum", optimum != nullptr ? Json(*optimum) : Json()},
                                    {"configs", replay.trials().size()}})
                      << '\n';
        } else {
            print_gains(tried, optimum, replay.trials().size());
        }
        return 0;
    }

private:
    Recording read_chosen_recording() const {
        std::vector<Recording> recordings = read_recordings(path_);
        std::string sizes;
        for (const Recording& recording : recordings) {
            sizes += (sizes.empty() ? "" : "; ") + to_string(recording.size);
        }
        const Size wanted = parse_size(size_);
        std::erase_if(recordings, [&](const Recording& recording) {
            return !std::ranges::includes(recording.size, wanted);
        });
        if (recordings.size() != 1) {
            throw InputError(
                sizes.empty()
                    ? path_ + ": it names no sizes, so --size cannot choose one"
                    : fmt::format("{}: choose one of its sizes with --size: {}", path_, sizes));
        }
        if (recordings[0].trials.empty()) {
            throw InputError(path_ + ": it holds no trials");
        }
        if (recordings[0].interrupted) {
            std::cerr << fmt::format("{} ends early; using its {} complete rows\n", path_,
                                     recordings[0].trials.size());
        }
        return std::move(recordings[0]);
    }

    std::vector<Prior> read_priors(const Recording& target) const {
        std::vector<Prior> priors;
        for (const std::string& path : priors_) {
            for (const Recording& recording : read_recordings(path)) {
                if (std::ranges::find_first_of(recording.tunables, target.tunables, {},
                                               &Tunable::name,
                                               &Tunable::name) == recording.tunables.end()) {
                    std::cerr << fmt::format("{} shares no parameter with {}; ignoring it\n", path,
                                             path_);
                }
                priors.push_back(as_prior(recording.trials));
            }
        }
        return priors;
    }

    std::string path_;
    std::optional<std::int64_t> budget_;
    std::int64_t seed_ = 0;
    std::int64_t batch_ = 1;
    std::vector<std::string> priors_;
    std::string strategy_ = "guided";
    std::string size_;
};

const Registration<Simulate> simulate_registration;

}  // namespace
}  // namespace warpfit::cli
