#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"
#include "command.hpp"
#include "optimize/survey.hpp"
#include "protocol/core_json.hpp"

namespace warpfit::cli {
namespace {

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

class OptimizeCommand : public Command {
public:
    Usage usage() override {
        return {"optimize",
                "Show which rewrites of a compiled program's kernels are legal",
                "warpfit optimize --dry-run ./app\nwarpfit optimize --dry-run --json kernels.ptx",
                {{"FILE", &words_, "A program, library, object, fatbin or PTX", "", true},
                 {"--dry-run", &dry_run_, "Analyse the file and run nothing; required for now"}}};
    }

    int run(const Globals& globals) override {
        if (!dry_run_) {
            throw InputError(
                fmt::format("tuning a running program is not available yet; `warpfit optimize "
                            "--dry-run {}` shows "
                            "which rewrites of its kernels are legal",
                            words_[0]));
        }
        if (words_.size() > 1) {
            throw InputError("--dry-run takes one file, and no arguments for it");
        }
        const std::vector<ptx::Kernel> kernels = survey_file(words_[0]);
        if (globals.json) {
            Json listed = Json::array();
            std::ranges::transform(kernels, std::back_inserter(listed), legality_json);
            fmt::print("{}\n", dump_json({{"kernels", std::move(listed)}}));
        } else {
            for (const ptx::Kernel& kernel : kernels) {
                fmt::print("{}{}", &kernel == kernels.data() ? "" : "\n", legality_text(kernel));
            }
        }
        return 0;
    }

private:
    std::vector<std::string> words_;
    bool dry_run_ = false;
};

const Registration<OptimizeCommand> optimize_registration;

}  // namespace
}  // namespace warpfit::cli
