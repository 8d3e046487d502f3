#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/files.hpp"
#include "command.hpp"
#include "formats/any_spec.hpp"

namespace warpfit::cli {
namespace {

std::string macro_of(std::string name) {
    std::ranges::transform(name, name.begin(), [](unsigned char letter) {
        return std::isalnum(letter) != 0 ? std::toupper(letter) : '_';
    });
    return "WARPFIT_HASH_" + name;
}

/// An unchanged header keeps its date, so that nothing is rebuilt.
void write_header(const std::string& file, const std::map<std::string, std::string>& hashes) {
    std::string text = "/* Written by `warpfit hash`. */\n#pragma once\n";
    std::map<std::string, std::string> names;
    for (const auto& [name, hash] : hashes) {
        const auto [earlier, added] = names.emplace(macro_of(name), name);
        if (!added) {
            throw InputError(
                fmt::format("{} and {} would both be {}", earlier->second, name, earlier->first));
        }
        text += fmt::format("#define {} \"{}\"\n", earlier->first, hash);
    }
    std::error_code absent;
    if (std::filesystem::file_size(file, absent) != text.size() ||
        read_file(file, text.size()) != text) {
        write_file(file, text);
    }
}

class HashCommand : public Command {
public:
    Usage usage() override {
        return {"hash",
                "Print the hash that ties results to a kernel's source",
                "warpfit hash kernels/stencil\nwarpfit hash kernels/* --header hashes.h",
                {{"SPEC", &specs_, "A kernel.json or its folder", "", true},
                 {"--header", &header_, "Write WARPFIT_HASH_<NAME> macros here instead", "FILE"}}};
    }

    int run(const Globals& globals) override {
        std::map<std::string, std::string> hashes;
        for (const std::string& path : specs_) {
            const Spec spec = load_any_spec(path);
            if (hashes.emplace(spec.name, spec.hash).first->second != spec.hash) {
                throw InputError(fmt::format("{}: another spec is named {} too", path, spec.name));
            }
        }
        if (!header_.empty()) {
            write_header(header_, hashes);
        }
        // Names and hashes hold nothing that JSON would escape.
        std::string text;
        for (const auto& [name, hash] : hashes) {
            if (globals.json) {
                text += fmt::format(R"({}"{}": "{}")", text.empty() ? "" : ", ", name, hash);
            } else if (header_.empty()) {
                text += specs_.size() == 1 ? hash + '\n' : fmt::format("{}  {}\n", hash, name);
            }
        }
        fmt::print("{}", globals.json ? "{\"hashes\": {" + text + "}}\n" : text);
        return 0;
    }

private:
    std::vector<std::string> specs_;
    std::string header_;
};

const Registration<HashCommand> hash_registration;

}  // namespace
}  // namespace warpfit::cli
