#include "plans/plan_cache.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "plans/stored_table.hpp"
#include "select/plan_json.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_tables = 512;

}  // namespace

ServedPlans::ServedPlans(PlanTable table)
    : selector(std::move(table)),
      json(dump_json(table_json(selector.table()))),
      etag(content_hash(json)) {}

std::shared_ptr<PlanCache::Entry> PlanCache::entry(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= max_tables && !entries_.contains(key)) {
        entries_.erase(std::ranges::min_element(
            entries_, {}, [](const auto& held) { return held.second->last_asked; }));
    }
    std::shared_ptr<Entry>& found = entries_[key];
    if (!found) {
        found = std::make_shared<Entry>();
    }
    found->last_asked = ++clock_;
    return found;
}

std::shared_ptr<const ServedPlans> PlanCache::plans(Store& store, const std::string& name,
                                                    const std::string& device_key,
                                                    const std::string& hash) {
    // Read first: a write that slips in while the table is built then causes one more build.
    const std::int64_t revision = store.revision(name);
    const std::shared_ptr<Entry> held = entry(Hasher().add(name).add(device_key).add(hash).hash());
    const std::scoped_lock lock(held->building);
    if (!held->plans || held->revision != revision) {
        held->plans = std::make_shared<const ServedPlans>(
            stored_table(store, served_spec(store, name, hash), device_key));
        held->revision = revision;
    }
    return held->plans;
}

}  // namespace warpfit
