#include <fmt/format.h>

#include "api/documents.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "options/open_store.hpp"
#include "remote.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

std::string queue_table(const Json& sweeps) {
    std::vector<std::vector<std::string>> rows = {
        {"id", "kernel", "version", "device", "state", "by", ""}};
    for (const Json& sweep : sweeps) {
        const Json& progress = sweep.at("progress");
        const std::string error = sweep.at("error");
        const Json hash = sweep.value("hash", Json());
        const std::string version =
            hash.is_null() ? "current" : hash.get<std::string>().substr(0, 8);
        rows.push_back(
            {sweep.at("id").dump(), sweep.at("kernel"),
             version + (sweep.value("draft", false) ? " (draft)" : ""), sweep.at("device_key"),
             sweep.at("state"), to_string(sweep.value("by", Label{})),
             progress.is_null() ? printable(error.substr(0, error.find('\n')))
                                : fmt::format("{} of {} configs", progress.at("tried").dump(),
                                              progress.at("planned").dump())});
    }
    return sweeps.empty() ? "No sweep has been queued.\n" : format_table(rows);
}

class SweepsCommand : public Command {
public:
    Usage usage() override {
        return {"sweeps",
                "List a daemon's latest 100 sweeps, or cancel one",
                "warpfit sweeps --server localhost:7878\n"
                "warpfit sweeps --server localhost:7878 --cancel 12",
                {{"--cancel", &cancel_, "Cancel this sweep; its finished trials are kept", "ID"}}};
    }

    int run(const Globals& globals) override {
        if (cancel_ && globals.server.empty()) {
            throw InputError("only the daemon can cancel a sweep; give its address with --server");
        }
        Json sweeps;
        if (cancel_) {
            sweeps.push_back(ask_daemon(globals, own_label("."), "DELETE",
                                        fmt::format("/v1/sweeps/{}", *cancel_)));
        } else if (globals.server.empty()) {
            Store store = open_store(globals);
            sweeps = list_sweeps(store, INT64_MAX, 100);
        } else {
            sweeps = call_daemon(globals, "GET", "/v1/sweeps").at("sweeps");
        }
        fmt::print("{}",
                   globals.json ? dump_json({{"sweeps", sweeps}}) + '\n' : queue_table(sweeps));
        return 0;
    }

private:
    std::optional<std::int64_t> cancel_;
};

const Registration<SweepsCommand> sweeps_registration;

}  // namespace
}  // namespace warpfit::cli
