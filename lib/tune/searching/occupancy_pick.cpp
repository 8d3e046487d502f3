#include "tune/searching/occupancy_pick.hpp"

#include <cmath>
#include <tuple>

#include "tune/running/trial_facts.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_combinations = 20000;

double log_distance(std::int64_t a, std::int64_t b) {
    return std::abs(std::log(static_cast<double>(a) / static_cast<double>(b)));
}

}  // namespace

std::optional<Config> occupancy_pick(const Spec& spec, const Space& space, const Size& size,
                                     const DeviceFacts& facts, int suggested_block) {
    const auto block_of = [&](const Config& config) -> std::optional<Dim3> {
        const auto launch = launch_by_formulas(spec, size, config, facts);
        return launch && launch->block.volume() > 0 ? std::optional(launch->block) : std::nullopt;
    };
    const auto usual = block_of(spec.default_config);
    if (suggested_block <= 0 || !usual) {
        return std::nullopt;
    }

    std::vector<Config> configs = {spec.default_config};
    for (const Tunable& tunable : spec.tunables) {
        const std::size_t known = configs.size();
        for (const Scalar& value : tunable.values) {
            Config probe = spec.default_config;
            probe[tunable.name] = value;
            const bool shapes_block = block_of(probe) != usual;
            for (std::size_t at = 0;
                 shapes_block && at < known && configs.size() < max_combinations; ++at) {
                Config changed = configs[at];
                changed[tunable.name] = value;
                configs.push_back(std::move(changed));
            }
        }
    }

    std::optional<Config> pick;
    std::tuple<bool, double, double, std::int64_t> least;
    for (const Config& config : configs) {
        const auto point = space.find(config);
        const auto block = block_of(config);
        if (!point || !space.contains(*point) || !block) {
            continue;
        }
        // A block above the suggestion may not launch at all. Of equal shapes, the wider coalesces.
        const std::tuple cost(block->volume() > suggested_block,
                              log_distance(block->volume(), suggested_block),
                              log_distance(block->x * usual->y, block->y * usual->x), -block->x);
        if (!pick || cost < least) {
            pick = config;
            least = cost;
        }
    }
    return pick;
}

}  // namespace warpfit
