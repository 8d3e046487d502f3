#include "store/pins.hpp"

#include "store/records.hpp"

namespace warpfit {
namespace {

std::optional<std::string> size_text(const PinScope& scope) {
    return scope.size ? std::optional(to_string(*scope.size)) : std::nullopt;
}

}  // namespace

void put_pin(Store& store, const PinScope& scope, const Config& config, const Label& label) {
    Transaction transaction(store);
    end_pin(store, scope, label);
    store.database().execute(
        "INSERT INTO pins (kernel, kernel_hash, device_key, size, config, pinned_at, pinned_by)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        scope.kernel, scope.kernel_hash, scope.device_key, size_text(scope), record_text(config),
        unix_now(), record_text(label));
    store.raise_revision(scope.kernel_hash);
    transaction.commit();
}

bool end_pin(Store& store, const PinScope& scope, const Label& label) {
    Transaction transaction(store);
    const bool ended = store.database().execute(
                           "UPDATE pins SET unpinned_at = ?, unpinned_by = ?"
                           " WHERE (kernel, kernel_hash, device_key) = (?, ?, ?)"
                           " AND size IS ? AND unpinned_at IS NULL",
                           unix_now(), record_text(label), scope.kernel, scope.kernel_hash,
                           scope.device_key, size_text(scope)) > 0;
    if (ended) {
        store.raise_revision(scope.kernel_hash);
    }
    transaction.commit();
    return ended;
}

std::vector<Pin> pins_of(Store& store, const PinScope& scope) {
    std::vector<Pin> pins;
    for (Rows row = store.database().query(
             "SELECT size, config, pinned_at, unpinned_at, pinned_by, unpinned_by FROM pins"
             " WHERE (kernel, kernel_hash, device_key) = (?, ?, ?) ORDER BY id DESC",
             scope.kernel, scope.kernel_hash, scope.device_key);
         row.next();) {
        pins.push_back({row.is_null(0) ? std::nullopt : std::optional(parse_size(row.text(0))),
                        read_record<Config>(row, 1), row.integer(2),
                        row.is_null(3) ? std::nullopt : std::optional(row.integer(3)),
                        read_record<Label>(row, 4), read_record<Label>(row, 5)});
    }
    return pins;
}

}  // namespace warpfit
