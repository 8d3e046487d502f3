#include <CLI/CLI.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <type_traits>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "command.hpp"

namespace warpfit::cli {

std::vector<std::unique_ptr<Command>>& commands() {
    static std::vector<std::unique_ptr<Command>> all;
    return all;
}

std::vector<Option> common_options(Globals& globals) {
    return {{"--json", &globals.json, "Print one JSON document"},
            {"--db", &globals.db, "The store (default: warpfit.db in the XDG data folder)", "FILE"},
            {"--server", &globals.server, "Work through the daemon at this address", "URL"}};
}

namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
    const auto add = [&]<class Target>(Target* target) {
        if constexpr (std::is_same_v<Target, bool>) {
            return app.add_flag(option.names, *target, option.help);
        } else {
            CLI::Option* added = app.add_option(option.names, *target, option.help);
            if (std::is_same_v<Target, std::vector<std::string>> && option.names.starts_with('-')) {
                added->allow_extra_args(false);
            }
            return added->type_name(option.value_name);
        }
    };
    return std::visit(add, option.target)->required(option.required);
}

void declare_globals(CLI::App& app, Globals& globals) {
    for (const Option& option : common_options(globals)) {
        declare(app, option)->group("COMMON OPTIONS");
    }
}

int run(int argc, char** argv) {
    CLI::App app("Finds the fastest launch of a GPU kernel, and serves it to applications.",
                 "warpfit");
    app.set_version_flag("--version", "warpfit " + std::string(version()));
    app.footer("Example:\n  warpfit tune kernels/stencil");
    app.require_subcommand(0, 1);
    Globals globals;
    declare_globals(app, globals);

    std::ranges::sort(commands(), {}, [](const auto& command) { return command->usage().name; });
    Command* chosen = nullptr;
    std::vector<std::string> names;
    for (const auto& command : commands()) {
        const Usage usage = command->usage();
        CLI::App* sub = app.add_subcommand(usage.name, usage.summary);
        if (usage.summary.empty()) {
            sub->group("");
        } else {
            names.push_back(usage.name);
        }
        std::string footer = "Example:";
        for (const std::string_view line : split(usage.example, '\n')) {
            footer.append("\n  ").append(line);
        }
        sub->footer(footer);
        for (const Option& option : usage.options) {
            declare(*sub, option);
        }
        declare_globals(*sub, globals);
        sub->callback([&chosen, &command] { chosen = command.get(); });
    }

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    } catch (const CLI::ParseError& error) {
        if (app.get_subcommands().empty() && argc > 1 && argv[1][0] != '-') {
            throw InputError("unknown command \"" + std::string(argv[1]) + "\"" +
                             did_you_mean(argv[1], names) + "; see `warpfit --help`");
        }
        throw InputError(std::string(error.what()) + "; see --help");
    }
    if (chosen == nullptr) {
        std::cerr << app.help();
        return 2;
    }
    return chosen->run(globals);
}

/// Output is buffered, so a full disk or a closed pipe may show only now.
void finish_output() {
    errno = 0;
    const bool flushed = std::fflush(stdout) == 0;
    const std::string cause = errno != 0 ? std::string(": ") + std::strerror(errno) : "";
    if (!flushed || std::ferror(stdout) != 0 || !std::cout) {
        throw Failure("cannot write to standard output" + cause);
    }
}

int report(const std::exception& error, int status) {
    std::cerr << "warpfit: " << printable(error.what()) << '\n';
    return status;
}

}  // namespace
}  // namespace warpfit::cli

int main(int argc, char** argv) {
    try {
        const int status = warpfit::cli::run(argc, argv);
        warpfit::cli::finish_output();
        return status;
    } catch (const warpfit::InputError& error) {
        return warpfit::cli::report(error, 2);
    } catch (const std::exception& error) {
        return warpfit::cli::report(error, 1);
    }
}
