#include "api/documents.hpp"

#include "protocol/sweep_json.hpp"

namespace warpfit {

void to_json(Json& json, const KernelEntry& kernel) {
    json = {{"name", kernel.name},
            {"hash", kernel.hash},
            {"has_spec", kernel.has_spec},
            {"registered_at", kernel.registered_at},
            {"version_count", kernel.version_count},
            {"trial_count", kernel.trial_count},
            {"draft", kernel.draft},
            {"draft_count", kernel.draft_count}};
}

void to_json(Json& json, const VersionContents& version) {
    json = {{"hash", version.hash},
            {"trials", version.trials},
            {"pins", version.pins},
            {"imported", version.imported},
            {"draft", version.draft}};
}

Json deletion_json(const Deleted& deleted, bool with_lists) {
    std::int64_t trials = 0;
    for (const VersionContents& version : deleted.removed) {
        trials += version.trials;
    }
    Json json = {{"versions", deleted.removed.size()}, {"trials", trials}};
    if (with_lists || !deleted.kept.empty()) {
        json.update({{"removed", deleted.removed}, {"kept", deleted.kept}});
    }
    return json;
}

void to_json(Json& json, const QueuedSweep& sweep) {
    json = {{"id", sweep.id},
            {"kernel", sweep.kernel},
            {"hash", sweep.hash.empty() ? Json() : Json(sweep.hash)},
            {"draft", sweep.draft},
            {"by", sweep.label},
            {"device_key", sweep.device_key},
            {"request", sweep.request},
            {"priority", sweep.priority},
            {"origin", to_string(sweep.origin)},
            {"state", to_string(sweep.state)},
            {"queued_at", sweep.queued_at},
            {"started_at", or_null(sweep.started_at)},
            {"finished_at", or_null(sweep.finished_at)},
            {"error", sweep.error},
            {"bad_input", sweep.bad_input},
            {"progress", nullptr}};
}

void to_json(Json& json, const StoredProfile& profile) {
    json = profile.document.empty() ? Json::object() : Json::parse(profile.document);
    json.update(
        {{"id", profile.id}, {"command", profile.command}, {"recorded_at", profile.recorded_at}});
}

void to_json(Json& json, const Merged& merged) {
    json = {{"trials", merged.trials}, {"verdicts", merged.verdicts}};
    if (!merged.promoted.empty()) {
        json["promoted"] = merged.promoted;
    }
    if (!merged.not_current.empty()) {
        json["not_current"] = merged.not_current;
    }
}

}  // namespace warpfit
