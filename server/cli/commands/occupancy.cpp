#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iostream>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "calculator/calculator_json.hpp"
#include "calculator_local/local_answer.hpp"
#include "checks/file_check.hpp"
#include "command.hpp"
#include "options/baseline_options.hpp"
#include "text/occupancy_text.hpp"

namespace warpfit::cli {
namespace {

using calculator::Answer;
using calculator::Entry;
using calculator::Question;

/// `0.5`, `50` and `50%` are the same.
double parse_fraction(std::string_view text) {
    const bool has_sign = text.ends_with('%');
    const char* const end = text.end() - (has_sign ? 1 : 0);
    double value = -1;
    if (std::from_chars(text.begin(), end, value).ptr != end || !(value >= 0 && value <= 100)) {
        throw InputError(
            fmt::format("--min-occupancy: \"{}\" is not a share such as 0.5 or 50%", text));
    }
    return has_sign || value > 1 ? value / 100 : value;
}

std::vector<std::string> failed_checks(const Answer& answer, double min_occupancy, bool no_spills) {
    std::vector<std::string> failures;
    for (const Entry& entry : answer.entries) {
        // A threshold copied from our own output, such as 66.7%, is rounded.
        if (entry.occupancy.fraction() + 0.0005 < min_occupancy) {
            failures.push_back(fmt::format("{}: occupancy is {}, below {}", entry_title(entry),
                                           format_percent(entry.occupancy.fraction()),
                                           format_percent(min_occupancy)));
        }
        if (min_occupancy > 0 && !entry.refusal.empty()) {
            failures.push_back(entry_title(entry) + ": " + entry.refusal);
        }
        if (no_spills && entry.kernel.resources.spill_bytes > 0) {
            failures.push_back(fmt::format("{}: each thread spills {} bytes", entry_title(entry),
                                           entry.kernel.resources.spill_bytes));
        } else if (no_spills && entry.kernel.spills_unknown) {
            failures.push_back(entry_title(entry) + ": the log does not show whether it spills");
        }
    }
    failures.insert(failures.end(), answer.unjudged.begin(), answer.unjudged.end());
    return failures;
}

class OccupancyCommand : public Command {
public:
    Usage usage() override {
        return {
            "occupancy", "Tell how many blocks fit on a multiprocessor, and what to change",
            "warpfit occupancy --gpu h100 --registers 72 --block 256\n"
            "warpfit occupancy blur.cu --arch sm_80,sm_90 --block 16x16\n"
            "warpfit occupancy libmine.so --min-occupancy 50% --no-spills",
            files_.after(
                {{"FILE", &inputs_.files,
                  "Sources, PTX, cubins, fatbins, code objects, programs, libraries or ptxas logs; "
                  "- for "
                  "standard input"},
                 {"--arch", &lists_["arch"], "Architectures, such as sm_90 or gfx942", "A,..."},
                 {"--gpu", &lists_["gpu"], "GPUs by name, such as h100 or mi300x", "NAME,..."},
                 {"--device", &inputs_.device, "A live device, whose driver is asked too", "ID"},
                 {"-D", &inputs_.source.defines, "For a source: define a macro", "NAME=VALUE"},
                 {"-I", &inputs_.source.include_folders, "For a source: look for headers here",
                  "FOLDER"},
                 {"--option", &inputs_.source.options,
                  "For a source: a compiler option, as in --option=-std=c++11", "OPTION"},
                 {"--link", &inputs_.source.linked_files,
                  "For a source: another, whose device code is linked with it", "FILE"},
                 {"--sm-count", &numbers_["sm_count"], "Multiprocessors, for --grid", "N"},
                 {"--block", &texts_["block"], "Threads in a block, as in 256 or 16x16", "N"},
                 {"--grid", &texts_["grid"], "Blocks in the grid, to count its waves", "N"},
                 {"--cluster", &texts_["cluster"], "Blocks in a cluster", "N"},
                 {"--dynamic-shared", &texts_["dynamic_shared"],
                  "Dynamic shared memory, as in 512 or 48K", "BYTES"},
                 {"--max-dynamic-shared", &texts_["max_dynamic_shared"],
                  "What the kernel opts in to (default: 48 KiB less the static)", "BYTES"},
                 {"--carveout", &numbers_["carveout"], "Preferred shared-memory carve-out",
                  "PERCENT"},
                 {"--registers", &numbers_["registers"], "Registers (VGPRs) of a thread", "N"},
                 {"--static-shared", &texts_["static_shared"], "Static shared memory (LDS)",
                  "BYTES"},
                 {"--spill-bytes", &texts_["spill_bytes"], "Spill stores of a thread", "BYTES"},
                 {"--barriers", &numbers_["barriers"], "Barriers of a block", "N"},
                 {"--max-threads", &numbers_["max_threads"], "The kernel's launch bounds", "N"},
                 {"--required-block", &texts_["required_block"], "The only block that it takes",
                  "N"},
                 {"--required-cluster", &texts_["required_cluster"], "Its `__cluster_dims__`", "N"},
                 {"--sgprs", &numbers_["sgprs"], "AMD: scalar registers", "N"},
                 {"--agprs", &numbers_["agprs"], "AMD: accumulation registers", "N"},
                 {"--wave-size", &numbers_["wave_size"], "RDNA: 32 (default) or 64", "N"},
                 {"--cu-mode", &flags_["cu_mode"], "RDNA: CU mode instead of WGP mode"},
                 {"--kernel", &lists_["kernel"], "Keep kernels whose name contains this", "TEXT"},
                 {"--exclude", &lists_["exclude"], "Leave out kernels whose name contains this",
                  "TEXT"},
                 {"--limit", &limit_, "Show only the worst N kernels", "N"},
                 {"--curves", &flags_["curves"], "Vary block size, registers and shared memory"},
                 {"--fuse", &flags_["fuse"], "Estimate one kernel that does the work of all"},
                 {"--min-occupancy", &min_occupancy_, "Fail if a kernel is below this", "PERCENT"},
                 {"--no-spills", &no_spills_, "Fail if a kernel spills registers"}})};
    }

    int run(const Globals& globals) override {
        const Question question = calculator::read_question(
            Field::parse_request(dump_json(options_json())), !inputs_.files.empty());
        const double min_occupancy = parse_fraction(min_occupancy_);
        if (limit_ < 1) {
            throw InputError("--limit: must be at least 1");
        }
        if (files_.any() && inputs_.files.empty()) {
            throw InputError("a baseline and its reports are of kernels in files; name one");
        }
        const Baseline baseline = files_.read();
        const Answer answer = calculator::local_answer(question, inputs_);
        const bool judges = min_occupancy > 0 || no_spills_;
        const auto failures =
            judges ? failed_checks(answer, min_occupancy, no_spills_) : std::vector<std::string>();
        std::vector<CheckCase> cases;
        if (files_.any()) {
            cases = check_answer(answer, baseline);
            files_.finish(cases, OtherSizes::keep);
        }
        if (globals.json) {
            Json json = calculator::answer_json(question, answer, limit_);
            if (judges) {
                json["failures"] = failures;
            }
            if (files_.any()) {
                json.update(check_json(cases));
            }
            std::cout << dump_json(json) << '\n';
        } else {
            std::cout << occupancy_text(question, answer, limit_);
        }
        for (const auto& messages : {answer.warnings, failures}) {
            for (const std::string& message : messages) {
                std::cerr << "warpfit: " + printable(message) + '\n';
            }
        }
        return failures.empty() && all_passed(cases) ? 0 : 1;
    }

private:
    /// The options as a request to the daemon would hold them, so that one reader checks both.
    Json options_json() const {
        Json json(lists_);
        const auto add_given = [&](const auto& options) {
            for (const auto& [name, value] : options) {
                if (value) {
                    json[name] = *value;
                }
            }
        };
        add_given(numbers_);
        add_given(texts_);
        for (const auto& [name, is_set] : flags_) {
            json[name] = is_set ? Json(true) : Json();
        }
        return json;
    }

    calculator::LocalInputs inputs_;
    BaselineOptions files_;
    std::map<std::string, std::vector<std::string>> lists_;
    std::map<std::string, std::optional<std::int64_t>> numbers_;
    std::map<std::string, std::optional<std::string>> texts_;
    std::map<std::string, bool> flags_;
    std::int64_t limit_ = INT64_MAX;
    std::string min_occupancy_ = "0";
    bool no_spills_ = false;
};

const Registration<OccupancyCommand> occupancy_registration;

}  // namespace
}  // namespace warpfit::cli
