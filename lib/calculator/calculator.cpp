#include "calculator/calculator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "calculator/short_names.hpp"
#include "calculator/warnings.hpp"

namespace warpfit::calculator {
namespace {

constexpr std::int64_t customary_block = 256;

/// Sets the block that the kernel is most likely launched with, and says where it comes from.
std::string_view choose_block(Scenario& scenario) {
    const KernelResources& kernel = scenario.kernel;
    if (kernel.required_block.x != 0) {
        scenario.launch.block = kernel.required_block;
        return "required";
    }
    // AMD's compiler writes the largest size where the source has no bounds.
    const bool bounded = scenario.arch->vendor == Vendor::amd
                             ? kernel.max_threads % max_block_threads != 0
                             : kernel.max_threads != 0;
    scenario.launch.block = {bounded ? kernel.max_threads
                                     : best_block_size_near(scenario, customary_block)};
    return bounded ? "launch_bounds" : "best";
}

Entry assess(const Question& question, CompiledKernel kernel, Target target) {
    target.sm_count = question.sm_count != 0 ? question.sm_count : target.sm_count;
    Entry entry{.kernel = std::move(kernel), .target = std::move(target)};
    const Architecture& arch = *entry.target.arch;
    const KernelResources& resources = entry.kernel.resources;
    entry.scenario = {
        &arch, resources, question.launch,
        question.max_dynamic_shared.value_or(default_max_dynamic_shared(arch, resources))};
    entry.block_source = question.has_block ? "given" : choose_block(entry.scenario);
    entry.occupancy = entry.scenario.occupancy();
    if (question.has_grid && entry.target.sm_count == 0) {
        throw InputError("a grid's waves depend on the number of SMs: name a GPU or an SM count");
    }
    if (question.has_grid && entry.occupancy.blocks_per_sm > 0) {
        entry.waves = waves(entry.scenario, entry.target.sm_count);
        entry.refusal = why_grid_cannot_launch(entry.scenario, entry.target.sm_count).value_or("");
    }
    warn_of_refusals(entry);
    return entry;
}

std::string targets_of(const std::vector<CompiledKernel>& kernels) {
    std::set<std::string_view> targets;
    for (const CompiledKernel& kernel : kernels) {
        targets.insert(kernel.target);
    }
    return fmt::format("{}", fmt::join(targets, ", "));
}

void add_on_own_targets(const Question& question, const std::vector<CompiledKernel>& kernels,
                        Answer& answer) {
    std::vector<CompiledKernel> unknown;
    for (const CompiledKernel& kernel : kernels) {
        if (kernel.target.empty()) {
            throw InputError("the log does not say what it was compiled for: name an architecture");
        }
        if (const Architecture* arch = find_architecture(kernel.target)) {
            answer.entries.push_back(assess(question, kernel, {arch}));
        } else {
            unknown.push_back(kernel);
        }
    }
    if (!unknown.empty()) {
        if (answer.entries.empty()) {
            parse_architecture(unknown.front().target);
        }
        answer.warnings.push_back(fmt::format("left out {} kernels for unknown architectures: {}",
                                              unknown.size(), targets_of(unknown)));
    }
}

void add_on_target(const Question& question, std::vector<CompiledKernel> kernels,
                   const Target& target, Answer& answer) {
    for (CompiledKernel& kernel : kernels) {
        assume_target(kernel, std::string(target.arch->name) + target.suffix);
    }
    auto runnable = kernels_for(kernels, target.arch->name);
    if (runnable.empty()) {
        throw InputError(fmt::format("none of the machine code runs on {}; it is for {}",
                                     target.arch->name, targets_of(kernels)));
    }
    for (CompiledKernel& kernel : runnable) {
        answer.entries.push_back(assess(question, std::move(kernel), target));
    }
}

using Names = std::unordered_map<std::string, std::string>;

bool is_kept(const Question& question, const CompiledKernel& kernel, const std::string& name,
             Answer& answer) {
    const auto matches = [&](const std::string& filter) {
        return kernel.symbol.find(filter) != std::string::npos ||
               lower_case(name).find(lower_case(filter)) != std::string::npos;
    };
    std::ranges::copy_if(question.filters,
                         std::inserter(answer.matched_filters, answer.matched_filters.end()),
                         matches);
    return (question.filters.empty() || std::ranges::any_of(question.filters, matches)) &&
           std::ranges::none_of(question.exclusions, matches);
}

std::string cut_short_text(const CompiledKernel& kernel, const std::string& name) {
    const std::int64_t spills = kernel.resources.spill_bytes;
    return fmt::format("{}{}{}: left out, since the log is cut short before its registers{}", name,
                       kernel.target.empty() ? "" : " on ", kernel.target,
                       spills == 0 ? "" : fmt::format("; each thread spills {} bytes", spills));
}

void rank_entries(std::vector<Entry>& entries) {
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
        return std::pair(entry.occupancy.fraction(), -entry.kernel.resources.spill_bytes);
    });
}

void shorten_names(std::vector<Entry>& entries) {
    std::vector<std::string_view> used;
    used.reserve(entries.size());
    for (const Entry& entry : entries) {
        used.emplace_back(entry.name);
    }
    const auto shortened = short_names(std::move(used));
    for (Entry& entry : entries) {
        entry.short_name = shortened.at(entry.name);
    }
}

void add_kernels(const Question& question, const Binary& binary, const Demangler& name_of,
                 Answer& answer) {
    if (const auto reason = why_no_kernels(binary)) {
        throw InputError(*reason);
    }
    Names names;
    for (const CompiledKernel& kernel : binary.kernels) {
        if (!names.contains(kernel.symbol)) {
            names[kernel.symbol] = name_of(kernel.symbol);
        }
    }
    for (const CompiledKernel& kernel : binary.cut_short) {
        if (const std::string name = name_of(kernel.symbol);
            is_kept(question, kernel, name, answer)) {
            answer.unjudged.push_back(cut_short_text(kernel, name));
        }
    }
    std::vector<CompiledKernel> kernels;
    std::ranges::copy_if(binary.kernels, std::back_inserter(kernels), [&](const auto& kernel) {
        return is_kept(question, kernel, names.at(kernel.symbol), answer);
    });
    if (kernels.empty()) {
        return;
    }
    if (question.targets.empty()) {
        add_on_own_targets(question, kernels, answer);
    }
    for (const Target& target : question.targets) {
        add_on_target(question, kernels, target, answer);
    }
    for (Entry& entry : answer.entries) {
        entry.name = names.at(entry.kernel.symbol);
    }
    rank_entries(answer.entries);
    if (!binary.ptx.empty()) {
        answer.warnings.push_back(
            fmt::format("left out {} modules that are there only as PTX", binary.ptx.size()));
    }
}

void add_fusions(const Question& question, Answer& answer) {
    std::map<std::pair<const Architecture*, std::string>, std::vector<const Entry*>> by_target;
    for (const Entry& entry : answer.entries) {
        by_target[{entry.target.arch, entry.target.gpu}].push_back(&entry);
    }
    for (const auto& [key, entries] : by_target) {
        const Target& target = entries.front()->target;
        if (entries.size() < 2) {
            throw InputError(
                fmt::format("fusing takes two kernels or more, and {} has one", target.arch->name));
        }
        std::vector<KernelResources> parts(entries.size());
        std::ranges::transform(entries, parts.begin(),
                               [](const Entry* entry) { return entry->kernel.resources; });
        const Fusion fusion = fuse(*target.arch, parts);
        for (const auto& [name, resources] : {std::pair("fused, reusing", fusion.reusing),
                                              std::pair("fused, adding up", fusion.adding)}) {
            answer.fused.push_back(assess(question, {.resources = resources}, target));
            answer.fused.back().name = answer.fused.back().short_name = name;
        }
    }
}

}  // namespace

std::optional<std::string> why_no_kernels(const Binary& binary) {
    if (!binary.kernels.empty()) {
        return std::nullopt;
    }
    return binary.ptx.empty() ? "it holds no GPU kernels as machine code"
                              : "it holds only PTX, which `warpfit occupancy` can assemble";
}

Answer partial_answer(const Question& question, const Binary& binary, const Demangler& name_of) {
    Answer found;
    if (!question.numbers) {
        add_kernels(question, binary, name_of, found);
    } else if (question.targets.empty()) {
        throw InputError("name an architecture, such as sm_90 or gfx942, or a GPU, such as h100");
    } else {
        for (const Target& target : question.targets) {
            found.entries.push_back(
                assess(question,
                       {.resources = *question.numbers, .spills_unknown = question.spills_unknown},
                       target));
        }
    }
    gather_warnings(binary.warnings, found);
    for (std::size_t index = 0; index < std::min(found.entries.size(), detailed_entries); ++index) {
        Entry& entry = found.entries[index];
        entry.advice = advise(entry.scenario, question.has_grid ? entry.target.sm_count : 0);
    }
    return found;
}

Answer whole_answer(const Question& question, std::vector<Answer> parts) {
    Answer whole = std::move(parts.at(0));
    for (Answer& part : std::span(parts).subspan(1)) {
        std::ranges::move(part.entries, std::back_inserter(whole.entries));
        std::ranges::move(part.warnings, std::back_inserter(whole.warnings));
        std::ranges::move(part.unjudged, std::back_inserter(whole.unjudged));
        std::ranges::copy_if(part.compilers, std::back_inserter(whole.compilers),
                             [&](const std::string& name) {
                                 return std::ranges::count(whole.compilers, name) == 0;
                             });
        whole.matched_filters.merge(part.matched_filters);
    }
    if (!question.numbers) {
        for (const std::string& filter : question.filters) {
            if (!whole.matched_filters.contains(filter)) {
                throw InputError(fmt::format("no kernel's name contains \"{}\"", filter));
            }
        }
        if (whole.entries.empty()) {
            throw InputError(whole.unjudged.empty() ? "no kernel is left to answer for"
                                                    : whole.unjudged.front());
        }
        rank_entries(whole.entries);
        shorten_names(whole.entries);
    }
    if (question.fuse) {
        add_fusions(question, whole);
    }
    return whole;
}

Answer answer(const Question& question, const Binary& binary, const Demangler& name_of) {
    std::vector<Answer> parts;
    parts.push_back(partial_answer(question, binary, name_of));
    return whole_answer(question, std::move(parts));
}

}  // namespace warpfit::calculator
