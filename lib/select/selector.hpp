#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/resolve_launch.hpp"
#include "occupancy/architecture.hpp"
#include "select/forecast_memo.hpp"
#include "select/losses.hpp"
#include "select/neighbours.hpp"
#include "select/plan_table.hpp"

namespace warpfit {

enum class Match { exact, nearest, similar_device, default_config };

/// `exact`, `nearest`, `similar_device` or `default`.
std::string_view to_string(Match match);

/// A whole plan, with where it came from.
struct Choice {
    int config = 0;
    Launch launch;
    Match match = Match::default_config;
    bool pinned = false;
    const TunedSize* tuned_at = nullptr;  ///< The nearest size whose results decided it.
};

/// For each of a table's configs, whether the caller can run it.
using Allowed = std::vector<bool>;

/// Chooses a table's plan for any size. Safe to share between threads.
class Selector {
public:
    /// Throws InputError if the table is unsound.
    explicit Selector(PlanTable table);
    Selector(const Selector&) = delete;
    Selector& operator=(const Selector&) = delete;

    const PlanTable& table() const noexcept { return table_; }
    const LaunchRules& rules() const noexcept { return rules_; }
    DeviceFacts facts() const noexcept { return facts_of(table_.limits, device_.sm_count); }

    /// The configs with these values of their defines. Throws InputError for an unknown name.
    Allowed with_defines(const Config& defines) const;
    /// `size`, completed by the spec's, in the order of the axes. Throws InputError.
    std::vector<std::int64_t> extents_of(const Size& size) const;
    Size size_of(ExtentSpan extents) const;

    /// The first of these that keeps the constraints and the limits at this size: a pin, this
    /// size's results, its neighbours', a similar device's, the default. Allocates nothing. A
    /// `memo` makes it quicker at sizes near earlier ones.
    std::optional<Choice> choose(ExtentSpan extents, const Allowed& allowed,
                                 ForecastMemo* memo = nullptr) const noexcept;

    /// The launch of one config, if it keeps the constraints and the limits. Allocates nothing.
    std::optional<Launch> launch_of(int config, ExtentSpan extents) const noexcept;
    /// Why launch_of() gives nothing, as a sentence.
    std::string obstacle(int config, ExtentSpan extents) const;
    /// Where a choice came from: `nearest: from the results at n=1024`.
    std::string grounds(const Choice& choice) const;
    /// Why choose() gives nothing, as a sentence.
    std::string why_no_plan(ExtentSpan extents, const Allowed& allowed) const;

private:
    class SizeValues;
    struct SizeAndLarger;
    struct Question;
    /// Those of one device.
    struct Results {
        SizeMap map;
        std::vector<SizeLosses> losses;  ///< For each point of the map.
    };

    std::vector<LaunchFunction> functions_of_size() const;
    std::vector<double> growths_of_grids() const;
    Results results_of(std::span<const TunedSize> sizes) const;
    double shortfall(int config, SizeAndLarger& values) const noexcept;
    LaunchSite site_of(int config) const noexcept;
    ResolvedLaunch resolve(int config, const LaunchFunction& function,
                           std::span<Value> values) const noexcept;
    int blocks_per_sm(const ServedConfig& served, const Launch& launch) const noexcept;
    /// These return whether they have put a plan in the question's answer.
    bool offer(const Question& question, int config, const TunedSize* tuned_at) const noexcept;
    bool from_pins(const Question& question) const noexcept;
    bool from_size(const Question& question, const TunedSize* size,
                   bool only_portable) const noexcept;
    /// The config of the least expected loss among those that `admits`.
    template <class Admits>
    [[gnu::noinline]] std::optional<Favourite> most_promising(const RoundedSize& size,
                                                              const Allowed& allowed,
                                                              const Results& results,
                                                              const Admits& admits) const noexcept;
    bool from_neighbours(const Question& question, const Results& results) const noexcept;
    bool from_afar(const Question& question, const SizeMap& map) const noexcept;

    PlanTable table_;
    LaunchRules rules_;
    DeviceClass device_;
    const Architecture* architecture_;
    bool is_cpu_;
    std::vector<LaunchFunction> functions_;  ///< For each config, of SizeValues.
    /// For each config, by how much its grid grows to the larger of a SizeAndLarger; 0 if it stops
    /// growing, as for a grid-stride loop.
    std::vector<double> grid_growths_;
    Results own_;
    Results similar_;
};

}  // namespace warpfit
