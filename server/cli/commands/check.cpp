#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "checks/spec_checks.hpp"
#include "interrupt.hpp"
#include "occupancy/architecture.hpp"
#include "options/baseline_options.hpp"
#include "options/several_specs.hpp"
#include "text/table.hpp"
#include "tune/sweep.hpp"

namespace warpfit::cli {
namespace {

/// `5` and `5%` are both 0.05.
double parse_slowdown(std::string_view text) {
    const char* const end = text.end() - (text.ends_with('%') ? 1 : 0);
    double percent = -1;
    if (std::from_chars(text.begin(), end, percent).ptr != end ||
        !(percent >= 0 && percent <= 1e9)) {
        throw InputError(fmt::format("--max-slowdown: \"{}\" is not a percentage such as 5", text));
    }
    return percent / 100;
}

class CheckCommand : public Command {
public:
    Usage usage() override {
        return {"check",
                "For CI: fail if a kernel is untuned, slower, spills more or has lost occupancy",
                "warpfit check kernels/* --save-baseline baseline.json\n"
                "warpfit check kernels/* --baseline baseline.json --junit checks.xml\n"
                "warpfit check kernels/* --baseline baseline.json --arch sm_90,gfx90a\n"
                "warpfit check kernels/* --bundle plans.warpfit",
                files_.after(
                    {{"SPEC", &specs_, "A kernel.json, its folder, or a T1 spec", "", true},
                     {"--device", &devices_, "An id or a key; may repeat (default: as for tune)",
                      "DEVICE"},
                     {"--arch", &architectures_,
                      "With no GPU: check what compiling for these shows", "A,..."},
                     {"--size", &sizes_, "May repeat (default: those tuned, and the baseline's)",
                      "AXIS=N,..."},
                     {"--bundle", &bundle_, "Check this bundle's plans, not the store's", "FILE"},
                     {"--max-slowdown", &max_slowdown_,
                      "What is allowed beyond the noise (default 5)", "PERCENT"}})};
    }

    int run(const Globals& globals) override {
        if (bundle_ && !globals.server.empty()) {
            throw InputError("--bundle and --server both name the plans to check; give one");
        }
        std::vector<CheckCase> cases = check_all(globals);
        const bool checked_any = std::ranges::count(cases, false, &CheckCase::skipped) > 0;
        if (!checked_any) {
            throw InputError(fmt::format("nothing can be checked: {}: {}", case_title(cases.at(0)),
                                         cases.at(0).notes.at(0)));
        }
        files_.finish(cases, sizes_.empty() ? OtherSizes::drop : OtherSizes::keep);
        fmt::print("{}\n", globals.json ? dump_json(check_json(cases))
                                        : format_table(check_rows(cases)) + check_summary(cases));
        return all_passed(cases) ? 0 : 1;
    }

private:
    std::vector<CheckCase> check_all(const Globals& globals) const {
        const double max_slowdown = parse_slowdown(max_slowdown_);
        const std::vector<std::string> architectures = architecture_names();
        const Baseline baseline = files_.read();
        const std::vector<Spec> specs = load_distinct_specs(specs_);
        const std::vector<std::vector<Size>> sizes = sizes_of_each(specs, sizes_);
        std::vector<std::string> devices = devices_;
        if (devices.empty() && (architectures.empty() || bundle_ || !globals.server.empty())) {
            devices.emplace_back();
        }
        std::optional<PlanSource> source;
        if (!devices.empty()) {
            source.emplace(globals, bundle_);
        }
        std::vector<CheckCase> cases;
        for (std::size_t index = 0; index < specs.size(); ++index) {
            const Spec& spec = specs[index];
            const CheckRequest request{
                spec,
                baseline,
                sizes[index].empty() ? sizes[index] : sizes_to_sweep(spec, {.sizes = sizes[index]}),
                max_slowdown,
                files_.saves(),
                stop_on_interrupt()};
            for (const std::string& architecture : architectures) {
                std::ranges::move(check_architecture(request, architecture),
                                  std::back_inserter(cases));
            }
            for (const std::string& device : devices) {
                std::ranges::move(check_device(request, source.value(), device),
                                  std::back_inserter(cases));
            }
        }
        return cases;
    }

    std::vector<std::string> architecture_names() const {
        std::vector<std::string> names;
        for (const std::string& list : architectures_) {
            for (const std::string_view given : split(list, ',')) {
                // A suffix stays, as that of sm_90a.
                const std::string spelt = lower_case(trim(given));
                const std::string_view name = parse_architecture(spelt).name;
                names.push_back(spelt.starts_with(name) ? spelt : std::string(name));
            }
        }
        return names;
    }

    std::vector<std::string> specs_;
    std::vector<std::string> devices_;
    std::vector<std::string> architectures_;
    std::vector<std::string> sizes_;
    std::optional<std::string> bundle_;
    std::string max_slowdown_ = "5";
    BaselineOptions files_;
};

const Registration<CheckCommand> check_registration;

}  // namespace
}  // namespace warpfit::cli
