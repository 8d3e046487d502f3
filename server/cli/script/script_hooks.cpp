#include "script/script_hooks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/stopwatch.hpp"
#include "measure/statistics.hpp"
#include "tune/running/device_runner.hpp"
#include "tune/running/timing_policy.hpp"

namespace warpfit::cli {
namespace {

std::optional<double> cost_in(const Json& cost) {
    return cost.is_null() ? std::nullopt : std::optional(cost.get<double>());
}

/// Those of the configs that the space holds.
std::vector<Point> points_in(const Space& space, const Json& configs) {
    std::vector<Point> points;
    for (const Json& config : configs) {
        if (auto point = space.find(config.get<Config>()); point && space.contains(*point)) {
            points.push_back(std::move(*point));
        }
    }
    return points;
}

/// Tries the configs that the script names, in its order.
class ChosenSearch final : public Search {
public:
    ChosenSearch(Space space, Conversation& conversation)
        : space_(std::move(space)), conversation_(conversation) {}

    std::vector<Point> ask(std::size_t count) override {
        std::vector<Point> points;
        while (points.size() < count) {
            const Json configs = conversation_.ask("choose", {{"count", count - points.size()}});
            if (configs.empty()) {
                break;
            }
            std::ranges::move(points_in(space_, configs), std::back_inserter(points));
        }
        return points;
    }

    void tell(const Point&, std::optional<double>, std::optional<CompiledFacts>) override {}
    bool converged() const override { return false; }
    bool has_listed_space() const override { return true; }

private:
    Space space_;
    Conversation& conversation_;
};

/// One of warpfit's searches, which tries `first` before its own choices. If `latest_cost` is not
/// null, it learns that in place of a trial's time.
class SteeredSearch final : public Search {
public:
    SteeredSearch(const Space& space, const SearchOptions& options, std::vector<Point> first,
                  const std::optional<double>* latest_cost)
        : space_(space),
          inner_(make_search(space_, options)),
          first_(std::move(first)),
          latest_cost_(latest_cost) {}

    void learn(const Point& point, std::optional<double> cost, std::optional<CompiledFacts> facts) {
        if (space_.contains(point) && told_.insert(point).second) {
            inner_->tell(point, cost, facts);
        }
    }

    std::vector<Point> ask(std::size_t count) override {
        std::vector<Point> points;
        for (; points.size() < count && !first_.empty(); first_.pop_back()) {
            points.push_back(first_.back());
        }
        if (points.size() < count) {
            std::ranges::move(inner_->ask(count - points.size()), std::back_inserter(points));
        }
        return points;
    }

    void tell(const Point& point, std::optional<double> time,
              std::optional<CompiledFacts> facts) override {
        learn(point, latest_cost_ != nullptr ? *latest_cost_ : time, facts);
    }

    bool converged() const override { return first_.empty() && inner_->converged(); }
    bool has_listed_space() const override { return inner_->has_listed_space(); }

private:
    Space space_;
    std::unique_ptr<Search> inner_;
    std::vector<Point> first_;
    const std::optional<double>* latest_cost_;
    std::set<Point> told_;
};

}  // namespace

SweepHooks ScriptHooks::hooks() {
    SweepHooks hooks{.resume = std::bind_front(&ScriptHooks::resume, this)};
    if (job_.contains("search")) {
        hooks.make_search = std::bind_front(&ScriptHooks::search, this);
    }
    if (job_.value("generates", false)) {
        hooks.edit_request = std::bind_front(&ScriptHooks::edit, this);
    }
    if (job_.contains("timing")) {
        hooks.time = std::bind_front(&ScriptHooks::time, this);
        hooks.on_trial = [this](const Trial& trial) {
            latest_cost_ = cost_in(conversation_.ask("record", {{"trial", trial}}));
        };
    }
    return hooks;
}

void ScriptHooks::resume(const DeviceInfo& device, std::vector<Trial>& stored) {
    std::vector<Config> configs(stored.size());
    std::ranges::transform(stored, configs.begin(), &Trial::config);
    const auto kept = conversation_.ask("resume", {{"device", device}, {"stored", configs}})
                          .get<std::set<Config>>();
    std::erase_if(stored, [&](const Trial& trial) { return !kept.contains(trial.config); });
}

std::unique_ptr<Search> ScriptHooks::search(const Space& space, SearchOptions options) {
    const Json& wish = job_.at("search");
    if (wish.value("chooses", false)) {
        return std::make_unique<ChosenSearch>(space, conversation_);
    }
    if (!wish.value("by_time", true)) {
        options.priors.clear();
    }
    auto steered = std::make_unique<SteeredSearch>(
        wish.contains("among") ? Space(space.tunables(), points_in(space, wish.at("among")))
                               : space,
        options, points_in(space, wish.value("first", Json::array())),
        job_.contains("timing") ? &latest_cost_ : nullptr);
    for (const Json& known : wish.value("known", Json::array())) {
        if (const auto point = space.find(known.at("config").get<Config>())) {
            steered->learn(*point, cost_in(known.at("cost")), std::nullopt);
        }
    }
    return steered;
}

void ScriptHooks::edit(const Config& config, CompileRequest& request) {
    const Json reply = conversation_.ask("generate", {{"config", config}});
    reply.at("source").get_to(request.files.at(request.file));
    reply.at("entry").get_to(request.entry);
    request.defines = reply.at("defines").get<Config>();
}

void ScriptHooks::check_outputs(DeviceRunner& runner, Trial& trial) {
    const std::filesystem::path folder =
        std::filesystem::path(job_.at("folder").get<std::string>()) / runner.device().id;
    runner.worker().save_arrays(job_.at("outputs").get<std::vector<std::size_t>>(), folder);
    if (!conversation_.ask("check", {{"folder", folder.string()}}).get<bool>()) {
        trial.status = TrialStatus::wrong_output;
        trial.reason = "its output fails the script's check";
    }
}

void ScriptHooks::time(DeviceRunner& runner, Trial& trial, std::optional<double> threshold_us) {
    const Stopwatch clock;
    const double cold_us = runner.verify(trial);
    if (trial.status == TrialStatus::ok && job_.contains("outputs")) {
        check_outputs(runner, trial);
    }
    if (trial.status != TrialStatus::ok) {
        return;
    }
    const double checking_s = clock.seconds();
    const Json& wish = job_.at("timing");
    const int runs = wish.at("iterations");
    const TimingPolicy& policy = timing_policy_of(runner.device());
    std::vector<double> times_us = runner.sample(trial, 1, cold_us);
    const double least_us = std::min(cold_us, times_us.at(0));
    if (wish.at("prunes") && threshold_us && least_us > *threshold_us * policy.clear_loss &&
        least_us * runs > policy.trial_us) {
        trial.status = TrialStatus::pruned;
        trial.reason =
            fmt::format("{:.1f} times slower than the best so far", least_us / *threshold_us);
    } else if (runs > 1) {
        std::ranges::copy(runner.sample(trial, runs - 1, least_us), std::back_inserter(times_us));
    }
    trial.timing = summarise(times_us);
    const Json power_w = wish.at("power") ? Json(runner.worker().power_w()) : Json();
    conversation_.ask("measured", {{"config", trial.config},
                                   {"device", runner.device()},
                                   {"times_us", times_us},
                                   {"power_w", power_w},
                                   {"checking_s", checking_s},
                                   {"timing_s", clock.seconds() - checking_s}});
}

}  // namespace warpfit::cli
