#pragma once

#include <warpfit/client.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "launch/served_variant.hpp"
#include "launch/signature.hpp"
#include "launch/target_device.hpp"
#include "select/plan_folder.hpp"
#include "select/selector.hpp"

/// A config as plans name it. It outlives the table that it came from.
struct warpfit_config {
    warpfit::Config config;
    std::string text;
    std::map<std::string, std::string, std::less<>> values;
    std::shared_ptr<const warpfit::client::Signature> signature;
    warpfit::client::ServedVariant* variant = nullptr;  ///< Null if it is not at hand.
};

namespace warpfit::client {

/// How an application asked for a kernel.
struct KernelRequest {
    TableName name;
    std::vector<std::string> axes;
    Config defines;  ///< "*" stands for any value.
    TargetDevice device;
};

/// Whose code a plan is for: the application's own copy of the kernel, or a served variant.
enum class Code { applications, served };

/// One table as one application sees it: in its order of axes, and within its defines.
class KernelPlans {
public:
    /// `configs` has one for each of the table's. Throws InputError if the request names axes or
    /// defines that the kernel does not have.
    KernelPlans(std::shared_ptr<const Selector> selector, const KernelRequest& request,
                std::vector<const warpfit_config*> configs);

    const std::shared_ptr<const Selector>& selector() const noexcept { return selector_; }
    /// Why the application's own code gets no plan at any size; empty if it does.
    const std::string& unstated_defines() const noexcept { return unstated_defines_; }

    /// Sizes are in the application's order of axes. A plan without a config is no plan.
    /// Allocates nothing.
    warpfit_plan plan(ExtentSpan size, Code code) const noexcept;
    std::string explain(ExtentSpan size, Code code) const;
    /// Whether this size is worth reporting to the daemon: it is valid, and neither tuned nor
    /// pinned.
    bool is_miss(ExtentSpan size) const;

private:
    using Extents = std::array<std::int64_t, max_plan_axes>;

    ExtentSpan reorder(ExtentSpan size, Extents& room) const noexcept;
    const Allowed& allowed(Code code) const noexcept { return allowed_[static_cast<int>(code)]; }

    std::shared_ptr<const Selector> selector_;
    std::vector<const warpfit_config*> configs_;
    std::vector<std::size_t> places_;  ///< Of each of the table's axes in the application's order.
    std::array<Allowed, 2> allowed_;
    mutable std::array<ForecastMemo, 2> memos_;  ///< For each of `allowed_`.
    std::string unstated_defines_;
};

}  // namespace warpfit::client
