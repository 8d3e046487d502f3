#include "text/optimize_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "binary/binary.hpp"
#include "profile/kernel_names.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

std::vector<std::string> each_of(const std::vector<Change>& changes, std::string Change::* part) {
    std::vector<std::string> texts;
    for (const Change& change : changes) {
        if (!(change.*part).empty()) {
            texts.push_back(change.*part);
        }
    }
    return texts;
}

/// What does not fit a kernel's row: how far its gain reaches, and the same changes in source.
std::string details_of(const OptimizedKernel& kernel) {
    std::string text;
    if (const double part = kernel.launch_share / kernel.share; part < 0.995) {
        text +=
            fmt::format("  The gain is that of launches of {} blocks of {}, {:.0f}% of its time.\n",
                        to_string(kernel.launch.grid), to_string(kernel.launch.block), 100 * part);
    }
    for (const std::string& edit : each_of(kernel.changes, &Change::source_edit)) {
        text += fmt::format("  In the source: {}.\n", edit);
    }
    return printable(fmt::format("\n{}\n{}  Its trials: warpfit report {}\n",
                                 short_name(demangle(kernel.symbol)), text, kernel.series_name));
}

/// A row has room for one line of a reason, and a compiler's log has more.
std::string rest_of_reason(const OptimizedKernel& kernel) {
    const std::size_t end = kernel.reason.find('\n');
    return end == std::string::npos
               ? ""
               : printable(fmt::format("\n{}{}\n", short_name(demangle(kernel.symbol)),
                                       kernel.reason.substr(end)));
}

/// The rewrites that have this refusal; the legal ones if it is empty.
std::vector<std::string_view> rewrites_with(const ptx::Kernel& kernel, std::string_view refusal) {
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < ptx::rewrite_names.size(); ++i) {
        if (kernel.refusals[i] == refusal) {
            names.push_back(ptx::rewrite_names[i]);
        }
    }
    return names;
}

}  // namespace

Json legality_json(const ptx::Kernel& kernel) {
    Json refused = Json::object();
    for (std::size_t i = 0; i < ptx::rewrite_names.size(); ++i) {
        if (!kernel.refusals[i].empty()) {
            refused[std::string(ptx::rewrite_names[i])] = kernel.refusals[i];
        }
    }
    return {{"name", demangle(kernel.symbol)},
            {"symbol", kernel.symbol},
            {"legal", rewrites_with(kernel, "")},
            {"refused", refused}};
}

std::string legality_text(const ptx::Kernel& kernel) {
    std::string text = demangle(kernel.symbol) + '\n';
    const auto legal = rewrites_with(kernel, "");
    if (!legal.empty()) {
        text += fmt::format("  legal: {}\n", fmt::join(legal, ", "));
    }
    std::vector<std::string_view> shown{""};
    for (const std::string& refusal : kernel.refusals) {
        if (std::ranges::find(shown, refusal) == shown.end()) {
            shown.emplace_back(refusal);
            const auto names = rewrites_with(kernel, refusal);
            text += names.size() == ptx::rewrite_names.size()
                        ? fmt::format("  no rewrite: {}\n", refusal)
                        : fmt::format("  no {}: {}\n", fmt::join(names, ", "), refusal);
        }
    }
    return printable(text);
}

std::string optimized_text(const std::vector<OptimizedKernel>& kernels) {
    std::vector<std::vector<std::string>> rows = {{"kernel", "GPU time", "gain", "what changed"}};
    std::string details;
    for (const OptimizedKernel& kernel : kernels) {
        if (kernel.chosen) {
            const auto changes = each_of(kernel.changes, &Change::what);
            rows.push_back({short_name(demangle(kernel.symbol)),
                            fmt::format("{:.1f}%", 100 * kernel.share),
                            kernel.config ? fmt::format("{:.2f}x", kernel.gain) : "",
                            kernel.config ? changes.front()
                                          : kernel.reason.substr(0, kernel.reason.find('\n'))});
            for (std::size_t more = 1; more < changes.size(); ++more) {
                rows.push_back({"", "", "", changes[more]});
            }
            details += kernel.config ? details_of(kernel) : rest_of_reason(kernel);
        }
    }
    return fmt::format(
        "\n{}{}\n{}\n", format_table(rows), details,
        overall_gain(kernels) == 1
            ? "No kernel was made faster."
            : fmt::format("With these changes, the program's kernels would run {:.2f} "
                          "times as fast in all.",
                          overall_gain(kernels)));
}

Json optimized_json(const std::vector<OptimizedKernel>& kernels) {
    Json listed = Json::array();
    for (const OptimizedKernel& kernel : kernels) {
        listed.push_back(
            {{"name", demangle(kernel.symbol)},
             {"symbol", kernel.symbol},
             {"share", kernel.share},
             {"gain", kernel.gain},
             {"config", kernel.config ? Json(*kernel.config) : Json()},
             {"reason", kernel.config ? Json() : Json(kernel.reason)},
             {"changes", each_of(kernel.changes, &Change::what)},
             {"source_edits", each_of(kernel.changes, &Change::source_edit)},
             {"stored_as", kernel.series_name.empty() ? Json() : Json(kernel.series_name)}});
    }
    return {{"gain", overall_gain(kernels)}, {"kernels", std::move(listed)}};
}

}  // namespace warpfit::cli
