#include "tune/searching/outliner.hpp"

#include <algorithm>

namespace warpfit {

Outliner outliner_of(const Spec& spec, const Space& space, const Size& size,
                     const DeviceInfo& device) {
    if (!device.is_gpu || spec.captured || !spec.alternatives.empty()) {
        return nullptr;
    }
    return [&spec, space, size,
            facts = facts_of(device)](const Point& point) -> std::optional<LaunchOutline> {
        try {
            const Launch launch =
                spec.rules.launch(spec.rules.bind(size, space.config(point), facts));
            const auto threads = static_cast<double>(launch.block.volume());
            const auto blocks = static_cast<double>(launch.grid.volume());
            if (threads <= 0 || blocks <= 0) {
                return std::nullopt;
            }
            return LaunchOutline{threads, blocks / std::max(1, facts.sm_count)};
        } catch (const InputError&) {
            return std::nullopt;
        }
    };
}

}  // namespace warpfit
