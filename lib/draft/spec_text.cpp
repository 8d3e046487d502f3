#include "draft/spec_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpfit::draft {
namespace {

/// Arguments and struct fields each start a line; all else is written inline.
std::string laid_out(const OrderedJson& value, std::size_t depth, bool item_on_each_line) {
    if (!value.is_structured() || value.empty()) {
        return value.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
    }
    const std::size_t inner_depth = depth + (item_on_each_line ? 1 : 0);
    const std::string start = item_on_each_line ? "\n" + std::string(2 * inner_depth, ' ') : "";
    std::vector<std::string> items;
    for (const auto& [key, item] : value.items()) {
        const bool is_argument_list =
            value.is_object() && item.is_array() && !item.empty() && item[0].is_object();
        items.push_back(start + (value.is_object() ? OrderedJson(key).dump() + ": " : "") +
                        laid_out(item, inner_depth, is_argument_list));
    }
    const std::string end = item_on_each_line ? "\n" + std::string(2 * depth, ' ') : "";
    return fmt::format("{}{}{}{}", value.is_object() ? '{' : '[',
                       fmt::join(items, item_on_each_line ? "," : ", "), end,
                       value.is_object() ? '}' : ']');
}

OrderedJson without_trailing_ones(const std::array<Polynomial, 3>& extents, std::size_t axes) {
    OrderedJson list = OrderedJson::array();
    std::transform(extents.begin(), extents.begin() + axes, back_inserter(list), formula_of);
    return list;
}

void add_space(const Problem& problem, const BlockSpace& block, OrderedJson& spec,
               std::vector<Guess>& guesses) {
    for (const ProblemSize& size : problem.sizes) {
        spec["sizes"][size.name] = size.value;
        guesses.push_back(
            {"sizes." + size.name,
             fmt::format("{}{}; {}", size.value,
                         size.is_given ? ", from the launch in the source" : "", size.reason)});
    }
    OrderedJson chosen = OrderedJson::object();
    for (const BlockTunable& tunable : problem.tunables) {
        spec[tunable.is_define ? "defines" : "parameters"][tunable.name] = tunable.candidates;
        chosen[tunable.name] = tunable.chosen;
    }
    if (!problem.constraints.empty()) {
        spec["constraints"] = problem.constraints;
        guesses.push_back({"constraints", fmt::to_string(fmt::join(problem.constraints, "; "))});
    }
    spec["default"] = chosen;
    const auto is_flat = [&](std::size_t axis) {
        return problem.block[axis] == 1 && problem.grid[axis] == 1;
    };
    const std::size_t axes = !is_flat(2) ? 3 : !is_flat(1) ? 2 : 1;
    spec["block"] = without_trailing_ones(problem.block, axes);
    spec["grid"] = without_trailing_ones(problem.grid, axes);
    guesses.push_back(
        block.tunables.empty()
            ? Guess{"block", fmt::format("fixed at {}, since the kernel does not read its extents",
                                         laid_out(spec["block"], 0, false))}
            : Guess{"default", fmt::format("{}, {}", laid_out(chosen, 0, false), block.reason)});
    guesses.push_back({"grid", laid_out(spec["grid"], 0, false)});
    if (problem.shared_bytes != 0) {
        spec["shared_bytes"] = formula_of(problem.shared_bytes);
        guesses.push_back({"shared_bytes", problem.shared_bytes.bare_text()});
    }
}

}  // namespace

Draft complete_spec(OrderedJson spec, const Outline& outline, const Function& kernel,
                    const TypeScope& types, const std::vector<Input>& parameters,
                    const KernelResources& resources) {
    const LaunchSite site = find_launch_site(outline, kernel);
    const BlockSpace block = guess_block_space(
        find_usage(outline, kernel, types, parameters, open_block()), site, resources);
    const Usage usage = find_usage(outline, kernel, types, parameters, block.axes);
    const Problem problem = guess_problem(usage, block, site);
    Draft draft;
    add_space(problem, block, spec, draft.guesses);
    spec["arguments"] = draft_arguments(usage, problem, site, draft.guesses);
    draft.text = laid_out(spec, 0, true) + "\n";
    return draft;
}

}  // namespace warpfit::draft
