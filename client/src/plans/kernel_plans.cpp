#include "plans/kernel_plans.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"

namespace warpfit::client {
namespace {

std::vector<std::size_t> places_of(const PlanTable& table, const std::vector<std::string>& given) {
    const std::vector<std::string>& axes = table.formulas.axes;
    if (!std::ranges::is_permutation(axes, given)) {
        throw InputError(fmt::format("{} has the axes ({}), but the application named ({})",
                                     table.kernel, fmt::join(axes, ", "), fmt::join(given, ", ")));
    }
    std::vector<std::size_t> places;
    places.reserve(axes.size());
    for (const std::string& axis : axes) {
        places.push_back(std::ranges::find(given, axis) - given.begin());
    }
    return places;
}

/// A define that is not stated is taken to be the default's, which is safe only because
/// unstated_message() rules out those that shape the launch.
Allowed within_defines(const Selector& selector, const Config& stated) {
    selector.with_defines(stated);  // Refuses unknown names.
    Config defines = selector.rules().defines_of(selector.table().configs.front().config);
    for (const auto& [name, value] : stated) {
        defines[name] = value;
    }
    std::erase_if(defines, [](const auto& define) { return define.second == Scalar("*"); });
    return selector.with_defines(defines);
}

std::string unstated_message(const PlanTable& table, const Config& stated) {
    std::vector<std::string> missing = table.shaping_defines;
    std::erase_if(missing, [&](const std::string& name) { return stated.contains(name); });
    if (missing.empty()) {
        return "";
    }
    return fmt::format(
        "{} has no plan: its launch depends on {}, and the application has not said what it was "
        "compiled with; state that in `defines`, or use launch()",
        table.kernel, fmt::join(missing, ", "));
}

void put(std::uint32_t (&target)[3], const Dim3& dim) {
    target[0] = static_cast<std::uint32_t>(dim.x);
    target[1] = static_cast<std::uint32_t>(dim.y);
    target[2] = static_cast<std::uint32_t>(dim.z);
}

}  // namespace

KernelPlans::KernelPlans(std::shared_ptr<const Selector> selector, const KernelRequest& request,
                         std::vector<const warpfit_config*> configs)
    : selector_(std::move(selector)),
      configs_(std::move(configs)),
      places_(places_of(selector_->table(), request.axes)),
      unstated_defines_(unstated_message(selector_->table(), request.defines)) {
    auto& [own, served] = allowed_;
    own = within_defines(*selector_, request.defines);
    if (!unstated_defines_.empty()) {
        own.assign(own.size(), false);
    }
    for (const warpfit_config* config : configs_) {
        served.push_back(config->variant != nullptr);
    }
}

ExtentSpan KernelPlans::reorder(ExtentSpan size, Extents& room) const noexcept {
    std::ranges::transform(places_, room.begin(), [&](std::size_t place) { return size[place]; });
    return {room.data(), places_.size()};
}

warpfit_plan KernelPlans::plan(ExtentSpan size, Code code) const noexcept {
    Extents room;
    const std::optional<Choice> choice =
        selector_->choose(reorder(size, room), allowed(code), &memos_[static_cast<int>(code)]);
    if (!choice) {
        return {};
    }
    const Launch& launch = choice->launch;
    warpfit_plan plan{.config = configs_[choice->config],
                      .shared_bytes = static_cast<std::uint32_t>(launch.shared_bytes),
                      .carveout_percent = launch.carveout_percent,
                      .cooperative = launch.cooperative,
                      .match = static_cast<std::int32_t>(choice->match),
                      .pinned = choice->pinned,
                      .trimmed = {static_cast<std::uint32_t>(launch.trimmed.x),
                                  static_cast<std::uint32_t>(launch.trimmed.y),
                                  static_cast<std::uint32_t>(launch.trimmed.z)}};
    put(plan.grid, launch.grid);
    put(plan.block, launch.block);
    put(plan.cluster, launch.cluster);
    return plan;
}

std::string KernelPlans::explain(ExtentSpan size, Code code) const {
    const PlanTable& table = selector_->table();
    if (code == Code::applications && !unstated_defines_.empty()) {
        return unstated_defines_;
    }
    if (code == Code::served && std::ranges::count(allowed(code), true) == 0) {
        return fmt::format("{} has no compiled variant for {} at hand: tune it on such a device",
                           table.kernel, table.device_key);
    }
    Extents room;
    const ExtentSpan extents = reorder(size, room);
    const std::optional<Choice> choice = selector_->choose(extents, allowed(code));
    if (!choice) {
        return selector_->why_no_plan(extents, allowed(code));
    }
    return fmt::format("{} at {}: {} with grid {}, block {}, {} shared bytes; {}", table.kernel,
                       to_string(selector_->size_of(extents)), configs_[choice->config]->text,
                       to_string(choice->launch.grid), to_string(choice->launch.block),
                       choice->launch.shared_bytes, selector_->grounds(*choice));
}

bool KernelPlans::is_miss(ExtentSpan size) const {
    Extents room;
    const ExtentSpan extents = reorder(size, room);
    const auto choice = selector_->choose(extents, Allowed(configs_.size(), true));
    const auto is_tunable = [](std::int64_t extent) {
        return extent >= 1 && extent <= std::int64_t{1} << 62;
    };
    return std::ranges::all_of(extents, is_tunable) &&
           (!choice || (choice->match != Match::exact && !choice->pinned));
}

}  // namespace warpfit::client
