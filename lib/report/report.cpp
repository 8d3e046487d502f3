#include "report/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <tuple>

#include "base/figures.hpp"
#include "report/code.hpp"
#include "report/comparison.hpp"
#include "report/explanation.hpp"
#include "report/importance.hpp"
#include "report/last_version.hpp"
#include "report/summary_json.hpp"
#include "report/trial_columns.hpp"
#include "report/trust.hpp"
#include "store/store_file.hpp"
#include "store/sweeps.hpp"

namespace warpfit {

namespace {

Json ratio_or_null(const std::optional<Gain>& gain) { return gain ? Json(gain->ratio) : Json(); }

}  // namespace

// nlohmann finds these by the namespace of their argument, so they cannot be in an unnamed one.
static void to_json(Json& json, const TrustFlag& flag) {
    constexpr std::array levels = {"warning", "note", "ok"};
    json = {{"topic", flag.topic},
            {"level", levels.at(static_cast<std::size_t>(flag.level))},
            {"text", flag.text}};
}

static void to_json(Json& json, const ValueOutcome& outcome) {
    json = {{"value", outcome.value}, {"best_us", outcome.best_us}, {"trials", outcome.trials}};
}

static void to_json(Json& json, const Effect& effect) {
    json = {{"name", effect.name},
            {"share", effect.share},
            {"values", effect.values},
            {"text", {{"share", format_share(effect.share)}}}};
}

static void to_json(Json& json, const SizeOutcome& outcome) {
    json = {{"series", outcome.series},
            {"slowdown", ratio_or_null(outcome.slowdown)},
            {"loss", or_null(outcome.slowdown)}};
}

static void to_json(Json& json, const SeriesComparison& comparison) {
    json = {{"series", comparison.series},
            {"differs_in", comparison.differs_in},
            {"same_size", comparison.same_size},
            {"comparable", comparison.comparable},
            {"common_configs", comparison.common_configs},
            {"rank_correlation", or_null(comparison.rank_correlation)},
            {"our_best_there", ratio_or_null(comparison.our_best_there)},
            {"their_best_here", ratio_or_null(comparison.their_best_here)},
            {"loss_there", or_null(comparison.our_best_there)},
            {"loss_here", or_null(comparison.their_best_here)},
            {"gain", or_null(comparison.gain)},
            {"text",
             {{"ours", comparison.our_name},
              {"theirs", comparison.their_name},
              {"summary", comparison.summary}}},
            {"pairs_us", comparison.pairs_us}};
}

static void to_json(Json& json, const PinStanding& standing) {
    json = {{"size", or_null(standing.pin.size)},
            {"config", standing.pin.config},
            {"at", standing.pin.pinned_at},
            {"served", standing.served},
            {"why_not", standing.why_not}};
}

static void to_json(Json& json, const Snippet& snippet) {
    json = {{"title", snippet.title}, {"text", snippet.text}};
}

namespace {

bool matches(Store& store, const Series& series, const ReportQuery& query) {
    const SeriesKey& key = series.key;
    if (!query.device.empty() && query.device != key.device_key) {
        const auto device = store.device(key.device_key);
        if (!device || device->id != query.device) {
            return false;
        }
    }
    return query.series.value_or(series.id) == series.id &&
           key.kernel_hash.starts_with(query.version) &&
           std::ranges::includes(key.size, query.size);
}

[[noreturn]] void throw_no_match(const std::string& kernel, const std::vector<SeriesSummary>& all) {
    constexpr std::size_t max_listed = 12;
    std::vector<std::string> known;
    for (std::size_t i = 0; i < std::min(all.size(), max_listed); ++i) {
        const SeriesKey& key = all[i].series.key;
        known.push_back(fmt::format("\n  version {:.8} on {} at {}", key.kernel_hash,
                                    key.device_key, describe_size(key.size)));
    }
    throw NotFound(
        fmt::format("\"{}\" has no results for that device, size or version; it has {}{}", kernel,
                    all.empty() ? "none at all" : "these:", fmt::join(known, "")));
}

bool is_made_by(const QueuedSweep& sweep, const SeriesSummary& summary, CacheMode usual_cache) {
    const SeriesKey& key = summary.series.key;
    const SweepRequest& request = sweep.request;
    return (sweep.hash.empty() || key.kernel_hash == sweep.hash) && summary.draft == sweep.draft &&
           key.cache == request.cache.value_or(usual_cache) && key.objective == request.objective &&
           key.timer == request.timer.value_or(key.timer);
}

const SeriesSummary* choose(Store& store, const std::vector<SeriesSummary>& all,
                            const ReportQuery& query, const std::optional<Spec>& spec) {
    const auto sweep = query.sweep ? std::optional(find_sweep(store, *query.sweep)) : std::nullopt;
    const CacheMode usual_cache = spec ? spec->cache : CacheMode::warm;
    const Size usual_size = spec ? spec->sizes : Size{};
    const auto merit = [&](const SeriesSummary& each) {
        return std::tuple(sweep && is_made_by(*sweep, each, usual_cache), each.current, !each.draft,
                          each.series.verdict.has_value(), !each.imported(),
                          each.series.key.size == usual_size);
    };
    const SeriesSummary* chosen = nullptr;
    for (const SeriesSummary& each : all) {
        if (matches(store, each.series, query) &&
            (chosen == nullptr || merit(each) > merit(*chosen))) {
            chosen = &each;
        }
    }
    const bool narrowed =
        query.series || !query.device.empty() || !query.size.empty() || !query.version.empty();
    if (chosen == nullptr && narrowed) {
        throw_no_match(query.kernel, all);
    }
    return chosen;
}

Json best_so_far(const TrialTable& table) {
    Json steps = Json::array();
    double best_us = HUGE_VAL;
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
        if (const TrialRow& row = table.rows[i]; row.timed() && row.timing.time_us < best_us) {
            best_us = row.timing.time_us;
            steps.push_back({{"trial", i + 1}, {"time_us", best_us}});
        }
    }
    return steps;
}

Json status_counts(const TrialTable& table) {
    std::map<std::string_view, std::int64_t> counts;
    for (const TrialRow& row : table.rows) {
        ++counts[to_string(row.status)];
    }
    return counts;
}

Json ties(const std::vector<Trial>& finalists) {
    Json tied = Json::array();
    for (const Trial& trial : finalists) {
        if (trial.tied) {
            tied.push_back(worded_trial(trial));
        }
    }
    return tied;
}

std::vector<Snippet> snippets(const SeriesSummary& summary, const std::optional<Spec>& spec) {
    const std::optional<Serving>& serving = summary.serving;
    // Code for a config that the spec rules out would be wrong to copy.
    const auto& trial = serving && serving->winner_excluded ? serving->trial : summary.best;
    if (!trial) {
        return {};
    }
    if (!spec && !summary.imported()) {
        return summary.baseline ? changes_to_make(trial->config, summary.baseline->config)
                                : std::vector<Snippet>();
    }
    return code_to_copy(summary.imported() ? std::nullopt : spec, summary.device.backend, *trial);
}

/// Comparing is a third of a large report's work, so there it has a thread and a connection of its
/// own, and may see trials that came after the rest was read.
std::future<std::vector<SeriesComparison>> start_comparing(Store& store,
                                                           const SeriesSummary& summary,
                                                           const std::vector<SeriesSummary>& all) {
    constexpr std::int64_t large_trial_count = 10'000;
    // With a rollback journal, a writer would wait for the first connection and the second for it.
    if (all.size() == 1 || summary.series.trial_count < large_trial_count ||
        needs_rollback_journal(store.file())) {
        return std::async(std::launch::deferred, [&] { return comparisons(store, summary, all); });
    }
    return std::async(std::launch::async, [&] {
        Store reader(store.file());
        return comparisons(reader, summary, all);
    });
}

Json analyse(Store& store, const SeriesSummary& summary, const std::vector<SeriesSummary>& all,
             const std::optional<Spec>& spec, bool private_source) {
    auto compared = start_comparing(store, summary, all);
    const TrialTable table = trial_table(store, summary.series);
    const std::vector<Trial> finalists = store.finalists(summary.series.id);
    Json trials = trial_columns(table, private_source);
    return {{"series", summary},
            {"status_counts", status_counts(table)},
            {"ties", ties(finalists)},
            {"slower_winner",
             summary.series.verdict && summary.best
                 ? explain_slower_winner(*summary.best, finalists, summary.series.key.objective)
                 : ""},
            {"trust", trust_flags(summary, table, spec)},
            {"explanation", summary.best ? explain_winner(*summary.best, summary.baseline) : ""},
            {"importance", importance(table)},
            {"best_so_far", best_so_far(table)},
            {"across_sizes", across_sizes(store, summary, all)},
            {"comparisons", compared.get()},
            {"code", snippets(summary, spec)},
            {"trials", std::move(trials)}};
}

}  // namespace

Json report_document(Store& store, const ReportQuery& query, const PlanSource& plans) {
    const Transaction one_moment(store, Transaction::read);
    const KernelEntry entry = store.kernel_entry(query.kernel);
    std::vector<SeriesSummary> all = summarize(store, entry.name);
    add_serving(store, entry, plans, all);
    std::optional<Spec> spec = store.kernel_version(entry.name, entry.hash);
    const SeriesSummary* chosen = choose(store, all, query, spec);

    const std::string description = spec ? spec->description : "";
    // A compiler's log for an old version quotes much the same source as the current one, so logs
    // are withheld if either version is private.
    bool private_source = spec && spec->private_source;
    if (chosen != nullptr && !chosen->current) {
        spec = store.kernel_version(entry.name, chosen->series.key.kernel_hash);
        private_source = private_source || (spec && spec->private_source);
    }
    Json analysis;
    if (chosen != nullptr) {
        analysis = analyse(store, *chosen, all, spec, private_source);
        analysis["last_version"] = last_version_json(store, entry.name, chosen->series.key);
        analysis["pins"] = chosen->serving ? pin_standings(store, entry.name, plans, *chosen)
                                           : std::vector<PinStanding>();
    }
    return {{"kernel",
             {{"name", entry.name},
              {"description", description},
              {"has_spec", entry.has_spec},
              {"private_source", private_source}}},
            {"series", all},
            {"analysis", std::move(analysis)}};
}

}  // namespace warpfit
