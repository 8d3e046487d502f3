#include <fmt/format.h>

#include <chrono>
#include <memory>
#include <mutex>

#include "http/routes/routes.hpp"
#include "store/data_version.hpp"

namespace warpfit::http {
namespace {

/// Watches the store through a connection of its own, which never writes and so sees every write.
class ChangeWatch {
public:
    explicit ChangeWatch(const std::filesystem::path& store_file) : store_(store_file) {}

    std::string stamp() {
        const std::scoped_lock lock(mutex_);
        // A running sweep's progress moves on without a write.
        const bool sweeping = !list_sweeps(store_, INT64_MAX, 1, SweepState::running).empty();
        ticks_ += sweeping ? 1 : 0;
        return fmt::format("{:x}-{}-{}", started_, data_version(store_), ticks_);
    }

private:
    std::mutex mutex_;
    Store store_;
    /// The other two numbers start again with each daemon.
    std::int64_t started_ = std::chrono::system_clock::now().time_since_epoch().count();
    std::int64_t ticks_ = 0;
};

}  // namespace

void add_change_routes(Routes& routes, const Services& services) {
    routes.push_back(
        {.method = "GET",
         .path = "/v1/changes",
         .permission = Permission::read,
         .summary = "A stamp that stays the same only while the store and the sweeps do",
         .response_schema = R"({"type": "object", "required": ["stamp"],
                              "properties": {"stamp": {"type": "string"}}})",
         .handle = [watch = std::make_shared<ChangeWatch>(services.stores.file())](const Request&) {
             return json_response({{"stamp", watch->stamp()}});
         }});
}

}  // namespace warpfit::http
