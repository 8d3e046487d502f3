#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/launch_rules.hpp"

namespace warpfit {

/// The tunable whose value names one of a pipeline's alternatives.
constexpr const char* alternative_name = "alternative";

/// A kernel function's name on each back end that has a source.
using Entry = std::map<Backend, std::string>;

/// One launch of a pipeline.
struct Step {
    /// Stands among `arguments` for the handle with which a kernel sets a graph's condition.
    static constexpr std::size_t condition = SIZE_MAX;

    Entry entry;
    LaunchRules rules;
    std::vector<std::size_t> arguments;  ///< Places among the spec's.
};

/// A choice between two sequences, by what the steps before it have found.
struct Branch {
    /// The array whose first element the host reads back. Without one, the choice is a conditional
    /// node of a CUDA graph.
    std::optional<std::size_t> flag;
    std::vector<Step> then;
    std::vector<Step> otherwise;
};

/// One of several sequences of launches that give the same output.
struct Alternative {
    std::vector<Step> steps;
    std::optional<Branch> branch;  ///< Follows the steps.
    bool device_launch = false;    ///< Its kernels launch others, so they need the device runtime.

    /// `steps`, then those of both sides of the branch.
    std::vector<const Step*> all_steps() const;
};

}  // namespace warpfit
