#include <algorithm>

#include "store/merge/parts.hpp"
#include "store/records.hpp"

namespace warpfit::merging {
namespace {

bool has_verdict(const std::vector<PastVerdict>& history, const PastVerdict& verdict) {
    return std::ranges::any_of(history, [&](const PastVerdict& known) {
        return known.verdict == verdict.verdict && known.winner_us == verdict.winner_us;
    });
}

/// The results of what is only a draft there must not join those that are served here.
SeriesKey key_here(const Merge& merge, const Series& series) {
    const std::string& hash = series.key.kernel_hash;
    if (has_been_served(merge.from, hash) || !has_been_served(merge.into, hash)) {
        return series.key;
    }
    const std::optional<Series> ours = merge.into.find_series(series.key);
    const bool promoted_since_a_merge = ours && series.verdict &&
                                        has_verdict(merge.into.verdict_history(ours->id),
                                                    merge.from.verdict_history(series.id).at(0));
    return promoted_since_a_merge ? series.key : as_draft(series.key);
}

bool has_failed(Store& store, std::int64_t series, const Config& config) {
    const std::optional<Trial> trial = store.trial(series, config);
    return trial &&
           (trial->status == TrialStatus::wrong_output || trial->status == TrialStatus::crashed);
}

/// Whether a verdict that `into` has for the same problem stays the one that is served.
bool is_superseded(const Merge& merge, const Staging::Target& target, const PastVerdict& theirs) {
    const SeriesKey& key = target.key;
    if (key.timer == Timer::imported) {
        const std::vector<PastVerdict> ours = merge.into.verdict_history(target.series);
        return !ours.empty() && ours.front().winner_us <= theirs.winner_us;
    }
    return merge.options.current == MergedCurrent::ours &&
           std::ranges::any_of(merge.into.series_of(key.kernel_hash), [&](const Series& ours) {
               return ours.verdict && ours.concluded_at > theirs.concluded_at &&
                      ours.key.device_key == key.device_key && ours.key.size == key.size &&
                      is_draft(ours.key) == is_draft(key);
           });
}

void add_latest_verdict(const Merge& merge, const IncomingSeries& incoming,
                        const Staging::Target& target, const PastVerdict& latest) {
    Store& into = merge.into;
    const std::int64_t id = target.series;
    const bool refuted = has_failed(into, id, latest.verdict.winner);
    const bool superseded = refuted || is_superseded(merge, target, latest);
    const std::int64_t verdict = write_verdict(into.database(), id, latest, superseded);
    if (refuted || (superseded && into.series(id).value().verdict)) {
        return;
    }
    // A verdict names these two trials, which may still be in a hidden series.
    for (const Config& config : {latest.verdict.winner, latest.verdict.baseline}) {
        if (const auto trial = merge.from.trial(incoming.series.id, config);
            trial && !into.trial(id, config)) {
            into.put_trial(id, *trial);
        }
    }
    std::vector<Trial> servable = incoming.servable;
    std::erase_if(servable, [&](const Trial& trial) { return has_failed(into, id, trial.config); });
    replace_finalists(into, id, servable);
    enforce_verdict(into, id, verdict);
}

}  // namespace

IncomingSeries stage_series(const Merge& merge, Staging& staging, const Series& series) {
    IncomingSeries incoming{
        series,
        staging.add_target({key_here(merge, series), series.imported_from,
                            define_names_of(merge.from.database(), series.key.kernel_hash)})};
    merge.from.for_each_trial(series.id, [&](Trial& trial) {
        if (trial.finalist || trial.awkward != AwkwardCheck::not_run) {
            incoming.servable.push_back(trial);
        }
        staging.add(incoming.target, std::move(trial));
    });
    return incoming;
}

std::int64_t add_verdicts(const Merge& merge, const IncomingSeries& incoming,
                          const Staging::Target& target) {
    const std::vector<PastVerdict> ours = merge.into.verdict_history(target.series);
    const std::vector<PastVerdict> theirs = merge.from.verdict_history(incoming.series.id);
    std::int64_t added = 0;
    for (const PastVerdict& verdict : theirs) {
        if (has_verdict(ours, verdict)) {
            continue;
        }
        if (&verdict == &theirs.front() && incoming.series.verdict) {
            add_latest_verdict(merge, incoming, target, verdict);
        } else {
            write_verdict(merge.into.database(), target.series, verdict, /*superseded=*/true);
        }
        ++added;
    }
    return added;
}

void add_variants(const Merge& merge, const std::string& kernel_hash) {
    for (Rows row = merge.from.database().query("SELECT hash FROM variants WHERE kernel_hash = ?",
                                                kernel_hash);
         row.next();) {
        merge.into.put_variant(kernel_hash, merge.from.variant(row.text(0)).value());
    }
}

void add_substitutes(const Merge& merge, const std::string& kernel_hash) {
    Database& into = merge.into.database();
    for (Rows row = merge.from.database().query(
             "SELECT device_key, config, confirmed, stored_at_us, content FROM substitutes"
             " WHERE kernel_hash = ?",
             kernel_hash);
         row.next();) {
        into.execute(
            "INSERT INTO substitutes VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " confirmed = ?4, stored_at_us = ?5, content = ?6 WHERE stored_at_us < ?5",
            kernel_hash, row.view(0), row.view(1), row.integer(2), row.integer(3),
            Blob{row.view(4)});
    }
    into.execute(
        "UPDATE substitutes SET confirmed = 0 WHERE kernel_hash = ?1 AND stored_at_us <"
        " (SELECT max(stored_at_us) FROM substitutes AS later"
        "  WHERE kernel_hash = ?1 AND later.device_key = substitutes.device_key)",
        kernel_hash);
}

}  // namespace warpfit::merging
