#include "store/deletion.hpp"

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

VersionContents contents_of(Store& store, const std::string& name, const std::string& hash) {
    VersionContents contents{.hash = hash};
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

Deleted choose_versions(Store& store, const std::string& name, const DeleteOptions& options) {
    const std::string current = store.kernel_entry(name).hash;
    Deleted deleted;
    for (const std::string& hash : store.kernel_versions(name)) {
        if (!options.only_old_versions || hash != current) {
            VersionContents contents = contents_of(store, name, hash);
            const bool spared = options.only_old_versions && !options.force &&
                                (contents.pins > 0 || contents.imported);
            (spared ? deleted.kept : deleted.removed).push_back(std::move(contents));
        }
    }
    return deleted;
}

void refuse_if_in_use(Store& store, const std::string& name, bool only_old_versions) {
    const std::vector<QueuedSweep> sweeps = unfinished_sweeps(store, name);
    if (std::ranges::count(sweeps, SweepOrigin::user, &QueuedSweep::origin) > 0) {
        throw KernelInUse(name + " has a sweep in the daemon's queue; cancel that first");
    }
    if (only_old_versions || sweeps.empty()) {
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
    refuse_if_in_use(store, name, options.only_old_versions);
    Transaction transaction(store);
    Deleted deleted = choose_versions(store, name, options);
    for (const VersionContents& version : deleted.removed) {
        remove_version(database, name, version.hash, claim);
    }
    delete_unused_contents(database);
    if (options.only_old_versions) {
        store.raise_revision(store.kernel_entry(name).hash);
    } else {
        database.execute("DELETE FROM kernels WHERE name = ?", name);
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
