#include "store/staging.hpp"

#include "store/records.hpp"

namespace warpfit {
namespace {

/// Whether write_trial() would change the series, under rule_for_added_trials().
bool is_news(Database& database, const Series& series, const Trial& trial) {
    Rows known = database.query("SELECT time_us FROM trials WHERE series = ? AND config = ?",
                                series.id, record_text(trial.config));
    return !known.next() ||
           (rule_for_added_trials(series.key) == OnConflict::replace_if_faster && trial.timed() &&
            (known.is_null(0) || trial.timing.time_us < known.real(0)));
}

}  // namespace

Staging::Staging(Store& store, std::size_t batch) : store_(store), batch_size_(batch) {
    store.require_writable();
}

Staging::~Staging() {
    try {
        if (claim_) {
            settle_series(store_, *claim_);
        }
        store_.database().execute_script("PRAGMA cache_size = -2000");  // SQLite's default.
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the store's next user settles them.
    }
}

std::size_t Staging::add_target(Target target) {
    targets_.push_back(std::move(target));
    hidden_.push_back(0);
    return targets_.size() - 1;
}

void Staging::add(std::size_t target, Trial trial) {
    if (batch_.size() == batch_size_) {
        write_batch();
    }
    trial.finalist = trial.tied = false;  // Those belong to a verdict of this store.
    batch_.emplace_back(target, std::move(trial));
}

void Staging::write_batch() {
    Database& database = store_.database();
    if (!claim_) {
        claim_.emplace(store_);
        // A batch touches index pages all over the file; 64 MiB hold them until its commit.
        database.execute_script("PRAGMA cache_size = -65536");
    }
    Transaction transaction(store_);
    std::optional<std::size_t> previous;
    std::optional<Series> existing;
    for (const auto& [number, trial] : batch_) {
        const Target& target = targets_[number];
        if (std::exchange(previous, number) != number) {
            existing = store_.find_series(target.key);
        }
        if (!existing || is_news(database, *existing, trial)) {
            write_trial(database, hidden_series_of(number), trial, target.define_names,
                        rule_for_added_trials(target.key));
        }
    }
    transaction.commit();
    batch_.clear();
    let_other_writers_in();
}

std::int64_t Staging::hidden_series_of(std::size_t number) {
    if (hidden_[number] == 0) {
        const SeriesKey& key = targets_[number].key;
        store_.database().execute(
            "INSERT INTO series (device_key, size, objective, timer, cache, data, imported_from,"
            " owner) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            key.device_key, to_string(key.size), to_string(key.objective), to_string(key.timer),
            to_string(key.cache), key.data, targets_[number].imported_from,
            claim_.value().number());
        hidden_[number] = store_.database().last_inserted_id();
    }
    return hidden_[number];
}

void Staging::show(std::size_t number) {
    Database& database = store_.database();
    Target& target = targets_[number];
    const std::int64_t hidden = hidden_[number];
    const std::optional<Series> existing = store_.find_series(target.key);
    if (hidden == 0) {
        target.series =
            existing ? existing->id : store_.open_series(target.key, target.imported_from).id;
        return;
    }
    target.added = database.integer("SELECT trial_count FROM series WHERE id = ?", hidden).value();
    target.series = existing ? existing->id : hidden;
    if (existing) {
        database.execute("UPDATE series SET moves_to = ? WHERE id = ?", existing->id, hidden);
    } else {
        database.execute("UPDATE series SET kernel_hash = ?, owner = NULL WHERE id = ?",
                         target.key.kernel_hash, hidden);
    }
}

void Staging::publish(const std::function<void()>& alongside) {
    if (claim_) {
        write_batch();  // So that each config is counted once.
    }
    Transaction transaction(store_);
    for (std::size_t number = 0; number < targets_.size(); ++number) {
        show(number);
    }
    for (const auto& [number, trial] : batch_) {
        Target& target = targets_[number];
        target.added += write_trial(store_.database(), target.series, trial, target.define_names,
                                    rule_for_added_trials(target.key));
    }
    alongside();
    transaction.commit();
    batch_.clear();
    if (claim_) {
        try {
            settle_series(store_, *claim_);
        } catch (const Failure& failure) {
            throw Failure(std::string(failure.what()) +
                          ". The new trials are all in the store, and the next command that can "
                          "write to it makes the last of them visible");
        }
        claim_.reset();
    }
}

}  // namespace warpfit
