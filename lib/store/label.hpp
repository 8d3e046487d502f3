#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <string>

namespace warpfit {

/// Who asked for a change, from where, and why. It is what the caller claims, and proves nothing.
/// Any member may be empty.
struct Label {
    std::string user;
    std::string host;
    std::string commit;  ///< Of git, followed by `-dirty` if tracked files had been edited.
    std::string note;

    bool operator==(const Label&) const = default;
};

/// This process's user (WARPFIT_USER, if set) and host, and the commit that is checked out around
/// `folder`. Throws as check_label() does.
Label own_label(const std::filesystem::path& folder, const std::string& note = "");

/// Throws InputError, naming the member, unless each is one line of at most 200 bytes.
void check_label(const Label& label);

/// `USER@HOST at 1a2b3c4d: wider tiles`, on one line that is safe for a terminal.
std::string to_string(const Label& label);

/// An object of the members that are not empty.
void to_json(nlohmann::json& json, const Label& label);
void from_json(const nlohmann::json& json, Label& label);

}  // namespace warpfit
