#include "store/deletion.hpp"

#include <fmt/format.h>

#include "store/hidden_series.hpp"
#include "store/records.hpp"
#include "store/store_file.hpp"
#include "store/sweeps.hpp"

namespace warpfit {
namespace {

bool is_shared(Database& database, const std::string& name, const std::string& hash) {
    return database
        .integer("SELECT 1 FROM kernel_versions WHERE hash = ? AND name != ?", hash, name)
        .has_value();
}

VersionContents contents_of(Store& store, const std::string& name, const KernelVersion& version) {
    const std::string& hash = version.hash;
    VersionContents contents{.hash = hash, .draft = version.draft};
    for (const Series& series : store.series_of(hash)) {
        contents.trials += series.trial_count;
        contents.imported = contents.imported || series.key.timer == Timer::imported;
    }
    if (is_shared(store.database(), name, hash)) {
        contents.trials = 0;
    }
    contents.pins = *store.database().integer(
        "SELECT count(*) FROM pins WHERE kernel = ? AND kernel_hash = ? AND unpinned_at IS NULL",
        name, hash);
    return contents;
}

Deleted choose_one_version(Store& store, const std::string& name, const std::string& prefix) {
    const KernelEntry kernel = store.kernel_entry(name);
    const KernelVersion version = find_version(store, name, prefix);
    if (version.hash == kernel.hash && !kernel.draft && kernel.version_count > 1) {
        throw InputError(
            fmt::format("{:.8} is the current version of {}; register another first, "
                        "or delete the whole kernel",
                        version.hash, name));
    }
    return {.removed = {contents_of(store, name, version)},
            .whole_kernel = kernel.version_count == 1};
}

Deleted choose_versions(Store& store, const std::string& name, const DeleteOptions& options) {
    if (!options.version.empty()) {
        if (options.only_old_versions) {
            throw InputError("delete either one version or the old ones, not both");
        }
        return choose_one_version(store, name, options.version);
    }
    const std::string current = store.kernel_entry(name).hash;
    Deleted deleted{.whole_kernel = !options.only_old_versions};
    for (const KernelVersion& version : versions_of(store, name)) {
        if (!options.only_old_versions || version.hash != current) {
            VersionContents contents = contents_of(store, name, version);
            const bool spared = options.only_old_versions && !options.force &&
                                (contents.pins > 0 || contents.imported || contents.draft);
            (spared ? deleted.kept : deleted.removed).push_back(std::move(contents));
        }
    }
    return deleted;
}

void refuse_if_in_use(Store& store, const std::string& name, bool whole_kernel) {
    const std::vector<QueuedSweep> sweeps = unfinished_sweeps(store, name);
    if (std::ranges::count(sweeps, SweepOrigin::user, &QueuedSweep::origin) > 0) {
        throw KernelInUse(name + " has a sweep in the daemon's queue; cancel that first");
    }
    if (!whole_kernel || sweeps.empty()) {
        return;  // The daemon's own sweeps are of the current version.
    }
    Transaction transaction(store);
    for (const QueuedSweep& sweep : sweeps) {
        request_cancel(store, sweep.id);
    }
    transaction.commit();
    if (!unfinished_sweeps(store, name).empty()) {
        throw KernelInUse(
            "the daemon is running a sweep of " + name +
            " of its own accord, and will start no other; try again when it has ended");
    }
}

void remove_version(Database& database, const std::string& name, const std::string& hash,
                    const SeriesClaim& claim) {
    database.execute("DELETE FROM kernel_versions WHERE name = ? AND hash = ?", name, hash);
    database.execute("DELETE FROM pins WHERE kernel = ? AND kernel_hash = ?", name, hash);
    if (!is_shared(database, name, hash)) {
        database.execute("UPDATE series SET kernel_hash = NULL, owner = ? WHERE kernel_hash = ?",
                         claim.number(), hash);
        database.execute("DELETE FROM variants WHERE kernel_hash = ?", hash);
        database.execute("DELETE FROM substitutes WHERE kernel_hash = ?", hash);
    }
}

}  // namespace

Deleted delete_kernel(Store& store, const std::string& name, const DeleteOptions& options,
                      const std::function<void(const Deleted&)>& then) {
    if (options.dry_run) {
        const Transaction moment(store, Transaction::read);
        return choose_versions(store, name, options);
    }
    Database& database = store.database();
    const ReleasedReserve room(store.file());
    const SeriesClaim claim(store);
    database.checkpoint();  // The log's space may be all that a full disk has to offer.
    refuse_if_in_use(store, name, choose_versions(store, name, options).whole_kernel);
    Transaction transaction(store);
    Deleted deleted = choose_versions(store, name, options);
    for (const VersionContents& version : deleted.removed) {
        remove_version(database, name, version.hash, claim);
        record_change(database, name,
                      {ChangeKind::deleted, version.hash, unix_now(), options.label});
    }
    delete_unused_contents(database);
    if (deleted.whole_kernel) {
        database.execute("DELETE FROM kernels WHERE name = ?", name);
    } else {
        // The current version, unless that was a draft that stood in for one and is gone.
        make_current(store, name, versions_of(store, name).front().hash);
    }
    transaction.commit();
    if (then) {
        then(deleted);
    }
    try {
        settle_series(store, claim);
        give_back_space(store);
    } catch (const StoreFull&) {
        throw StoreFull(store.file().string() +
                        ": the results are deleted, but the disk is too full for the file to "
                        "shrink; free a few MiB, and the next command completes it");
    }
    return deleted;
}

}  // namespace warpfit
