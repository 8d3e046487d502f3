#include "report/sweep_outcome.hpp"

#include "protocol/sweep_json.hpp"
#include "store/sweeps.hpp"

namespace warpfit {

Json sweep_outcome(Store& store, std::int64_t sweep) {
    const std::optional<std::string> stored = sweep_result(store, find_sweep(store, sweep).id);
    // A result holds every trial, which is nearly all of it and is not needed here.
    const auto without_trials = [](int /*depth*/, Json::parse_event_t event, const Json& parsed) {
        return event != Json::parse_event_t::key || parsed != "trials";
    };
    SweepResult result;
    if (stored) {
        Json document = Json::parse(*stored, without_trials);
        for (Json& at_size : document.at("results")) {
            at_size["trials"] = Json::array();
        }
        document.get_to(result);
    }
    Json all = Json::array();
    for (const SizeResult& at_size : result.results) {
        if (const auto series = store.find_series(at_size.key); series && series->trial_count > 0) {
            all.push_back({{"id", series->id},
                           {"version", series->key.kernel_hash},
                           {"size", series->key.size},
                           {"concluded", at_size.verdict.has_value()}});
        }
    }
    return {{"kept", stored.has_value()}, {"notes", result.notes}, {"series", std::move(all)}};
}

}  // namespace warpfit
