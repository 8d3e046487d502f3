#include "plans/history.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "options/open_store.hpp"
#include "options/plan_target.hpp"
#include "remote.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

std::string source_text(const Json& history, const Json& event) {
    const Json versions = history.value("versions", Json::array());
    const bool draft =
        event.value("draft", false) || std::ranges::any_of(versions, [&](const Json& version) {
            return version.at("hash") == event.at("hash") && version.at("draft") == true;
        });
    return fmt::format("{:.8}{}", event.at("hash").get<std::string>(),
                       draft                                    ? " (draft)"
                       : history.at("hash") == event.at("hash") ? " (current)"
                                                                : "");
}

std::vector<std::string> history_row(const Json& history, const Json& event) {
    const auto time = [&](const char* name) {
        return event.value(name, Json()).is_number() ? format_time(event.at(name)) : "";
    };
    const std::string size = !event.contains("size")      ? ""
                             : event.at("size").is_null() ? "all sizes"
                                                          : to_string(event.at("size").get<Size>());
    return {fmt::format("{:%F %T}", fmt::gmtime(event.at("at").get<std::time_t>())),
            event.at("event"),
            size,
            to_string(event.value("config", Config())),
            time("time_us"),
            time("default_us"),
            event.value("driver_version", ""),
            source_text(history, event),
            to_string(event.value("by", Label{}))};
}

std::string history_table(const Json& history) {
    std::vector<Json> events = history.at("events");
    for (const Json& change : history.value("changes", Json::array())) {
        events.push_back(change);
    }
    if (events.empty()) {
        return printable(fmt::format("Nothing has been tuned or pinned on {}.\n",
                                     history.at("device").get<std::string>()));
    }
    std::ranges::stable_sort(events, std::greater(),
                             [](const Json& event) { return event.at("at").get<std::int64_t>(); });
    std::vector<std::vector<std::string>> rows = {
        {"when (UTC)", "event", "size", "config", "time", "default", "driver", "source", "by"}};
    for (const Json& event : events) {
        rows.push_back(history_row(history, event));
    }
    return format_table(rows);
}

class HistoryCommand : public Command {
public:
    Usage usage() override {
        return {"history", "List a kernel's winners, pins and versions, and who made them",
                "warpfit history stencil --size nx=1024,ny=1024",
                target_.options("Only what bears on this size")};
    }

    int run(const Globals& globals) override {
        Json history;
        if (globals.server.empty()) {
            Store store = open_store(globals);
            history = history_json(store, target_.given());
        } else {
            history = call_daemon(globals, "GET", target_.url("history"));
        }
        fmt::print("{}", globals.json ? dump_json(history) + '\n' : history_table(history));
        return 0;
    }

private:
    PlanTarget target_;
};

const Registration<HistoryCommand> history_registration;

}  // namespace
}  // namespace warpfit::cli
