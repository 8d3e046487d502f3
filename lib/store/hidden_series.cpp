#include "store/hidden_series.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <random>
#include <span>
#include <thread>

#include "store/records.hpp"
#include "store/store_file.hpp"

namespace warpfit {
namespace {

struct HiddenTrial {
    std::int64_t id = 0;
    std::int64_t series = 0;
};

/// Calls `step(done, count)`, each time in a transaction, until `total` items are done. When the
/// journal of a step does not fit on the disk, it takes smaller ones.
void in_steps(Store& store, std::size_t total, std::size_t largest,
              const std::function<void(std::size_t, std::size_t)>& step) {
    std::size_t size = largest;
    for (std::size_t done = 0; done < total;) {
        const std::size_t count = std::min(size, total - done);
        try {
            Transaction transaction(store);
            step(done, count);
            transaction.commit();
            done += count;
            if (size < largest) {
                store.database().checkpoint();
                size = std::min(largest, size + size / 4 + 1);
            }
        } catch (const StoreFull&) {
            store.database().checkpoint();
            if (size == 1) {
                throw;
            }
            size = std::max<std::size_t>(count / 4, 1);
        }
        if (done < total) {
            let_other_writers_in();
        }
    }
}

void release_pages(Database& database, std::size_t count) {
    database.execute_script(fmt::format("PRAGMA incremental_vacuum({})", count).c_str());
}

/// Moves a trial to the series that its hidden series is meant for, if that still exists.
void hand_over(Store& store, const HiddenTrial& hidden, std::int64_t target) {
    Database& database = store.database();
    if (database.execute("UPDATE OR IGNORE trials SET series = ?3 WHERE id = ?1 AND series = ?2",
                         hidden.id, hidden.series, target) > 0) {
        database.execute("UPDATE series SET trial_count = trial_count + 1 WHERE id = ?", target);
    } else if (const auto trial = trial_with_id(database, hidden.series, hidden.id)) {
        const SeriesKey key = store.series(target).value().key;
        write_trial(database, target, *trial, define_names_of(database, key.kernel_hash),
                    rule_for_added_trials(key));
    }
}

void settle_trials(Store& store, std::span<const HiddenTrial> trials) {
    Database& database = store.database();
    for (const HiddenTrial& trial : trials) {
        if (const auto target =
                database.integer("SELECT t.id FROM series h JOIN series t ON t.id = h.moves_to"
                                 " WHERE h.id = ? AND t.kernel_hash IS NOT NULL",
                                 trial.series)) {
            hand_over(store, trial, *target);
        }
        database.execute("DELETE FROM trials WHERE id = ? AND series = ?", trial.id, trial.series);
    }
    release_pages(database, trials.size());
}

std::int64_t new_claim_number() {
    std::random_device random;
    return std::uniform_int_distribution<std::int64_t>(0, std::int64_t{1} << 62)(random);
}

}  // namespace

SeriesClaim::SeriesClaim(const Store& store) : SeriesClaim(store, new_claim_number()) {}

SeriesClaim::SeriesClaim(const Store& store, std::int64_t number) : number_(number) {
    store.require_writable();
    const std::filesystem::path file = companion_file(store.file(), "-claims");
    lock_ = Descriptor(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    // Whoever may write the store may write this file. Only its owner can, and need, see to that.
    if (struct stat status{}; lock_ && stat(store.file().c_str(), &status) == 0) {
        fchmod(lock_.get(), status.st_mode & 0666);
    }
    // Unlike a process's locks, those of a descriptor also hold between the daemon's threads.
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = number, .l_len = 1};
    if (!lock_ || fcntl(lock_.get(), F_OFD_SETLK, &byte) != 0) {
        throw Failure(fmt::format("{}: cannot lock: {}", file.string(), std::strerror(errno)));
    }
}

std::optional<SeriesClaim> SeriesClaim::take_over(const Store& store, std::int64_t number) {
    try {
        return SeriesClaim(store, number);
    } catch (const Failure&) {
        return std::nullopt;
    }
}

void settle_series(Store& store, const SeriesClaim& claim) {
    Database& database = store.database();
    std::vector<HiddenTrial> trials;
    for (Rows row =
             database.query("SELECT id, series FROM trials WHERE series IN"
                            " (SELECT id FROM series WHERE kernel_hash IS NULL AND owner = ?)",
                            claim.number());
         row.next();) {
        trials.push_back({row.integer(0), row.integer(1)});
    }
    // The latest rows lie at the end of the file, which can then be cut without moving pages.
    std::ranges::sort(trials, std::greater(), &HiddenTrial::id);
    in_steps(store, trials.size(), trials_in_a_transaction,
             [&](std::size_t done, std::size_t count) {
                 settle_trials(store, std::span(trials).subspan(done, count));
             });
    Transaction transaction(store);
    for (Rows row = database.query(
             "SELECT DISTINCT t.kernel_hash FROM series h JOIN series t ON t.id = h.moves_to"
             " WHERE h.kernel_hash IS NULL AND h.owner = ?",
             claim.number());
         row.next();) {
        store.raise_revision(row.text(0));
    }
    database.execute("DELETE FROM series WHERE kernel_hash IS NULL AND owner = ?", claim.number());
    transaction.commit();
    database.checkpoint();
}

void settle_abandoned_series(Store& store) {
    std::vector<std::int64_t> owners;
    for (Rows row =
             store.database().query("SELECT DISTINCT owner FROM series WHERE kernel_hash IS NULL");
         row.next();) {
        owners.push_back(row.integer(0));
    }
    for (const std::int64_t owner : owners) {
        if (const auto claim = SeriesClaim::take_over(store, owner)) {
            settle_series(store, *claim);
            give_back_space(store);
        }
    }
}

void give_back_space(Store& store) {
    constexpr std::size_t pages_in_a_transaction = 4096;
    Database& database = store.database();
    if (database.integer("PRAGMA auto_vacuum") == 0) {
        // A store of version 1 is rewritten once, and can shrink in steps from then on.
        database.execute_script("PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
    }
    in_steps(store, database.integer("PRAGMA freelist_count").value(), pages_in_a_transaction,
             [&](std::size_t /*done*/, std::size_t count) { release_pages(database, count); });
    database.checkpoint();
}

// Waiting writers try for the lock every 2 ms.
void let_other_writers_in() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

}  // namespace warpfit
