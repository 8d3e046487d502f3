// The commands pin, unpin and history.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include "base/text.hpp"
#include "options/open_store.hpp"
#include "options/plan_target.hpp"
#include "plans/history.hpp"
#include "plans/stored_bundle.hpp"
#include "remote.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

std::string size_text(const Json& entry) {
    return entry.at("size").is_null() ? "all sizes" : to_string(entry.at("size").get<Size>());
}

std::string scope_text(const Json& pin) {
    return fmt::format("{} at {} on {}", pin.at("kernel").get<std::string>(), size_text(pin),
                       pin.at("device").get<std::string>());
}

class PinCommand : public Command {
public:
    Usage usage() override {
        return {
            "pin", "Serve one config, whatever later sweeps find",
            "warpfit pin stencil --config bx=32,by=8,ROWS=4\n"
            "warpfit pin stencil --size nx=1024,ny=1024",
            target_.options("Pin at this size alone (default: all sizes)",
                            {{"--config", &config_, "What is left out stays as it is served now",
                              "NAME=VALUE,..."}})};
    }

    int run(const Globals& globals) override {
        const Config config = parse_config(config_);
        Json pin;
        if (globals.server.empty()) {
            Store store = open_store(globals);
            pin = pin_config(store, target_.resolve(store), config);
            fill_client_cache(store, target_.name);
        } else {
            pin = call_daemon(globals, "PUT", target_.url("pin"), {{"config", config}});
        }
        std::string text = fmt::format("Pinned {} for {}.",
                                       to_string(pin.at("config").get<Config>()), scope_text(pin));
        for (const Json& note : pin.at("notes")) {
            text += '\n' + note.get<std::string>();
        }
        fmt::print("{}\n", globals.json ? dump_json(pin) : printable(text));
        return 0;
    }

private:
    PlanTarget target_;
    std::string config_;
};

class UnpinCommand : public Command {
public:
    Usage usage() override {
        return {"unpin", "Serve what the sweeps found again", "warpfit unpin stencil",
                target_.options("The size that was pinned (default: the pin for all sizes)")};
    }

    int run(const Globals& globals) override {
        Json pin;
        if (globals.server.empty()) {
            Store store = open_store(globals);
            pin = unpin_config(store, target_.resolve(store));
            fill_client_cache(store, target_.name);
        } else {
            pin = call_daemon(globals, "DELETE", target_.url("pin"));
        }
        fmt::print("{}\n",
                   globals.json ? dump_json(pin) : printable("Unpinned " + scope_text(pin) + '.'));
        return 0;
    }

private:
    PlanTarget target_;
};

std::string history_table(const Json& history) {
    if (history.at("events").empty()) {
        return printable(fmt::format("Nothing has been tuned or pinned on {}.\n",
                                     history.at("device").get<std::string>()));
    }
    std::vector<std::vector<std::string>> rows = {
        {"when (UTC)", "event", "size", "config", "time", "default", "driver", "source"}};
    for (const Json& event : history.at("events")) {
        const auto time = [&](const char* name) {
            return event.value(name, Json()).is_number() ? format_time(event.at(name)) : "";
        };
        const std::string hash = event.at("hash");
        rows.push_back(
            {fmt::format("{:%F %T}", fmt::gmtime(event.at("at").get<std::time_t>())),
             event.at("event"), size_text(event), to_string(event.at("config").get<Config>()),
             time("time_us"), time("default_us"), event.value("driver_version", ""),
             history.at("hash").get<std::string>() == hash ? "current" : hash.substr(0, 8)});
    }
    return format_table(rows);
}

class HistoryCommand : public Command {
public:
    Usage usage() override {
        return {"history", "List a kernel's winners and pins, the latest first",
                "warpfit history stencil --size nx=1024,ny=1024",
                target_.options("Only what bears on this size")};
    }

    int run(const Globals& globals) override {
        Json history;
        if (globals.server.empty()) {
            Store store = open_store(globals);
            history = history_json(store, target_.resolve(store));
        } else {
            history = call_daemon(globals, "GET", target_.url("history"));
        }
        fmt::print("{}", globals.json ? dump_json(history) + '\n' : history_table(history));
        return 0;
    }

private:
    PlanTarget target_;
};

const Registration<PinCommand> pin_registration;
const Registration<UnpinCommand> unpin_registration;
const Registration<HistoryCommand> history_registration;

}  // namespace
}  // namespace warpfit::cli
