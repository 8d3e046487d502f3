#include "tune/confirming/conclusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "core/verdict_notes.hpp"
#include "spec/capture.hpp"
#include "tune/confirming/awkward_size.hpp"
#include "tune/confirming/surroundings.hpp"
#include "tune/searching/pruning_thresholds.hpp"

namespace warpfit {
namespace {

/// A grid of another size may win at other sizes, unless its best is this many times too slow here.
constexpr double hopeless_grid = 1.6;

std::vector<Trial> servable_trials(const Spec& spec, const TrialSet& trial_set) {
    const Config default_defines = spec.rules.defines_of(spec.default_config);
    std::set<Config> covered;
    std::set<int> grid_magnitudes;
    std::vector<Trial> servable;
    for (Trial& trial : trial_set.ranking()) {
        const Config defines = spec.rules.defines_of(trial.config);
        const bool leads =
            (covered.size() < max_served_define_sets || defines == default_defines) &&
            covered.insert(defines).second;
        const auto blocks = static_cast<std::uint64_t>(trial.launch.grid.volume());
        const bool leads_its_grids =
            trial.timing.time_us < hopeless_grid * trial_set.fastest()->timing.time_us &&
            grid_magnitudes.insert(static_cast<int>(std::bit_width(blocks))).second;
        if (leads || leads_its_grids || trial.finalist) {
            servable.push_back(std::move(trial));
        }
    }
    return servable;
}

}  // namespace

void conclude(const SweepContext& context, SizeSweep& at_size, const Config& winner,
              double deadline_s) {
    const Spec& spec = context.spec;
    std::vector<Trial> trials = servable_trials(spec, at_size.trial_set);
    for (const Trial& trial : trials) {
        context.compilers.compile(trial.config);
    }
    if (!spec.captured) {
        const std::vector<Size> probed = check_at_awkward_sizes(context, at_size.problem, trials);
        probe_surroundings(context, at_size.problem, probed, trials, deadline_s);
    }
    // Variants are kept for clients to launch, which they cannot do with a pipeline or a capture.
    const bool launchable = spec.alternatives.empty() && !spec.captured;

    std::vector<Variant> variants;
    for (const Trial& trial : trials) {
        const CompilePool::Future build = context.compilers.compile(trial.config);
        at_size.trial_set.put(trial);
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
