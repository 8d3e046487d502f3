#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "base/files.hpp"
#include "base/text.hpp"
#include "injected_run.hpp"
#include "options/open_store.hpp"
#include "plans/served_substitutes.hpp"
#include "remote.hpp"
#include "run/settings.hpp"
#include "substitute/substitute.hpp"

namespace warpfit::cli {
namespace {

/// How long a program's start may wait for a daemon.
constexpr std::chrono::seconds daemon_patience{2};

std::string checked_substitutes(std::string bytes, const std::string& origin) {
    substitutes_among(decode_bundle(bytes, origin).variants, origin);
    return bytes;
}

std::string substitutes_from(const Globals& globals) {
    if (!globals.server.empty()) {
        return checked_substitutes(
            call_daemon_for_bytes(globals, "GET", "/v1/substitutes", nullptr, daemon_patience),
            globals.server);
    }
    if (!std::filesystem::exists(store_file(globals))) {
        throw NotFound(fmt::format("{}: there is no store yet; `warpfit optimize` makes one",
                                   store_file(globals).string()));
    }
    Store store = open_store(globals);
    return encode_bundle(substitute_bundle(store));
}

/// A store or daemon that fails costs the program only its latest variants.
std::filesystem::path cached_substitutes(const Globals& globals) {
    auto file = substitute_file(globals.server.empty()
                                    ? std::filesystem::absolute(store_file(globals)).string()
                                    : globals.server);
    try {
        keep_substitute_file(file, substitutes_from(globals));
    } catch (const std::exception& error) {
        std::error_code absent;
        fmt::print(stderr, "warpfit: {}; the program runs {}\n", printable(error.what()),
                   std::filesystem::exists(file, absent) ? "with the variants of the last time"
                                                         : "unchanged");
    }
    return file;
}

std::string quoted_for_shell(const std::string& text) {
    std::string quoted = "'";
    for (const char letter : text) {
        quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
    }
    return quoted + "'";
}

[[noreturn]] void become(std::vector<std::string> command,
                         const std::map<std::string, std::string>& variables) {
    for (const auto& [name, value] : variables) {
        setenv(name.c_str(), value.c_str(), 1);
    }
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    execvp(words[0], words.data());
    throw NotFound(fmt::format("{}: cannot run: {}", command[0], std::strerror(errno)));
}

class RunCommand : public Command {
public:
    Usage usage() override {
        return {
            "run",
            "Run an unmodified CUDA program with the variants that optimize found",
            "warpfit run -- ./app input.dat\n"
            "warpfit run --bundle app.bundle --report -- ./app\n"
            "eval \"$(warpfit run --print-env)\"; srun ./app",
            {{"COMMAND", &command_, "The program and its arguments, after --"},
             {"--bundle", &bundle_, "Take the variants from this file, and not the store", "FILE"},
             {"--report", &report_,
              "At its exit, show which launches were replaced, and why the others were not"},
             {"--verify", &verify_,
              "Run each kernel's first launches in both forms, and keep the original if they "
              "differ"},
             {"--print-env", &print_environment_,
              "Run nothing, and print the shell commands that do the same for later programs"}}};
    }

    int run(const Globals& globals) override {
        if (command_.empty() != print_environment_) {
            throw InputError("give a program after --, or --print-env, but not both");
        }
        auto variables = substitution_variables();
        variables[inject::substitutes_variable] = substitutes(globals);
        if (report_) {
            variables[inject::report_variable] = "1";
        }
        if (verify_) {
            variables[inject::verify_variable] = "1";
        }
        if (!print_environment_) {
            become(command_, variables);
        }
        if (globals.json) {
            fmt::print("{}\n", dump_json({{"environment", variables}}));
            return 0;
        }
        for (const auto& [name, value] : variables) {
            fmt::print("export {}={}\n", name, quoted_for_shell(value));
        }
        return 0;
    }

private:
    std::filesystem::path substitutes(Globals globals) const {
        std::string bundle = bundle_;
        if (!bundle.empty() + !globals.server.empty() + !globals.db.empty() > 1) {
            throw InputError("give only one of --bundle, --server and --db");
        }
        // With none of them, it heeds the variables that the client library does.
        if (bundle.empty() && globals.server.empty() && globals.db.empty()) {
            bundle = environment_variable("WARPFIT_BUNDLE");
            globals.server = environment_variable("WARPFIT_URL");
        }
        if (bundle.empty()) {
            return cached_substitutes(globals);
        }
        checked_substitutes(read_file(bundle, max_bundle_bytes), bundle);
        return std::filesystem::absolute(bundle);
    }

    std::vector<std::string> command_;
    std::string bundle_;
    bool report_ = false;
    bool verify_ = false;
    bool print_environment_ = false;
};

const Registration<RunCommand> run_registration;

}  // namespace
}  // namespace warpfit::cli
