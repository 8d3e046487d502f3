#include "spec/space.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <numeric>

#include "spec/tunable_group.hpp"

namespace warpfit {

using Listing = TunableGroup::Listing;

struct Space::State {
    std::vector<Tunable> tunables;
    /// Sorted. If there are none given, the groups decide.
    std::optional<std::vector<Point>> points;
    std::vector<TunableGroup> groups;

    Point default_point;  ///< Empty if the spec has none.

    /// For each group, the rows to sample from, unless it has many that are easy to find.
    const std::vector<std::optional<Listing>>& rows_to_sample() const;
    mutable std::once_flag listed;
    mutable std::vector<std::optional<Listing>> listings;
};

namespace {

constexpr std::int64_t checks_to_count = 30'000'000;
constexpr std::int64_t checks_to_list = 20'000'000;
constexpr std::int64_t checks_to_estimate = 1'000'000;
constexpr std::int64_t checks_to_glance = 2'000;
constexpr std::int64_t checks_before_sampling = 1'000'000;
constexpr std::uint64_t rows_kept_for_sampling = 65'536;

std::uint64_t saturated_product(std::uint64_t a, std::uint64_t b) {
    std::uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::uint64_t>::max()
                                                  : product;
}

std::vector<TunableGroup> make_groups(const std::vector<Tunable>& tunables,
                                      const LaunchRules& rules, const std::vector<Value>& values) {
    const int first_slot = static_cast<int>(rules.formulas().axes.size());
    std::vector<TunableGroup::Level> levels(tunables.size());
    for (std::size_t at = 0; at < levels.size(); ++at) {
        levels[at] = {.tunable = at, .slot = first_slot + static_cast<int>(at)};
        std::ranges::transform(tunables[at].values, std::back_inserter(levels[at].candidates),
                               Value::of);
    }
    std::vector<std::size_t> group_of(levels.size());
    std::iota(group_of.begin(), group_of.end(), 0);
    for (const Expression& constraint : rules.constraints()) {
        std::optional<std::size_t> last;
        for (const int slot : constraint.uses()) {
            if (slot >= first_slot && slot - first_slot < std::ssize(levels)) {
                const std::size_t joined = group_of[slot - first_slot];
                const std::size_t joining = last ? group_of[*last] : joined;
                std::ranges::replace(group_of, joining, joined);
                last = slot - first_slot;
            }
        }
        if (last) {
            levels[*last].constraints.push_back(constraint);
        }
    }
    std::map<std::size_t, std::vector<TunableGroup::Level>> grouped;
    for (TunableGroup::Level& level : levels) {
        grouped[group_of[level.tunable]].push_back(std::move(level));
    }
    std::vector<TunableGroup> groups;
    groups.reserve(grouped.size());
    for (auto& group : grouped) {
        groups.emplace_back(std::move(group.second), values);
    }
    return groups;
}

/// Whether a constraint that no tunable can change is broken.
bool is_hopeless(const LaunchRules& rules, std::size_t tunables, std::span<const Value> values) {
    const auto is_tunable = [&](std::size_t slot) {
        return slot - rules.formulas().axes.size() < tunables;
    };
    return std::ranges::any_of(rules.constraints(), [&](const Expression& constraint) {
        return std::ranges::none_of(constraint.uses(), is_tunable) &&
               !constraint.try_truth(values).value_or(false);
    });
}

/// Each valid row takes a check, so a glance can tell that counting them is not worth starting.
std::optional<std::uint64_t> count_rows(const TunableGroup& group) {
    const bool far_too_many = group.estimate(checks_to_glance) > 10.0 * checks_to_count;
    return far_too_many ? std::nullopt : group.count(checks_to_count);
}

/// Makes every combination of the groups' rows, in the lexicographic order of whole points.
class Interleaver {
public:
    Interleaver(const std::vector<TunableGroup>& groups, const std::vector<Listing>& listings,
                std::size_t tunables)
        : columns_(tunables), point_(tunables) {
        for (std::size_t group = 0; group < groups.size(); ++group) {
            const auto& levels = groups[group].levels();
            ranges_.emplace_back(0, listings[group].count);
            for (std::size_t at = 0; at < levels.size(); ++at) {
                columns_[levels[at].tunable] = {group, &listings[group].rows[at], levels.size()};
            }
        }
    }

    void append_to(std::vector<Point>& points, std::size_t tunable = 0) {
        if (tunable == point_.size()) {
            points.push_back(point_);
            return;
        }
        const Column& column = columns_[tunable];
        const auto whole = ranges_[column.group];
        for (std::size_t begin = whole.first, end = begin; begin < whole.second; begin = end) {
            point_[tunable] = column.first[begin * column.stride];
            while (end < whole.second && column.first[end * column.stride] == point_[tunable]) {
                ++end;
            }
            ranges_[column.group] = {begin, end};
            append_to(points, tunable + 1);
        }
        ranges_[column.group] = whole;
    }

private:
    struct Column {
        std::size_t group;
        const std::uint32_t* first;
        std::size_t stride;
    };

    std::vector<Column> columns_;
    /// For each group, the rows that agree with the point so far.
    std::vector<std::pair<std::size_t, std::size_t>> ranges_;
    Point point_;
};

}  // namespace

const std::vector<std::optional<Listing>>& Space::State::rows_to_sample() const {
    std::call_once(listed, [&] {
        for (const TunableGroup& group : groups) {
            auto all = group.list(rows_kept_for_sampling, checks_before_sampling);
            listings.push_back(
                all ? std::move(all)
                    : group.list_rare(default_point, rows_kept_for_sampling, checks_to_count));
        }
    });
    return listings;
}

std::optional<std::uint32_t> find_candidate(const Tunable& tunable, const Scalar& value) {
    auto found = std::ranges::find(tunable.values, value);
    if (found == tunable.values.end()) {
        if (const auto* whole = std::get_if<std::int64_t>(&value)) {
            found = std::ranges::find(tunable.values, Scalar(static_cast<double>(*whole)));
        } else if (const auto* real = std::get_if<double>(&value);
                   real != nullptr && *real == std::floor(*real) && std::abs(*real) < 0x1p63) {
            found = std::ranges::find(tunable.values, Scalar(static_cast<std::int64_t>(*real)));
        }
    }
    if (found == tunable.values.end()) {
        return std::nullopt;
    }
    return found - tunable.values.begin();
}

Space::Space(const Spec& spec, const Size& size, const DeviceFacts& facts) {
    auto state = std::make_shared<State>();
    state->tunables = spec.tunables;
    // The tunables' values are only placeholders: a group sets its own, and reads no others.
    Config placeholders;
    for (const Tunable& tunable : spec.tunables) {
        placeholders[tunable.name] = 0;
    }
    const auto values = spec.rules.bind(complete_size(size, spec.sizes), placeholders, facts);
    if (is_hopeless(spec.rules, spec.tunables.size(), values)) {
        state->points.emplace();
    } else {
        state->groups = make_groups(state->tunables, spec.rules, values);
    }
    state_ = state;
    state->default_point = find(spec.default_config).value_or(Point());
}

Space::Space(std::vector<Tunable> tunables, std::vector<Point> points) {
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    auto state = std::make_shared<State>();
    state->tunables = std::move(tunables);
    state->points = std::move(points);
    state_ = std::move(state);
}

const std::vector<Tunable>& Space::tunables() const { return state_->tunables; }

std::uint64_t Space::total() const {
    std::uint64_t product = 1;
    for (const Tunable& tunable : tunables()) {
        product = saturated_product(product, tunable.values.size());
    }
    return product;
}

Space::Count Space::count() const {
    Count result{.valid = state_->points ? state_->points->size() : 1};
    for (std::size_t at = 0; at < state_->groups.size(); ++at) {
        const TunableGroup& group = state_->groups[at];
        const auto exact = count_rows(group);
        if (exact == 0) {
            return {};
        }
        std::uint64_t rows = exact ? *exact : std::llround(group.estimate(checks_to_estimate));
        if (rows == 0 && state_->rows_to_sample()[at]) {
            rows = state_->rows_to_sample()[at]->count;
        }
        result.valid = saturated_product(result.valid, rows);
        result.exact = result.exact && exact;
    }
    return result;
}

bool Space::contains(const Point& point) const {
    if (state_->points) {
        return std::ranges::binary_search(*state_->points, point);
    }
    const auto within = [](std::uint32_t at, const Tunable& of) { return at < of.values.size(); };
    return std::ranges::equal(point, tunables(), within) &&
           std::ranges::all_of(state_->groups,
                               [&](const TunableGroup& group) { return group.allows(point); });
}

std::optional<std::vector<Point>> Space::list(std::size_t limit) const {
    if (state_->points) {
        return state_->points->size() <= limit ? state_->points : std::nullopt;
    }
    std::vector<Listing> listings;
    std::uint64_t count = 1;
    bool too_many = limit == 0;
    for (const TunableGroup& group : state_->groups) {
        // Past the limit, all that is left to learn is whether a later group is empty.
        auto listing = group.list(too_many ? 0 : limit / count, checks_to_list);
        if (listing && listing->count == 0) {
            return std::vector<Point>();
        }
        too_many = too_many || !listing;
        if (listing) {
            count *= listing->count;
            listings.push_back(std::move(*listing));
        }
    }
    if (too_many) {
        return std::nullopt;
    }
    std::vector<Point> points;
    points.reserve(count);
    Interleaver(state_->groups, listings, tunables().size()).append_to(points);
    return points;
}

std::optional<Point> Space::sample(std::mt19937_64& random) const {
    if (const auto& points = state_->points) {
        return points->empty() ? std::nullopt : std::optional((*points)[random() % points->size()]);
    }
    Point point(tunables().size());
    for (std::size_t at = 0; at < state_->groups.size(); ++at) {
        const auto& levels = state_->groups[at].levels();
        const auto& listing = state_->rows_to_sample()[at];
        std::optional<std::vector<std::uint32_t>> row;
        if (!listing) {
            row = state_->groups[at].sample(random);
        } else if (listing->count > 0) {
            const auto* first = &listing->rows[random() % listing->count * levels.size()];
            row.emplace(first, first + levels.size());
        }
        if (!row) {
            return std::nullopt;
        }
        for (std::size_t level = 0; level < levels.size(); ++level) {
            point[levels[level].tunable] = (*row)[level];
        }
    }
    return point;
}

Config Space::config(const Point& point) const {
    Config config;
    for (std::size_t at = 0; at < tunables().size(); ++at) {
        config[tunables()[at].name] = tunables()[at].values.at(point.at(at));
    }
    return config;
}

std::optional<Point> Space::find(const Config& config) const {
    Point point;
    for (const Tunable& tunable : tunables()) {
        const auto given = config.find(tunable.name);
        const auto at =
            given != config.end() ? find_candidate(tunable, given->second) : std::nullopt;
        if (!at) {
            return std::nullopt;
        }
        point.push_back(*at);
    }
    return point;
}

}  // namespace warpfit
