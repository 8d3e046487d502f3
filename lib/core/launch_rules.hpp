#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/config.hpp"
#include "core/device.hpp"
#include "core/launch.hpp"
#include "core/launch_function.hpp"
#include "expression/expression.hpp"

namespace warpfit {

/// The texts that say how a config and a size make a launch. They are the part of a spec that
/// clients get.
struct LaunchFormulas {
    std::vector<std::string> axes;  ///< In the spec's order, as are the next two.
    std::vector<std::string> parameters;
    std::vector<std::string> defines;
    std::vector<std::string> constraints;
    std::array<std::string, 3> block = {"1", "1", "1"};
    std::array<std::string, 3> grid = {"1", "1", "1"};
    std::string shared_bytes = "0";
    std::array<std::string, 3> cluster = {"1", "1", "1"};
    std::string carveout = "-1";
    std::string cooperative = "0";
    std::array<std::string, 3> global = {"0", "0", "0"};  ///< 0 is grid times block.

    /// The formula of each of the launch_fields and their axes, in a fixed order.
    std::vector<std::string*> launch_texts();
    bool operator==(const LaunchFormulas&) const = default;
};

/// The fields of a spec that describe a launch, each of which is a member of LaunchFormulas.
constexpr std::array<std::string_view, 7> launch_fields = {
    "grid", "block", "cluster", "global", "shared_bytes", "carveout", "cooperative"};

/// What expressions know of the device and the compiled kernel.
struct DeviceFacts {
    int sm_count = 1;
    int warp_size = 32;
    int blocks_per_sm = 1;       ///< Only `grid` sees it.
    int preferred_multiple = 0;  ///< 0 is the warp size, here and below.
    int sub_group_size = 0;
};

inline DeviceFacts facts_of(const DeviceLimits& limits, int sm_count) noexcept {
    return {sm_count, limits.warp_size, 1, limits.preferred_multiple, limits.sub_group_size};
}

inline DeviceFacts facts_of(const DeviceInfo& device) noexcept {
    return facts_of(device.limits, device.device_class.sm_count);
}

/// LaunchFormulas, parsed. Cheap to copy.
class LaunchRules {
public:
    LaunchRules() : LaunchRules(LaunchFormulas{}) {}
    /// Throws InputError that names the field: `constraints[0]: unknown name "bz" in ...`.
    explicit LaunchRules(LaunchFormulas formulas);

    const LaunchFormulas& formulas() const;
    /// Axes, parameters, defines, then the device's facts, of which `blocks_per_sm` is last. Every
    /// expression of a spec is parsed against these names, or the first few of them.
    const std::vector<std::string>& names() const;
    const std::vector<Expression>& constraints() const;
    /// Those of names() that a constraint or any of the launch_fields depends on.
    std::vector<std::string> used_names() const;

    /// A value for each of names(). Strings point into `config`. Throws InputError if an axis or
    /// a tunable has no value.
    std::vector<Value> bind(const Size& size, const Config& config, const DeviceFacts& facts) const;

    /// The text of the first constraint that does not hold; one that cannot be evaluated does not.
    std::optional<std::string> broken_constraint(std::span<const Value> values) const;
    /// Throws InputError that names the field.
    Launch launch(std::span<const Value> values) const;
    /// Both of those without messages, for launch time.
    const LaunchFunction& function() const;

    /// The part of a config that reaches the compiler.
    Config defines_of(const Config& config) const;

private:
    struct Parsed;
    std::shared_ptr<const Parsed> parsed_;
};

}  // namespace warpfit
