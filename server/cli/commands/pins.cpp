// The commands pin and unpin.
#include <fmt/format.h>

#include "base/text.hpp"
#include "options/open_store.hpp"
#include "options/plan_target.hpp"
#include "plans/stored_bundle.hpp"
#include "remote.hpp"

namespace warpfit::cli {
namespace {

std::string scope_text(const Json& pin) {
    return fmt::format(
        "{} at {} on {}", pin.at("kernel").get<std::string>(),
        pin.at("size").is_null() ? "all sizes" : to_string(pin.at("size").get<Size>()),
        pin.at("device").get<std::string>());
}

class PinCommand : public Command {
public:
    Usage usage() override {
        return {"pin", "Serve one config, whatever later sweeps find",
                "warpfit pin stencil --config bx=32,by=8,ROWS=4\n"
                "warpfit pin stencil --size nx=1024,ny=1024",
                target_.options("Pin at this size alone (default: all sizes)",
                                {{"--config", &config_,
                                  "What is left out stays as it is served now", "NAME=VALUE,..."},
                                 note_option(note_)})};
    }

    int run(const Globals& globals) override {
        const Config config = parse_config(config_);
        const Label label = own_label(target_.kernel().folder, note_);
        Json pin;
        if (globals.server.empty()) {
            Store store = open_store(globals);
            pin = pin_config(store, target_.resolve(store), config, label);
            fill_client_cache(store, target_.kernel().name, target_.kernel().version);
        } else {
            pin = ask_daemon(globals, label, "PUT", target_.url("pin"), {{"config", config}});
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
    std::string note_;
};

class UnpinCommand : public Command {
public:
    Usage usage() override {
        return {"unpin", "Serve what the sweeps found again", "warpfit unpin stencil",
                target_.options("The size that was pinned (default: the pin for all sizes)",
                                {note_option(note_)})};
    }

    int run(const Globals& globals) override {
        const Label label = own_label(target_.kernel().folder, note_);
        Json pin;
        if (globals.server.empty()) {
            Store store = open_store(globals);
            pin = unpin_config(store, target_.resolve(store), label);
            fill_client_cache(store, target_.kernel().name, target_.kernel().version);
        } else {
            pin = ask_daemon(globals, label, "DELETE", target_.url("pin"));
        }
        fmt::print("{}\n",
                   globals.json ? dump_json(pin) : printable("Unpinned " + scope_text(pin) + '.'));
        return 0;
    }

private:
    PlanTarget target_;
    std::string note_;
};

const Registration<PinCommand> pin_registration;
const Registration<UnpinCommand> unpin_registration;

}  // namespace
}  // namespace warpfit::cli
