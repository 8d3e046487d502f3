#include "store/versions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "store/records.hpp"

namespace warpfit {
namespace {

constexpr std::array<std::string_view, 4> change_kind_names = {"registered", "drafted", "merged",
                                                               "deleted"};
/// Starts the `data` of a draft series' key, which is otherwise empty or a hash.
constexpr std::string_view draft_mark = "draft:";

}  // namespace

std::vector<KernelVersion> versions_of(Store& store, const std::string& name) {
    std::vector<KernelVersion> versions;
    for (Rows row = store.database().query(
             "SELECT v.hash, spec IS NOT NULL, draft, registered_at FROM kernel_versions v"
             " JOIN kernels k USING (name) WHERE name = ? ORDER BY v.hash != k.hash, id DESC",
             name);
         row.next();) {
        versions.push_back({row.text(0), row.integer(1) != 0, row.integer(2) != 0, row.integer(3)});
    }
    return versions;
}

KernelVersion find_version(Store& store, const std::string& name, const std::string& prefix) {
    const Transaction moment(store, Transaction::read);
    const std::string current = store.kernel_entry(name).hash;
    const std::string start = prefix.empty() ? current : lower_case(prefix);
    std::vector<KernelVersion> found = versions_of(store, name);
    std::erase_if(found, [&](const KernelVersion& each) { return !each.hash.starts_with(start); });
    if (found.size() > 1) {
        throw InputError(fmt::format("{}@{} may be version {} or {}; give more of the hash", name,
                                     start, found[0].hash, found[1].hash));
    }
    if (found.empty() && start.size() == current.size()) {
        throw NotFound(
            fmt::format("{} was never tuned from the source with hash {:.8}: the source has "
                        "changed since version {:.8}, and needs `warpfit tune`",
                        name, start, current));
    }
    if (found.empty()) {
        throw NotFound(
            fmt::format("{0} was never tuned from a source whose hash starts with {1:.40}; "
                        "`warpfit history {0}` lists its versions",
                        name, start));
    }
    return found.front();
}

Spec spec_of_version(Store& store, const std::string& name, const std::string& prefix) {
    if (prefix.empty()) {
        return store.kernel(name);
    }
    const std::string hash = find_version(store, name, prefix).hash;
    std::optional<Spec> spec = store.kernel_version(name, hash);
    if (!spec) {
        throw NotFound(fmt::format("version {:.8} of {} has results but no spec", hash, name));
    }
    return std::move(*spec);
}

bool has_been_served(Store& store, const std::string& kernel_hash) {
    return store.database()
        .integer("SELECT 1 FROM kernel_versions WHERE hash = ? AND NOT draft AND spec IS NOT NULL",
                 kernel_hash)
        .has_value();
}

SeriesKey as_draft(SeriesKey key) {
    key.data.insert(0, is_draft(key) ? "" : draft_mark);
    return key;
}

bool is_draft(const SeriesKey& key) { return key.data.starts_with(draft_mark); }

SeriesKey without_draft(SeriesKey key) {
    key.data.erase(0, is_draft(key) ? draft_mark.size() : 0);
    return key;
}

std::string_view to_string(ChangeKind kind) {
    return change_kind_names.at(static_cast<std::size_t>(kind));
}

void record_change(Database& database, const std::string& name, const VersionChange& change) {
    database.execute("INSERT INTO version_changes VALUES (NULL, ?, ?, ?, ?, ?)", name, change.hash,
                     to_string(change.kind), change.at, record_text(change.label));
}

std::vector<VersionChange> version_changes(Store& store, const std::string& name) {
    std::vector<VersionChange> changes;
    for (Rows row = store.database().query(
             "SELECT kind, kernel_hash, changed_at, label FROM version_changes WHERE kernel = ?"
             " ORDER BY id DESC",
             name);
         row.next();) {
        changes.push_back({parse_name<ChangeKind>("change", row.text(0), change_kind_names),
                           row.text(1), row.integer(2), read_record<Label>(row, 3)});
    }
    return changes;
}

}  // namespace warpfit
