#include "spec/tunable_group.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <set>
#include <utility>

namespace warpfit {
namespace {

using Level = TunableGroup::Level;
using Row = std::vector<std::uint32_t>;
using Clock = std::chrono::steady_clock;

constexpr std::int64_t checks_to_sample = 1'000'000;
/// If fewer descents than this succeed within those checks, a sample would often fail.
constexpr std::size_t enough_lucky_descents = 8;
/// Changing three tunables at a time is slow, so it is kept for when two reach fewer rows than
/// this.
constexpr std::size_t enough_rows_by_pairs = 64;

/// The candidates that one level lately allowed, by the earlier choices that its constraints read.
class Memo {
public:
    Memo(const std::vector<Level>& levels, std::size_t depth) {
        for (std::size_t earlier = 0; earlier < depth; ++earlier) {
            const auto reads_it = [&](const Expression& constraint) {
                return std::ranges::binary_search(constraint.uses(), levels[earlier].slot);
            };
            if (std::ranges::any_of(levels[depth].constraints, reads_it)) {
                inputs_.push_back(earlier);
            }
        }
    }

    /// How many of a row's first choices decide its list.
    std::size_t deciding_levels() const { return inputs_.empty() ? 0 : inputs_.back() + 1; }

    /// The list for this row, and whether it is filled in. If it is not, the caller must fill it.
    std::pair<std::vector<std::uint32_t>&, bool> find(const std::vector<std::uint32_t>& row) {
        std::size_t hash = 0;
        for (const std::size_t input : inputs_) {
            hash = hash * 13 + row[input];
        }
        Entry& entry = entries_[hash % entries_.size()];
        bool known = std::exchange(entry.used, true);
        entry.choices.resize(inputs_.size());
        for (std::size_t at = 0; at < inputs_.size(); ++at) {
            known &= std::exchange(entry.choices[at], row[inputs_[at]]) == row[inputs_[at]];
        }
        return {entry.allowed, known};
    }

private:
    struct Entry {
        bool used = false;
        std::vector<std::uint32_t> choices;
        std::vector<std::uint32_t> allowed;
    };

    std::vector<std::size_t> inputs_;
    std::array<Entry, 64> entries_;
};

/// A partly chosen row, and a budget for checking candidates.
class Walk {
public:
    Walk(const std::vector<Level>& levels, std::vector<Value> values, std::int64_t checks)
        : levels_(levels), values_(std::move(values)), row_(levels.size()), checks_left_(checks) {}

    const std::vector<std::uint32_t>& row() const { return row_; }
    bool exhausted() const { return checks_left_ < 0; }

    /// Chooses a candidate, and tells whether the constraints that it completes hold.
    bool choose(std::size_t depth, std::uint32_t candidate) {
        const Level& level = levels_[depth];
        row_[depth] = candidate;
        values_[level.slot] = level.candidates[candidate];
        spend();
        for (const Expression& constraint : level.constraints) {
            if (exhausted() || !constraint.try_truth(values_).value_or(false)) {
                return false;
            }
        }
        return true;
    }

    /// Calls `found` for each valid row, depth first. False if it or the budget said to stop.
    template <class Found>
    bool enumerate(Found found) {
        std::vector<Memo> memos;
        memos.reserve(levels_.size());
        for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
            memos.emplace_back(levels_, depth);
        }
        return enumerate(found, memos, 0);
    }

    /// Chooses blindly at each level. The valid rows that this gives are uniform.
    bool guess(std::mt19937_64& random) {
        for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
            if (!choose(depth, random() % levels_[depth].candidates.size())) {
                return false;
            }
        }
        return true;
    }

    /// Chooses among the allowed candidates at each level. Returns the product of their numbers,
    /// whose mean is the number of valid rows (Knuth's estimate); 0 at a dead end.
    double descend(std::mt19937_64& random) {
        double weight = 1;
        std::vector<std::uint32_t> allowed;
        for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
            find_allowed(depth, allowed);
            if (allowed.empty() || !choose(depth, allowed[random() % allowed.size()])) {
                return 0;
            }
            weight *= static_cast<double>(allowed.size());
        }
        return weight;
    }

    /// Calls `found` for each valid row that differs from `centre` at most at the `varied` levels.
    template <class Found>
    void vary(const Row& centre, std::span<const std::size_t> varied, const Found& found,
              std::size_t depth = 0) {
        for (; depth < (varied.empty() ? levels_.size() : varied[0]); ++depth) {
            if (!choose(depth, centre[depth])) {
                return;
            }
        }
        if (varied.empty()) {
            return found();
        }
        for (std::uint32_t at = 0; at < levels_[depth].candidates.size() && !exhausted(); ++at) {
            if (choose(depth, at)) {
                vary(centre, varied.subspan(1), found, depth + 1);
            }
        }
    }

private:
    void find_allowed(std::size_t depth, std::vector<std::uint32_t>& allowed) {
        allowed.clear();
        for (std::uint32_t at = 0; at < levels_[depth].candidates.size(); ++at) {
            if (choose(depth, at)) {
                allowed.push_back(at);
            }
        }
    }

    template <class Found>
    bool enumerate(Found& found, std::vector<Memo>& memos, std::size_t depth) {
        if (depth == levels_.size()) {
            return found();
        }
        const Level& level = levels_[depth];
        const auto [allowed, known] = memos[depth].find(row_);
        if (known) {
            checks_left_ -= std::ssize(level.candidates);
        } else {
            find_allowed(depth, allowed);
        }
        open_levels_ = allowed.empty() ? memos[depth].deciding_levels() : levels_.size();
        for (const std::uint32_t candidate : allowed) {
            row_[depth] = candidate;
            values_[level.slot] = level.candidates[candidate];
            if (exhausted() || !enumerate(found, memos, depth + 1)) {
                return false;
            }
            if (depth >= open_levels_) {
                break;
            }
        }
        return !exhausted();
    }

    /// The budget counts checks, so that results repeat. The clock is a backstop against
    /// constraints that each take milliseconds.
    void spend() {
        --checks_left_;
        if (++evaluations_ % 64 == 0 && Clock::now() > deadline_) {
            checks_left_ = -1;
        }
    }

    const std::vector<Level>& levels_;
    std::vector<Value> values_;
    std::vector<std::uint32_t> row_;
    /// After a dead end, only a change at one of this many first levels can lead out of it.
    std::size_t open_levels_ = 0;
    std::int64_t checks_left_;
    std::int64_t evaluations_ = 0;
    Clock::time_point deadline_ = Clock::now() + std::chrono::seconds(30);
};

/// All ways to choose `count` of `levels` levels, each in ascending order.
std::vector<std::vector<std::size_t>> level_sets(std::size_t levels, std::size_t count) {
    if (count == 0) {
        return {{}};
    }
    std::vector<std::vector<std::size_t>> sets;
    for (std::size_t last = 0; last < levels; ++last) {
        for (std::vector<std::size_t>& earlier : level_sets(last, count - 1)) {
            earlier.push_back(last);
            sets.push_back(std::move(earlier));
        }
    }
    return sets;
}

/// Adds the rows that changes of `count` tunables at a time lead to, the nearest first.
void spread(Walk& walk, std::size_t count, std::uint64_t limit, std::set<Row>& rows) {
    constexpr std::uint32_t any = UINT32_MAX;
    const auto sets = level_sets(walk.row().size(), count);
    std::set<Row> searched;
    std::vector<Row> queue(rows.begin(), rows.end());
    for (std::size_t next = 0; next < queue.size() && !walk.exhausted(); ++next) {
        for (const auto& varied : sets) {
            Row pattern = queue[next];
            for (const std::size_t level : varied) {
                pattern[level] = any;
            }
            if (rows.size() < limit && !walk.exhausted() && searched.insert(pattern).second) {
                walk.vary(pattern, varied, [&] {
                    if (rows.size() < limit && rows.insert(walk.row()).second) {
                        queue.push_back(walk.row());
                    }
                });
            }
        }
    }
}

}  // namespace

std::optional<TunableGroup::Listing> TunableGroup::list(std::uint64_t limit,
                                                        std::int64_t checks) const {
    Walk walk(levels_, values_, checks);
    Listing listing;
    const bool complete = walk.enumerate([&] {
        listing.rows.insert(listing.rows.end(), walk.row().begin(), walk.row().end());
        return ++listing.count <= limit;
    });
    return complete ? std::optional(std::move(listing)) : std::nullopt;
}

std::optional<std::uint64_t> TunableGroup::count(std::int64_t checks) const {
    std::uint64_t rows = 0;
    const bool complete = Walk(levels_, values_, checks).enumerate([&] { return ++rows != 0; });
    return complete ? std::optional(rows) : std::nullopt;
}

double TunableGroup::estimate(std::int64_t checks) const {
    std::mt19937_64 random;
    Walk walk(levels_, values_, checks);
    double sum = 0;
    double descents = 0;
    for (double weight = walk.descend(random); !walk.exhausted(); weight = walk.descend(random)) {
        sum += weight;
        descents += 1;
    }
    return sum / std::max(descents, 1.0);
}

std::optional<std::vector<std::uint32_t>> TunableGroup::sample(std::mt19937_64& random) const {
    for (Walk walk(levels_, values_, 5'000); !walk.exhausted();) {
        if (walk.guess(random)) {
            return walk.row();
        }
    }
    for (Walk walk(levels_, values_, checks_to_sample); !walk.exhausted();) {
        if (walk.descend(random) > 0) {
            return walk.row();
        }
    }
    return std::nullopt;
}

std::optional<TunableGroup::Listing> TunableGroup::list_rare(std::span<const std::uint32_t> known,
                                                             std::uint64_t limit,
                                                             std::int64_t checks) const {
    std::set<Row> rows;
    std::mt19937_64 random;
    std::size_t lucky_descents = 0;
    for (Walk walk(levels_, values_, checks_to_sample); !walk.exhausted();) {
        if (walk.descend(random) > 0) {
            rows.insert(walk.row());
            if (++lucky_descents == enough_lucky_descents) {
                return std::nullopt;
            }
        }
    }
    if (!known.empty() && allows(known)) {
        Row row(levels_.size());
        std::ranges::transform(levels_, row.begin(),
                               [&](const Level& level) { return known[level.tunable]; });
        rows.insert(std::move(row));
    }
    Walk walk(levels_, values_, checks);
    spread(walk, std::min<std::size_t>(2, levels_.size()), limit, rows);
    if (rows.size() < enough_rows_by_pairs) {
        spread(walk, 3, limit, rows);
    }
    Listing listing{.count = rows.size()};
    for (const Row& row : rows) {
        listing.rows.insert(listing.rows.end(), row.begin(), row.end());
    }
    return listing;
}

bool TunableGroup::allows(std::span<const std::uint32_t> point) const {
    Walk walk(levels_, values_, 1'000);
    for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
        if (!walk.choose(depth, point[levels_[depth].tunable])) {
            return false;
        }
    }
    return true;
}

}  // namespace warpfit
