#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "select/selector.hpp"
#include "store/store.hpp"

namespace warpfit {

/// A table, ready to be asked or sent.
struct ServedPlans {
    explicit ServedPlans(PlanTable table);

    Selector selector;
    std::string json;
    std::string etag;  ///< Of the content, so that it holds across restarts and stores.
};

/// The tables of the most recently asked kernels and devices, each built once for a revision of its
/// kernel. Safe to share between threads.
class PlanCache {
public:
    /// `hash` is as for served_spec(). Throws NotFound or InputError.
    std::shared_ptr<const ServedPlans> plans(Store& store, const std::string& name,
                                             const std::string& device_key,
                                             const std::string& hash = "");

private:
    struct Entry {
        std::mutex building;
        std::int64_t revision = 0;
        std::shared_ptr<const ServedPlans> plans;
        std::uint64_t last_asked = 0;
    };

    std::shared_ptr<Entry> entry(const std::string& key);

    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Entry>> entries_;
    std::uint64_t clock_ = 0;
};

}  // namespace warpfit
