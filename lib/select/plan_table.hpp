#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/config.hpp"
#include "core/device.hpp"
#include "core/element_type.hpp"
#include "core/launch_rules.hpp"

namespace warpfit {

/// A config that a table may serve.
struct ServedConfig {
    Config config;
    /// It passed the check at an awkward size and never failed one, so it may serve other sizes.
    bool portable = false;
    std::optional<KernelResources> resources;  ///< None if its defines were never compiled.
    std::string variant;                       ///< The stored variant's hash, if there is one.
    /// The driver's occupancy for the launch `measured`, whatever the grid; 0 if not known.
    int blocks_per_sm = 0;
    Launch measured;

    bool operator==(const ServedConfig&) const = default;
};

/// How one config did at one size.
struct Standing {
    int config = 0;  ///< An index into PlanTable::configs, as all such numbers are.
    double time_us = 0;
    bool pruned = false;  ///< It lost early: the time tells what to expect, but it is not served.

    bool operator==(const Standing&) const = default;
};

/// Brief timings of a tuned size's leading configs at another size.
struct Probe {
    std::vector<std::int64_t> extents;
    std::vector<Standing> standings;

    bool operator==(const Probe&) const = default;
};

struct TunedSize {
    std::vector<std::int64_t> extents;  ///< In the order of the formulas' axes.
    std::vector<Standing> standings;    ///< The winner, then the others, fastest first.
    std::vector<int> failed;            ///< Wrong, crashed or hung at this size.
    std::vector<Probe> probes;

    bool operator==(const TunedSize&) const = default;
};

struct PinnedConfig {
    std::optional<std::vector<std::int64_t>> extents;  ///< None for all sizes.
    int config = 0;

    bool operator==(const PinnedConfig&) const = default;
};

/// A scalar inside an argument whose value follows from the config, which a caller cannot know.
struct DerivedField {
    std::uint32_t offset = 0;
    ElementType type = ElementType::int32;
    std::string formula;

    bool operator==(const DerivedField&) const = default;
};

/// One of the spec's arguments, as a launch must pass it.
struct ArgumentShape {
    enum class Kind { buffer, svm, integer, real, bytes, local };

    std::string name;
    Kind kind = Kind::buffer;
    std::string type;         ///< For messages: `float32`, `a struct`.
    std::uint32_t bytes = 0;  ///< Of a value, or of one element of a buffer.
    bool variable = false;    ///< A `__constant__` or `__device__` variable, and no parameter.
    std::string count;        ///< The formula for the elements of an array variable.
    std::vector<DerivedField> derived;
    /// On OpenCL, the offsets of a struct's pointers, which lead to shared virtual memory.
    std::vector<std::uint32_t> pointers;

    bool operator==(const ArgumentShape&) const = default;
};

/// All that is needed to plan any size of one version of a kernel on one class of device. It holds
/// no source.
struct PlanTable {
    std::string kernel;
    std::string hash;
    std::string device_key;
    DeviceLimits limits;
    LaunchFormulas formulas;
    Size default_size;
    /// The defines that the launch or a constraint depends on. A caller must state their values to
    /// get a plan.
    std::vector<std::string> shaping_defines;
    std::vector<ArgumentShape> arguments;

    std::vector<ServedConfig> configs;  ///< The first is the spec's default.
    std::vector<PinnedConfig> pins;     ///< Those for one size come first.
    std::vector<TunedSize> sizes;
    std::string similar_key;  ///< The most similar device that has results, if any.
    std::vector<TunedSize> similar_sizes;

    bool operator==(const PlanTable&) const = default;
};

/// The hashes of the variants that a table names, each once.
std::vector<std::string> variants_of(const PlanTable& table);

}  // namespace warpfit
