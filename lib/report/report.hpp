#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/core_json.hpp"
#include "report/serving.hpp"

namespace warpfit {

/// Narrows down which of a kernel's series a report is about. Members left empty match any.
struct ReportQuery {
    std::string kernel;
    std::optional<std::int64_t> series;
    std::string device;   ///< A class key, or the id under which the device was last seen.
    Size size;            ///< Some or all of the axes.
    std::string version;  ///< The start of a kernel hash.
    /// A sweep in the queue. The series that fit its version and its request come before all
    /// others.
    std::optional<std::int64_t> sweep;
};

/// The document that the route, `warpfit report` and the page share; docs/reports.md describes it.
/// It lists all the kernel's series and analyses one: of those that match, the current version's
/// before others, then finished before unfinished, then the spec's size, then the latest.
/// Throws NotFound for an unknown kernel, or if the query narrows it down to nothing.
Json report_document(Store& store, const ReportQuery& query, const PlanSource& plans = {});

}  // namespace warpfit
