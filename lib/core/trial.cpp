#include "core/trial.hpp"

#include <array>

#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr std::array<std::string_view, 7> statuses = {
    "ok", "pruned", "compile_failed", "unlaunchable", "wrong_output", "crashed", "timed_out"};
constexpr std::array<std::string_view, 4> timers = {"cupti", "events", "imported", "host"};
constexpr std::array<std::string_view, 2> cache_modes = {"warm", "cold"};
constexpr std::array<std::string_view, 2> objectives = {"time", "energy"};
constexpr std::array<std::string_view, 3> checks = {"not_run", "passed", "failed"};

}  // namespace

std::string_view to_string(TrialStatus status) { return statuses.at(static_cast<int>(status)); }
std::string_view to_string(Timer timer) { return timers.at(static_cast<int>(timer)); }
std::string_view to_string(CacheMode mode) { return cache_modes.at(static_cast<int>(mode)); }
std::string_view to_string(Objective objective) {
    return objectives.at(static_cast<int>(objective));
}
std::string_view to_string(AwkwardCheck check) { return checks.at(static_cast<int>(check)); }

TrialStatus parse_trial_status(std::string_view name) {
    return parse_name<TrialStatus>("trial status", name, statuses);
}
Timer parse_timer(std::string_view name) { return parse_name<Timer>("timer", name, timers); }
CacheMode parse_cache_mode(std::string_view name) {
    return parse_name<CacheMode>("cache mode", name, cache_modes);
}
Objective parse_objective(std::string_view name) {
    return parse_name<Objective>("objective", name, objectives);
}
AwkwardCheck parse_awkward_check(std::string_view name) {
    return parse_name<AwkwardCheck>("check result", name, checks);
}

}  // namespace warpfit
