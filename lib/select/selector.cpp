#include "select/selector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"
#include "occupancy/occupancy.hpp"

namespace warpfit {
namespace {

/// Axes, tunables and device facts.
constexpr std::size_t max_names = 96;
/// How far the logarithm of a time from a probe's few runs may be off.
constexpr double gpu_probe_noise = 0.005;
constexpr double cpu_probe_noise = 0.4;
constexpr KernelResources unknown_resources;

/// Tables come from disks and networks, so every index in one is checked before it is used.
PlanTable checked(PlanTable table) {
    const std::size_t axes = table.formulas.axes.size();
    const auto is_config = [&](int index) {
        return index >= 0 && static_cast<std::size_t>(index) < table.configs.size();
    };
    const auto is_size = [&](const std::vector<std::int64_t>& extents) {
        return extents.size() == axes && std::ranges::all_of(extents, [](auto n) { return n > 0; });
    };
    const auto is_timed = [&](const auto& size) {
        return is_size(size.extents) &&
               std::ranges::all_of(size.standings, is_config, &Standing::config);
    };
    const auto is_tuned_size = [&](const TunedSize& size) {
        return is_timed(size) && std::ranges::all_of(size.failed, is_config) &&
               std::ranges::all_of(size.probes, is_timed);
    };
    const auto is_pin = [&](const PinnedConfig& pin) {
        return is_config(pin.config) && (!pin.extents || is_size(*pin.extents));
    };
    if (!is_config(0) || !std::ranges::all_of(table.sizes, is_tuned_size) ||
        !std::ranges::all_of(table.similar_sizes, is_tuned_size) ||
        !std::ranges::all_of(table.pins, is_pin)) {
        throw InputError(fmt::format("{}: the plan table is damaged", table.kernel));
    }
    if (axes > max_plan_axes || LaunchRules(table.formulas).names().size() > max_names) {
        throw InputError(fmt::format("{}: plans are limited to {} axes, and {} names in all",
                                     table.kernel, max_plan_axes, max_names));
    }
    return table;
}

/// 2 and 2.0 are the same define, as are 2 and "2".
bool same_value(const Scalar& left, const Scalar& right) {
    const auto plain = [](const Scalar& value) {
        const std::string text = to_string(value);
        return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
    };
    return plain(left) == plain(right);
}

bool same_footprint(Launch left, const Launch& right) {
    left.grid = right.grid;
    return left == right;
}

}  // namespace

/// What a config's launch still depends on: the extents, and then `blocks_per_sm`.
class Selector::SizeValues {
public:
    explicit SizeValues(ExtentSpan extents) noexcept : count_(extents.size() + 1) {
        std::uninitialized_copy(extents.begin(), extents.end(), room_.values);
    }

    std::span<Value> with(int blocks_per_sm) noexcept {
        std::construct_at(&room_.values[count_ - 1], blocks_per_sm);
        return {room_.values, count_};
    }

private:
    /// Left uninitialised, since filling it would take a good part of a plan's time.
    union Room {
        Room() noexcept {}  // NOLINT(modernize-use-equals-default): that would be deleted.
        Value values[max_plan_axes + 1];
    } room_;
    std::size_t count_;
};

/// A size, and the same so much larger that its last blocks hardly count.
struct Selector::SizeAndLarger {
    static constexpr std::int64_t factor = 64;

    explicit SizeAndLarger(ExtentSpan extents) noexcept : size(extents), larger(extents) {
        for (Value& extent : larger.with(1).first(extents.size())) {
            extent.integer = std::min(extent.integer, INT64_MAX / factor) * factor;
        }
    }

    SizeValues size;
    SizeValues larger;
};

struct Selector::Question {
    ExtentSpan extents;
    SizeValues& values;
    const Allowed& allowed;
    ForecastMemo* memo;
    const TunedSize* tuned;  ///< This device's results at this very size.
    Choice& answer;          ///< The last offer that could launch.
};

Selector::Selector(PlanTable table)
    : table_(checked(std::move(table))),
      rules_(table_.formulas),
      device_(parse_device_key(table_.device_key)),
      architecture_(find_architecture(device_.architecture)),
      is_cpu_(device_.architecture == "cpu"),
      functions_(functions_of_size()),
      grid_growths_(growths_of_grids()),
      own_(results_of(table_.sizes)),
      similar_(results_of(table_.similar_sizes)) {}

std::vector<LaunchFunction> Selector::functions_of_size() const {
    std::vector<LaunchFunction> functions;
    functions.reserve(table_.configs.size());
    for (const ServedConfig& served : table_.configs) {
        const std::vector<Value> values = rules_.bind(table_.default_size, served.config, facts());
        std::vector<std::optional<Value>> known(values.begin(), values.end());
        std::fill_n(known.begin(), table_.formulas.axes.size(), std::nullopt);
        known.back().reset();
        functions.push_back(rules_.function().with_values(known));
    }
    return functions;
}

std::vector<double> Selector::growths_of_grids() const {
    const std::size_t axes = table_.formulas.axes.size();
    const std::vector<std::int64_t> huge(axes, 1LL << (40 / std::max<std::size_t>(axes, 1)));
    SizeAndLarger values(huge);
    std::vector<double> growths;
    for (const LaunchFunction& function : functions_) {
        const double power = std::round(std::log(function.try_blocks(values.larger.with(1)) /
                                                 function.try_blocks(values.size.with(1))) /
                                        std::log(SizeAndLarger::factor));
        growths.push_back(std::isfinite(power) && power > 0 ? std::pow(SizeAndLarger::factor, power)
                                                            : 0);
    }
    return growths;
}

Selector::Results Selector::results_of(std::span<const TunedSize> sizes) const {
    const auto losses_at = [&](const auto& size) {
        SizeAndLarger values(size.extents);
        return SizeLosses(size.standings, [&](int config) {
            return table_.configs[config].portable ? std::optional(shortfall(config, values))
                                                   : std::nullopt;
        });
    };
    Results results{SizeMap(sizes)};
    std::ranges::transform(sizes, std::back_inserter(results.losses), losses_at);
    for (std::size_t size = 0; size < sizes.size(); ++size) {
        for (const Probe& probe : sizes[size].probes) {
            results.losses.push_back(results.losses[size].corrected_by(
                losses_at(probe), is_cpu_ ? cpu_probe_noise : gpu_probe_noise));
        }
    }
    return results;
}

double Selector::shortfall(int config, SizeAndLarger& values) const noexcept {
    const ServedConfig& served = table_.configs[config];
    const auto blocks_at = [&](SizeValues& size) {
        return functions_[config].try_blocks(size.with(std::max(1, served.blocks_per_sm)));
    };
    const double blocks = blocks_at(values.size);
    const double growth = grid_growths_[config];
    const double full_blocks = growth > 0 ? blocks_at(values.larger) / growth : blocks;
    const auto threads = is_cpu_ || served.blocks_per_sm == 0
                             ? 0
                             : static_cast<double>(served.measured.block.volume());
    return blocks > 0 ? shortfall_of(blocks, full_blocks,
                                     {device_.sm_count, served.blocks_per_sm, threads})
                      : 0;
}

Allowed Selector::with_defines(const Config& defines) const {
    const std::vector<std::string>& known = table_.formulas.defines;
    Allowed allowed(table_.configs.size(), true);
    for (const auto& [name, value] : defines) {
        if (std::ranges::find(known, name) == known.end()) {
            throw InputError(fmt::format("{} has no define \"{}\"{}", table_.kernel, name,
                                         did_you_mean(name, known)));
        }
        for (std::size_t index = 0; index < allowed.size(); ++index) {
            allowed[index] =
                allowed[index] && same_value(table_.configs[index].config.at(name), value);
        }
    }
    return allowed;
}

std::vector<std::int64_t> Selector::extents_of(const Size& size) const {
    const Size whole = complete_size(size, table_.default_size);
    std::vector<std::int64_t> extents;
    extents.reserve(whole.size());
    for (const std::string& axis : table_.formulas.axes) {
        extents.push_back(whole.at(axis));
    }
    return extents;
}

Size Selector::size_of(ExtentSpan extents) const {
    Size size;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        size[table_.formulas.axes.at(axis)] = extents[axis];
    }
    return size;
}

int Selector::blocks_per_sm(const ServedConfig& served, const Launch& launch) const noexcept {
    if (served.blocks_per_sm > 0 && same_footprint(launch, served.measured)) {
        return served.blocks_per_sm;
    }
    if (architecture_ == nullptr) {
        // With no occupancy model, a cooperative grid can rely on only one block for each
        // multiprocessor.
        return launch.cooperative ? 1 : std::max(1, served.blocks_per_sm);
    }
    const int modelled =
        occupancy(*architecture_, served.resources.value_or(KernelResources{}), launch)
            .blocks_per_sm;
    return launch.cooperative && !served.resources ? std::min(modelled, 1) : modelled;
}

LaunchSite Selector::site_of(int config) const noexcept {
    const auto& resources = table_.configs[config].resources;
    return {table_.limits, device_.sm_count, resources ? *resources : unknown_resources};
}

ResolvedLaunch Selector::resolve(int config, const LaunchFunction& function,
                                 std::span<Value> values) const noexcept {
    const ServedConfig& served = table_.configs[config];
    return resolve_launch(function, values, std::max(1, served.blocks_per_sm), site_of(config),
                          [&](const Launch& launch) { return blocks_per_sm(served, launch); });
}

std::optional<Launch> Selector::launch_of(int config, ExtentSpan extents) const noexcept {
    const ResolvedLaunch resolved =
        resolve(config, functions_[config], SizeValues(extents).with(1));
    return resolved.launchable ? resolved.launch : std::nullopt;
}

bool Selector::offer(const Question& question, int config,
                     const TunedSize* tuned_at) const noexcept {
    if (!question.allowed[config] ||
        (question.tuned != nullptr && std::ranges::count(question.tuned->failed, config) > 0)) {
        return false;
    }
    const ResolvedLaunch resolved = resolve(config, functions_[config], question.values.with(1));
    if (resolved.launchable) {
        question.answer.config = config;
        question.answer.launch = *resolved.launch;
        question.answer.tuned_at = tuned_at;
    }
    return resolved.launchable;
}

bool Selector::from_pins(const Question& question) const noexcept {
    for (const PinnedConfig& pin : table_.pins) {
        if ((!pin.extents || std::ranges::equal(*pin.extents, question.extents)) &&
            offer(question, pin.config, question.tuned)) {
            question.answer.match = pin.extents || question.tuned ? Match::exact : Match::nearest;
            question.answer.pinned = true;
            return true;
        }
    }
    return false;
}

bool Selector::from_size(const Question& question, const TunedSize* size,
                         bool only_portable) const noexcept {
    return size != nullptr && std::ranges::any_of(size->standings, [&](const Standing& standing) {
               return !standing.pruned &&
                      (!only_portable || table_.configs[standing.config].portable) &&
                      offer(question, standing.config, size);
           });
}

template <class Admits>
std::optional<Favourite> Selector::most_promising(const RoundedSize& size, const Allowed& allowed,
                                                  const Results& results,
                                                  const Admits& admits) const noexcept {
    const SizeNeighbours neighbours = results.map.around(size);
    const Forecast forecast(results.losses, neighbours);
    SizeAndLarger values(size.extents());
    std::optional<Favourite> best;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t place = 0; place < neighbours.count; ++place) {
        const std::size_t neighbour = neighbours.members[place].size;
        for (const SizeLosses::Loss& loss : results.losses[neighbour].ranking()) {
            if (forecast.floor_of(place, loss) >= least) {
                break;
            }
            const double own = allowed[loss.config] ? forecast.own_loss(place, loss) : HUGE_VAL;
            // A config that would lose even with a perfect grid needs none worked out.
            if (own >= least) {
                continue;
            }
            const double expected = own + forecast.sensitivity() * shortfall(loss.config, values);
            if (expected < least && admits(loss.config)) {
                best = {loss.config, neighbour};
                least = expected;
            }
        }
    }
    return best;
}

bool Selector::from_neighbours(const Question& question, const Results& results) const noexcept {
    const RoundedSize size(question.extents);
    const std::uint64_t key = ForecastMemo::key_of(size, &results == &similar_);
    std::optional<Favourite> favourite = question.memo ? question.memo->find(key) : std::nullopt;
    if (!favourite) {
        favourite = most_promising(size, question.allowed, results, [](int) { return true; });
        if (favourite && question.memo != nullptr) {
            question.memo->keep(key, *favourite);
        }
    }
    const auto offer_favourite = [&] {
        return favourite &&
               offer(question, favourite->config, &results.map.size_behind(favourite->point));
    };
    if (offer_favourite()) {
        return true;
    }
    // Resolving a launch is costly, so other configs' are resolved only if the favourite's fails.
    favourite = most_promising(size, question.allowed, results,
                               [&](int each) { return offer(question, each, nullptr); });
    return offer_favourite() || from_afar(question, results.map);
}

bool Selector::from_afar(const Question& question, const SizeMap& map) const noexcept {
    const SizeMap::Point point = SizeMap::locate(question.extents);
    double least = HUGE_VAL;
    for (std::size_t size = 0; size < map.sizes().size(); ++size) {
        const double distance = map.distance(point, size);
        if (distance < least && from_size(question, &map.sizes()[size], true)) {
            least = distance;
        }
    }
    return least < HUGE_VAL;
}

[[gnu::flatten]] std::optional<Choice> Selector::choose(ExtentSpan extents, const Allowed& allowed,
                                                        ForecastMemo* memo) const noexcept {
    if (extents.size() != table_.formulas.axes.size() ||
        std::ranges::any_of(extents, [](std::int64_t extent) { return extent < 1; })) {
        return std::nullopt;
    }
    SizeValues values(extents);
    Choice answer;
    const Question question{extents, values, allowed, memo, own_.map.find(extents), answer};
    const auto as = [&](Match match, bool found) {
        answer.match = match;
        return found;
    };
    if (from_pins(question) || as(Match::exact, from_size(question, question.tuned, false)) ||
        as(Match::nearest, from_neighbours(question, own_)) ||
        as(Match::similar_device, from_size(question, similar_.map.find(extents), false) ||
                                      from_neighbours(question, similar_)) ||
        as(Match::default_config, offer(question, 0, nullptr))) {
        return answer;
    }
    return std::nullopt;
}

}  // namespace warpfit
