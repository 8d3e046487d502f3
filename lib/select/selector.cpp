#include "select/selector.hpp"

#include <fmt/format.h>

#include <algorithm>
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

std::string_view to_string(Match match) {
    constexpr std::array names = {"exact", "nearest", "similar_device", "default"};
    return names.at(static_cast<int>(match));
}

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

struct Selector::Question {
    ExtentSpan extents;
    SizeValues& values;
    const Allowed& allowed;
    ForecastMemo* memo;
    const TunedSize* tuned;  ///< This device's results at this very size.
};

Selector::Selector(PlanTable table)
    : table_(checked(std::move(table))),
      rules_(table_.formulas),
      device_(parse_device_key(table_.device_key)),
      architecture_(find_architecture(device_.architecture)),
      is_cpu_(device_.architecture == "cpu"),
      functions_(functions_of_size()),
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

Selector::Results Selector::results_of(std::span<const TunedSize> sizes) const {
    const auto losses_at = [&](const auto& size) {
        SizeValues values(size.extents);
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

double Selector::shortfall(int config, SizeValues& values) const noexcept {
    const ServedConfig& served = table_.configs[config];
    const double blocks =
        functions_[config].try_blocks(values.with(std::max(1, served.blocks_per_sm)));
    const auto threads = is_cpu_ || served.blocks_per_sm == 0
                             ? 0
                             : static_cast<double>(served.measured.block.volume());
    return blocks > 0 ? shortfall_of(blocks, {device_.sm_count, served.blocks_per_sm, threads}) : 0;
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

std::string Selector::obstacle(int config, ExtentSpan extents) const {
    std::vector<Value> values =
        rules_.bind(size_of(extents), table_.configs[config].config, facts());
    const ResolvedLaunch resolved = resolve(config, rules_.function(), values);
    return why_unlaunchable(rules_, values, site_of(config), resolved);
}

std::string Selector::grounds(const Choice& choice) const {
    const std::string_view match = to_string(choice.match);
    if (choice.pinned) {
        return fmt::format("{}: pinned", match);
    }
    if (choice.tuned_at == nullptr) {
        return fmt::format("{}: no result on {} or a similar device can serve this size", match,
                           table_.device_key);
    }
    return fmt::format(
        "{}: from the results at {} on {}", match, describe_size(size_of(choice.tuned_at->extents)),
        choice.match == Match::similar_device ? table_.similar_key : table_.device_key);
}

std::string Selector::why_no_plan(ExtentSpan extents, const Allowed& allowed) const {
    const std::string lead = fmt::format("{} has no plan for {} on {}", table_.kernel,
                                         to_string(size_of(extents)), table_.device_key);
    if (std::ranges::any_of(extents, [](std::int64_t extent) { return extent < 1; })) {
        return lead + ": an extent is less than 1";
    }
    std::optional<int> blocked;
    for (int config = 0; config < std::ssize(table_.configs); ++config) {
        if (allowed[config] && (!blocked || table_.configs[config].portable)) {
            blocked = config;
            if (config == 0 || table_.configs[config].portable) {
                break;
            }
        }
    }
    if (!blocked) {
        return lead + ": no config with those defines has been verified; tune the kernel";
    }
    const std::string config = to_string(table_.configs[*blocked].config);
    if (launch_of(*blocked, extents)) {
        return fmt::format("{}: {} is not known to be right at this size; tune it", lead, config);
    }
    return fmt::format("{}: {} cannot launch, since {}", lead, config, obstacle(*blocked, extents));
}

std::optional<Choice> Selector::offer(const Question& question, int config,
                                      const TunedSize* tuned_at) const noexcept {
    if (!question.allowed[config] ||
        (question.tuned != nullptr && std::ranges::count(question.tuned->failed, config) > 0)) {
        return std::nullopt;
    }
    const ResolvedLaunch resolved = resolve(config, functions_[config], question.values.with(1));
    if (!resolved.launchable) {
        return std::nullopt;
    }
    return Choice{.config = config, .launch = *resolved.launch, .tuned_at = tuned_at};
}

std::optional<Choice> Selector::from_pins(const Question& question) const noexcept {
    for (const PinnedConfig& pin : table_.pins) {
        if (pin.extents && !std::ranges::equal(*pin.extents, question.extents)) {
            continue;
        }
        if (auto choice = offer(question, pin.config, question.tuned)) {
            choice->match = pin.extents || question.tuned ? Match::exact : Match::nearest;
            choice->pinned = true;
            return choice;
        }
    }
    return std::nullopt;
}

std::optional<Choice> Selector::from_size(const Question& question, const TunedSize* size,
                                          bool only_portable) const noexcept {
    if (size == nullptr) {
        return std::nullopt;
    }
    for (const Standing& standing : size->standings) {
        if (standing.pruned || (only_portable && !table_.configs[standing.config].portable)) {
            continue;
        }
        if (auto choice = offer(question, standing.config, size)) {
            return choice;
        }
    }
    return std::nullopt;
}

template <class Admits>
std::optional<Favourite> Selector::most_promising(const RoundedSize& size, const Allowed& allowed,
                                                  const Results& results,
                                                  const Admits& admits) const noexcept {
    const SizeNeighbours neighbours = results.map.around(size);
    const Forecast forecast(results.losses, neighbours);
    SizeValues values(size.extents());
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

std::optional<Choice> Selector::from_neighbours(const Question& question,
                                                const Results& results) const noexcept {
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
        return offer(question, favourite->config, &results.map.size_behind(favourite->point));
    };
    std::optional<Choice> choice = favourite ? offer_favourite() : std::nullopt;
    // Resolving a launch is costly, so other configs' are resolved only if the favourite's fails.
    if (!choice) {
        favourite = most_promising(size, question.allowed, results, [&](int each) {
            return offer(question, each, nullptr).has_value();
        });
        choice = favourite ? offer_favourite() : from_afar(question, results.map);
    }
    return choice;
}

std::optional<Choice> Selector::from_afar(const Question& question,
                                          const SizeMap& map) const noexcept {
    const SizeMap::Point point = SizeMap::locate(question.extents);
    std::optional<Choice> best;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t size = 0; size < map.sizes().size(); ++size) {
        const double distance = map.distance(point, size);
        if (auto choice =
                from_size(question, distance < least ? &map.sizes()[size] : nullptr, true)) {
            best = choice;
            least = distance;
        }
    }
    return best;
}

[[gnu::flatten]] std::optional<Choice> Selector::choose(ExtentSpan extents, const Allowed& allowed,
                                       ForecastMemo* memo) const noexcept {
    if (extents.size() != table_.formulas.axes.size() ||
        std::ranges::any_of(extents, [](std::int64_t extent) { return extent < 1; })) {
        return std::nullopt;
    }
    SizeValues values(extents);
    const Question question{extents, values, allowed, memo, own_.map.find(extents)};
    std::optional<Choice> choice = from_pins(question);
    const auto otherwise = [&](Match match, const auto& find) {
        if (choice) {
            return;
        }
        choice = find();
        if (choice) {
            choice->match = match;
        }
    };
    otherwise(Match::exact, [&] { return from_size(question, question.tuned, false); });
    otherwise(Match::nearest, [&] { return from_neighbours(question, own_); });
    otherwise(Match::similar_device,
              [&] { return from_size(question, similar_.map.find(extents), false); });
    otherwise(Match::similar_device, [&] { return from_neighbours(question, similar_); });
    otherwise(Match::default_config, [&] { return offer(question, 0, nullptr); });
    return choice;
}

}  // namespace warpfit
