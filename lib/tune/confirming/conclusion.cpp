#include "tune/confirming/conclusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/verdict_notes.hpp"
#include "spec/capture.hpp"
#include "tune/confirming/awkward_size.hpp"
#include "tune/confirming/surroundings.hpp"
#include "tune/searching/pruning_thresholds.hpp"

namespace warpfit {
namespace {

/// A launch of another shape may win at other sizes, unless its best is this many times too slow.
constexpr double hopeless_shape = 1.6;

/// The powers of two of its blocks and of its threads.
std::pair<int, int> magnitudes_of(const Launch& launch) {
    const auto blocks = static_cast<double>(launch.grid.volume());
    return {std::ilogb(blocks), std::ilogb(blocks * static_cast<double>(launch.block.volume()))};
}

std::vector<Trial> servable_trials(const SweepContext& context, const TrialSet& trial_set) {
    const Spec& spec = context.spec;
    const Config default_defines = spec.rules.defines_of(spec.default_config);
    std::set<Config> covered;
    std::set<std::pair<int, int>> shapes;
    std::vector<Trial> servable;
    for (Trial& trial : trial_set.ranking()) {
        const Config defines = spec.rules.defines_of(trial.config);
        const bool leads_its_defines =
            (covered.size() < max_served_define_sets || defines == default_defines) &&
            covered.insert(defines).second;
        const bool leads_its_shape =
            probes_surroundings(context) &&
            trial.timing.time_us < hopeless_shape * trial_set.fastest()->timing.time_us &&
            shapes.insert(magnitudes_of(trial.launch)).second;
        if (leads_its_defines || leads_its_shape || trial.finalist) {
            servable.push_back(std::move(trial));
        }
    }
    return servable;
}

}  // namespace

std::vector<Trial> check_servable(const SweepContext& context, SizeSweep& at_size,
                                  double deadline_s) {
    std::vector<Trial> trials = servable_trials(context, at_size.trial_set);
    for (const Trial& trial : trials) {
        context.compilers.compile(trial.config);
    }
    if (!context.spec.captured) {
        check_at_awkward_sizes(context, at_size.problem, trials);
        if (probes_surroundings(context)) {
            probe_surroundings(context, at_size.problem, trials, deadline_s);
        }
    }
    for (const Trial& trial : trials) {
        at_size.trial_set.put(trial);
    }
    return trials;
}

void conclude(const SweepContext& context, SizeSweep& at_size, const Config& winner,
              double deadline_s) {
    const Spec& spec = context.spec;
    const std::vector<Trial> trials = check_servable(context, at_size, deadline_s);
    // Variants are kept for clients to launch, which they cannot do with a pipeline or a capture.
    const bool launchable = spec.alternatives.empty() && !spec.captured;

    std::vector<Variant> variants;
    for (const Trial& trial : trials) {
        const CompilePool::Future build = context.compilers.compile(trial.config);
        // Only the very binary that a trial checked may be served, and a newer compiler gives
        // another.
        if (const auto& variant = build.get().compiled.variant;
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
