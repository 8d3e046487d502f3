#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "report/summary.hpp"
#include "select/selector.hpp"
#include "store/pins.hpp"

/// What applications are served, which a pin, a later sweep or an edited constraint can make
/// another config than a series' winner.
namespace warpfit {

/// The plans of a kernel's current version on a device class, as `query` and clients get them.
/// Without one, reports say nothing of what is served.
using PlanSource = std::function<std::shared_ptr<const Selector>(const std::string& kernel,
                                                                 const std::string& device_key)>;

/// Sets `serving` in each of summarize()'s series that is measured and of the current spec.
void add_serving(Store& store, const KernelEntry& kernel, const PlanSource& plans,
                 std::vector<SeriesSummary>& summaries);

/// A pin that has not been ended, as seen from one series.
struct PinStanding {
    Pin pin;
    bool served = false;
    std::string why_not;  ///< A sentence; empty if it is served.
};

/// The pins on the device of a series that has `serving`: the one for its size, the one for all
/// sizes, and then those for other sizes, each judged at its own.
std::vector<PinStanding> pin_standings(Store& store, const std::string& kernel,
                                       const PlanSource& plans, const SeriesSummary& summary);

}  // namespace warpfit
