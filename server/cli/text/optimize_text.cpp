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
    if (kernel.launches_vary) {
        text += fmt::format("  At the launch that was tuned, the gain is {:.2f}x.\n",
                            kernel.tuned_launch_gain);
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

std::string timing_text(const ProgramTiming& timing, const std::string& program) {
    const auto row = [](const char* name, double original_us, double optimized_us) {
        return std::vector<std::string>{name, format_time(original_us), format_time(optimized_us),
                                        fmt::format("{:.2f}x", original_us / optimized_us)};
    };
    return fmt::format(
        "{}\n{}\nNext: warpfit run -- {}",
        timing.pairs == 1
            ? "The whole program, run once each way:"
            : fmt::format("The whole program, as the median of {} runs each way:", timing.pairs),
        format_table({{"", "as it is", "under run", "gain"},
                      row("GPU time", timing.original_gpu_us, timing.optimized_gpu_us),
                      row("wall time", timing.original_wall_us, timing.optimized_wall_us)}),
        printable(program));
}

Json timing_json(const ProgramTiming& timing) {
    return {
        {"runs", timing.pairs},
        {"gpu_us", {{"original", timing.original_gpu_us}, {"run", timing.optimized_gpu_us}}},
        {"wall_us", {{"original", timing.original_wall_us}, {"run", timing.optimized_wall_us}}}};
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

std::string optimized_text(const OptimizedProgram& result, const std::string& program) {
    std::vector<std::vector<std::string>> rows = {{"kernel", "GPU time", "gain", "what changed"}};
    std::string details;
    for (const OptimizedKernel& kernel : result.kernels) {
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
    if (std::ranges::any_of(result.kernels, &OptimizedKernel::contended)) {
        details += "\nAnother process was using the GPU, which can fake or hide a gain.\n";
    }
    return fmt::format(
        "\n{}{}\n{}\n", format_table(rows), details,
        result.timing ? timing_text(*result.timing, program) : "No kernel was made faster.");
}

Json optimized_json(const OptimizedProgram& result) {
    Json listed = Json::array();
    for (const OptimizedKernel& kernel : result.kernels) {
        listed.push_back(
            {{"name", demangle(kernel.symbol)},
             {"symbol", kernel.symbol},
             {"share", kernel.share},
             {"gain", kernel.gain},
             {"tuned_launch_gain", kernel.tuned_launch_gain},
             {"contended", kernel.contended},
             {"config", kernel.config ? Json(*kernel.config) : Json()},
             {"reason", kernel.config ? Json() : Json(kernel.reason)},
             {"changes", each_of(kernel.changes, &Change::what)},
             {"source_edits", each_of(kernel.changes, &Change::source_edit)},
             {"stored_as", kernel.series_name.empty() ? Json() : Json(kernel.series_name)}});
    }
    return {{"gain", result.gain()},
            {"timing", result.timing ? timing_json(*result.timing) : Json()},
            {"kernels", std::move(listed)}};
}

}  // namespace warpfit::cli
