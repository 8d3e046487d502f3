#include "store/notable_trials.hpp"

#include "store/records.hpp"

namespace warpfit {

std::vector<NotableTrial> notable_trials(Store& store, std::int64_t series) {
    std::vector<NotableTrial> trials;
    // SQLite takes a partial index only if its condition is repeated word for word.
    for (Rows row = store.database().query(R"(
             SELECT config, status FROM trials INDEXED BY notable_trials WHERE series = ? AND
             (status IN ('wrong_output', 'crashed', 'timed_out') OR awkward_size IS NOT NULL))",
                                           series);
         row.next();) {
        trials.push_back({read_record<Config>(row, 0), parse_trial_status(row.text(1))});
    }
    return trials;
}

}  // namespace warpfit
