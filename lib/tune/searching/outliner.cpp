#include "tune/searching/outliner.hpp"

#include <algorithm>

#include "tune/running/trial_facts.hpp"

namespace warpfit {

Outliner outliner_of(const Spec& spec, const Space& space, const Size& size,
                     const DeviceInfo& device) {
    if (!device.is_gpu || spec.captured || !spec.alternatives.empty()) {
        return nullptr;
    }
    return [&spec, space, size,
            facts = facts_of(device)](const Point& point) -> std::optional<LaunchOutline> {
        const auto launch = launch_by_formulas(spec, size, space.config(point), facts);
        if (!launch || launch->block.volume() <= 0 || launch->grid.volume() <= 0) {
            return std::nullopt;
        }
        return LaunchOutline{
            static_cast<double>(launch->block.volume()),
            static_cast<double>(launch->grid.volume()) / std::max(1, facts.sm_count)};
    };
}

}  // namespace warpfit
