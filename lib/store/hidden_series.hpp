#pragma once

#include <cstdint>
#include <optional>

#include "base/files.hpp"
#include "store/store.hpp"

/// SQLite has one writer at a time, so adding or deleting a million trials in one transaction would
/// stall every sweep. Such trials are kept in a *hidden series*, one without a kernel hash, which
/// no query finds. It is filled or emptied in many short transactions, while the one transaction
/// that shows or hides it makes the change all or nothing.
namespace warpfit {

/// Other writers wait for at most one such batch.
constexpr std::size_t trials_in_a_transaction = 20'000;

/// Says that the hidden series whose `owner` is this number are being worked on. It is a lock on a
/// byte of a file beside the store, so it ends with its process.
class SeriesClaim {
public:
    /// Of a new number. Throws Failure.
    explicit SeriesClaim(const Store& store);
    /// Nothing if someone holds that number.
    static std::optional<SeriesClaim> take_over(const Store& store, std::int64_t number);

    std::int64_t number() const { return number_; }

private:
    SeriesClaim(const Store& store, std::int64_t number);

    std::int64_t number_;
    Descriptor lock_;
};

/// Gets rid of a claim's hidden series: their trials move to the series that `moves_to` names, or
/// are deleted. Works on a disk that has a few hundred KiB free.
void settle_series(Store& store, const SeriesClaim& claim);

/// The same for the claims of processes that died. One index lookup if there are none.
void settle_abandoned_series(Store& store);

/// Shrinks the file by its unused pages.
void give_back_space(Store& store);

/// Pauses between two transactions of a long job, for long enough that a waiting writer goes first.
void let_other_writers_in();

}  // namespace warpfit
