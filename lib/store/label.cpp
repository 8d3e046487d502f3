#include "store/label.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_label_bytes = 200;

constexpr std::array label_members = {
    std::pair("user", &Label::user), std::pair("host", &Label::host),
    std::pair("commit", &Label::commit), std::pair("note", &Label::note)};

std::string own_user() {
    if (std::string given = environment_variable("WARPFIT_USER"); !given.empty()) {
        return given;
    }
    std::array<char, 4096> strings{};
    passwd entry{};
    passwd* found = nullptr;
    getpwuid_r(getuid(), &entry, strings.data(), strings.size(), &found);
    return found != nullptr ? found->pw_name : std::to_string(getuid());
}

std::string own_host() {
    std::array<char, max_label_bytes + 1> name{};
    gethostname(name.data(), max_label_bytes);
    return name.data();
}

std::string commit_around(const std::filesystem::path& folder) {
    try {
        const ProgramOutput git = output_of({"git", "-C", folder.string(), "describe", "--always",
                                             "--dirty", "--abbrev=40", "--exclude=*"});
        return git.status == 0 ? std::string(trim(git.output)) : "";
    } catch (const NotFound&) {
        return "";  // Git is not installed.
    }
}

}  // namespace

Label own_label(const std::filesystem::path& folder, const std::string& note) {
    Label label{own_user(), own_host(), commit_around(folder), note};
    check_label(label);
    return label;
}

void check_label(const Label& label) {
    for (const auto& [name, member] : label_members) {
        const std::string& text = label.*member;
        if (text.size() > max_label_bytes ||
            std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; })) {
            throw InputError(
                fmt::format("{}: must be one line of at most {} bytes", name, max_label_bytes));
        }
    }
}

std::string to_string(const Label& label) {
    std::string text = label.user;
    const auto add = [&](const char* separator, const std::string& part) {
        text += (text.empty() || part.empty() ? "" : separator) + part;
    };
    add("@", label.host);
    add(" at ", label.commit.substr(0, 8) + (label.commit.ends_with("-dirty") ? "-dirty" : ""));
    add(": ", label.note);
    std::ranges::replace(text, '\n', ' ');
    return printable(text);
}

void to_json(nlohmann::json& json, const Label& label) {
    json = nlohmann::json::object();
    for (const auto& [name, member] : label_members) {
        if (!(label.*member).empty()) {
            json[name] = label.*member;
        }
    }
}

void from_json(const nlohmann::json& json, Label& label) {
    for (const auto& [name, member] : label_members) {
        label.*member = json.value(name, "");
    }
}

}  // namespace warpfit
