#include "tune/confirming/conclusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/verdict_notes.hpp"
#include "spec/capture.hpp"
#include "tune/confirming/awkward_size.hpp"
#include "tune/searching/pruning_thresholds.hpp"

namespace warpfit {
namespace {

std::vector<Trial> servable_trials(const Spec& spec, const TrialSet& trial_set) {
    const Config default_defines = spec.rules.defines_of(spec.default_config);
    std::set<Config> covered;
    std::vector<Trial> servable;
    for (Trial& trial : trial_set.ranking()) {
        const Config defines = spec.rules.defines_of(trial.config);
        const bool leads =
            (covered.size() < max_served_define_sets || defines == default_defines) &&
            covered.insert(defines).second;
        if (leads || trial.finalist) {
            servable.push_back(std::move(trial));
        }
    }
    return servable;
}

}  // namespace

void conclude(const SweepContext& context, SizeSweep& at_size, const Config& winner) {
    const Spec& spec = context.spec;
    std::vector<Trial> trials = servable_trials(spec, at_size.trial_set);
    std::vector<CompilePool::Future> builds;
    builds.reserve(trials.size());
    for (const Trial& trial : trials) {
        builds.push_back(context.compilers.compile(trial.config));
    }
    if (!spec.captured) {
        check_at_awkward_sizes(context, at_size.problem, trials);
    }
    // Variants are kept for clients to launch, which they cannot do with a pipeline or a capture.
    const bool launchable = spec.alternatives.empty() && !spec.captured;

    std::vector<Variant> variants;
    for (std::size_t index = 0; index < trials.size(); ++index) {
        const Trial& trial = trials[index];
        at_size.trial_set.put(trial);
        // Only the very binary that a trial checked may be served, and a newer compiler gives
        // another.
        if (const auto& variant = builds[index].get().compiled.variant;
            launchable && variant && variant->hash == trial.binary_hash) {
            variants.push_back(*variant);
        }
        if (trial.config == winner && trial.awkward == AwkwardCheck::failed) {
            context.note(fmt::format("The winner at {} is served for no other size: it was {}",
                                     describe_size(at_size.key.size), trial.reason));
        }
    }
    Verdict verdict{
        .winner = winner, .baseline = spec.default_config, .notes = at_size.check_notes};
    if (const auto warning = skipped_work_warning(spec, at_size.trial_set.find(winner)->launch)) {
        verdict.notes.push_back(*warning);
        context.note(*warning);
    }
    std::set<std::string> noted(verdict.notes.begin(), verdict.notes.end());
    for (const std::string& note : at_size.notes) {
        if (noted.insert(note).second) {
            verdict.notes.push_back(std::string(remark_prefix) + note);
        }
    }
    // This is no note of the verdict, since reports count such trials themselves.
    if (std::ranges::any_of(trials, [](auto& each) { return each.finalist && each.contended; })) {
        context.note("Another process was using the device, so the times may be too long.");
    }
    if (at_size.occupancy_pick && at_size.trial_set.find(*at_size.occupancy_pick) != nullptr) {
        verdict.occupancy_pick = at_size.occupancy_pick;
    }
    context.storage.conclude(context.device(), at_size.key, trials, verdict, variants);
    at_size.verdict = std::move(verdict);
}

}  // namespace warpfit
