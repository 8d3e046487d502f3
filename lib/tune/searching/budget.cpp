#include "tune/searching/budget.hpp"

#include <algorithm>

namespace warpfit {

void Budget::count(const Trial& trial) {
    const bool unlaunchable = trial.status == TrialStatus::unlaunchable;
    ++trials_;
    unlaunchable_ += unlaunchable ? 1 : 0;
    if (unlaunchable && trial.binary_hash.empty()) {
        return;
    }
    const auto [compile, is_new] = is_wasted_.emplace(spec_.rules.defines_of(trial.config), true);
    wasted_compiles_ += is_new ? 1 : 0;
    if (!unlaunchable && compile->second) {
        compile->second = false;
        --wasted_compiles_;
    }
}

std::int64_t Budget::spent() const {
    return trials_ - std::min(unlaunchable_ - wasted_compiles_, max_free);
}

std::int64_t Budget::planned(std::int64_t space_size) const {
    return trials_ + std::max<std::int64_t>(0, std::min(space_size - trials_, left()));
}

}  // namespace warpfit
