#include "plans/evidence.hpp"

#include <algorithm>
#include <numeric>

#include "plans/stored_table.hpp"
#include "select/neighbours.hpp"
#include "store/notable_trials.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_sizes = 1024;
constexpr std::int64_t max_sets_of_defines = 1024;
constexpr std::int64_t runners_up = 8;
constexpr std::size_t compared_sizes = 8;

bool stands(const TunedSize& size, int config) {
    return std::ranges::count(size.standings, config, &Standing::config) > 0;
}

Probe& probe_at(TunedSize& size, std::vector<std::int64_t> extents) {
    const auto known = std::ranges::find(size.probes, extents, &Probe::extents);
    return known != size.probes.end() ? *known
                                      : size.probes.emplace_back(Probe{std::move(extents)});
}

/// The indices of the few sizes nearest to one of them.
std::vector<std::size_t> nearest_sizes(const SizeMap& map, std::size_t size) {
    const SizeMap::Point point = SizeMap::locate(map.sizes()[size].extents);
    std::vector<std::size_t> order(map.sizes().size());
    std::iota(order.begin(), order.end(), 0);
    const auto last = order.begin() + std::min(order.size(), compared_sizes + 1);
    std::ranges::partial_sort(order, last, {},
                              [&](std::size_t other) { return map.distance(point, other); });
    order.erase(last, order.end());
    return order;
}

}  // namespace

std::vector<std::int64_t> extents_of(const Spec& spec, const Size& size) {
    const Size whole = complete_size(size, spec.sizes);
    std::vector<std::int64_t> extents;
    extents.reserve(whole.size());
    for (const std::string& axis : spec.rules.formulas().axes) {
        extents.push_back(whole.at(axis));
    }
    return extents;
}

Evidence::Evidence(Store& store, const Spec& spec) : store_(store), spec_(spec) {
    index_of(spec.default_config);
}

int Evidence::index_of(const Config& config) {
    const auto [place, added] = indices_.emplace(config, configs_.size());
    if (added) {
        configs_.push_back({.config = config});
    }
    return place->second;
}

bool Evidence::is_portable(const Config& config) const {
    return passed_.contains(config) && !distrusted_.contains(config);
}

void Evidence::note(const Trial& trial) {
    ServedConfig& served = configs_[index_of(trial.config)];
    if (served.blocks_per_sm == 0) {
        served.blocks_per_sm = trial.blocks_per_sm;
        served.measured = trial.launch;
    }
    ServedConfig& compiled = compiled_[spec_.rules.defines_of(trial.config)];
    if (!compiled.resources || compiled.variant.empty()) {
        const bool stored = store_.has_variant(trial.binary_hash);
        if (stored || !compiled.resources) {
            compiled = {.resources = trial.resources, .variant = stored ? trial.binary_hash : ""};
        }
    }
}

void Evidence::add_standing(TunedSize& size, const Trial& trial) {
    if (!trial.timed() || !outside_space(spec_, trial.config).empty()) {
        return;
    }
    const int config = index_of(trial.config);
    if (!stands(size, config)) {
        note(trial);
        size.standings.push_back(
            {config, trial.timing.time_us, trial.status == TrialStatus::pruned});
        for (const auto& [probed, time_us] : trial.probes_us) {
            probe_at(size, extents_of(spec_, probed)).standings.push_back({config, time_us});
        }
    }
}

void Evidence::read_checks(const Series& series, Gathered& gathered) {
    for (const NotableTrial& notable : notable_trials(store_, series.id)) {
        if (notable.status == TrialStatus::timed_out) {
            gathered.faulty.insert(notable.config);
        } else if (!Trial{.status = notable.status}.timed()) {
            gathered.faulty.insert(notable.config);
            distrusted_.insert(notable.config);
        } else if (const auto trial = store_.trial(series.id, notable.config)) {
            (trial->awkward == AwkwardCheck::passed ? passed_ : distrusted_).insert(trial->config);
            if (gathered.series == series.id) {
                add_standing(gathered.size, *trial);
            }
        }
    }
}

void Evidence::read_ranking(const Series& series, TunedSize& size) {
    const auto add = [&](const Config& config) {
        if (const auto trial = store_.trial(series.id, config)) {
            add_standing(size, *trial);
        }
    };
    add(series.verdict->winner);
    for (const auto& trials :
         {store_.finalists(series.id), store_.fastest_trials(series.id, runners_up),
          store_.fastest_for_each_defines(series.id, max_sets_of_defines)}) {
        for (const Trial& trial : trials) {
            add_standing(size, trial);
        }
    }
    add(spec_.default_config);
}

void Evidence::compare_with_neighbours(std::vector<Gathered>& sizes) {
    std::vector<TunedSize> before;
    before.reserve(sizes.size());
    for (const Gathered& gathered : sizes) {
        before.push_back(gathered.size);
    }
    const SizeMap map(before);
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        std::set<int> wanted;
        for (const std::size_t other : nearest_sizes(map, index)) {
            for (const Standing& standing : before[other].standings) {
                if (is_portable(configs_[standing.config].config)) {
                    wanted.insert(standing.config);
                }
            }
        }
        Gathered& gathered = sizes[index];
        for (const int config : wanted) {
            if (gathered.series && !stands(gathered.size, config)) {
                if (const auto trial = store_.trial(*gathered.series, configs_[config].config)) {
                    add_standing(gathered.size, *trial);
                }
            }
        }
    }
}

std::vector<TunedSize> Evidence::gather(const std::vector<Series>& all,
                                        const std::string& device_key) {
    std::vector<Gathered> sizes;
    std::map<Size, std::size_t> places;
    for (const Series& series : all) {
        if (series.key.device_key != device_key ||
            (sizes.size() == max_sizes && !places.contains(series.key.size))) {
            continue;
        }
        const auto [place, added] = places.emplace(series.key.size, sizes.size());
        if (added) {
            sizes.push_back({.size = {.extents = extents_of(spec_, series.key.size)}});
        }
        Gathered& gathered = sizes[place->second];
        if (series.verdict && !gathered.series) {
            gathered.series = series.id;
            read_ranking(series, gathered.size);
        }
        read_checks(series, gathered);
    }
    compare_with_neighbours(sizes);

    std::vector<TunedSize> result;
    for (auto& [size, series, faulty] : sizes) {
        if (!size.standings.empty()) {
            std::stable_sort(size.standings.begin() + 1, size.standings.end(),
                             [](auto left, auto right) { return left.time_us < right.time_us; });
        }
        for (Probe& probe : size.probes) {
            std::ranges::stable_sort(probe.standings, {}, &Standing::time_us);
        }
        for (const Config& config : faulty) {
            const auto known = indices_.find(config);
            if (known != indices_.end() && !stands(size, known->second)) {
                size.failed.push_back(known->second);
            }
        }
        if (!size.standings.empty() || !size.failed.empty()) {
            result.push_back(std::move(size));
        }
    }
    return result;
}

std::vector<ServedConfig> Evidence::configs() const {
    std::vector<ServedConfig> configs = configs_;
    for (ServedConfig& served : configs) {
        served.portable = is_portable(served.config);
        if (const auto compiled = compiled_.find(spec_.rules.defines_of(served.config));
            compiled != compiled_.end()) {
            served.resources = compiled->second.resources;
            served.variant = compiled->second.variant;
        }
    }
    return configs;
}

}  // namespace warpfit
