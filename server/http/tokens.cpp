#include "http/tokens.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpfit::http {
namespace {

namespace fs = std::filesystem;

std::string random_token() {
    std::array<unsigned char, 32> bytes{};
    if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
        throw Failure("cannot make a token: the system gives no random numbers");
    }
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string checked_token(std::string_view text, const std::string& origin) {
    const std::string_view token = trim(without_bom(text));
    if (token.size() < 16 || token.size() > 1000 ||
        !std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter < 127; })) {
        throw InputError(origin + ": a token is 16 to 1000 ASCII characters, without spaces");
    }
    return std::string(token);
}

std::string load_token(const char* variable, const char* name) {
    if (const std::string given = environment_variable(variable); !given.empty()) {
        return checked_token(given, variable);
    }
    const fs::path file = data_folder() / name;
    if (!fs::exists(file)) {
        write_file(file, random_token() + '\n', 0600);
    }
    if ((fs::status(file).permissions() & fs::perms::others_all) != fs::perms::none) {
        throw InputError(fmt::format(
            "{}: every user has access to this token; delete the file to get a new one, or "
            "`chmod 600` it",
            file.string()));
    }
    return checked_token(read_file(file, 4096), file.string());
}

}  // namespace

Tokens load_tokens() {
    Tokens tokens{load_token("WARPFIT_TOKEN", "token"),
                  load_token("WARPFIT_READ_TOKEN", "read-token"),
                  environment_variable("WARPFIT_TOKEN").empty() ? (data_folder() / "token").string()
                                                                : "WARPFIT_TOKEN"};
    if (tokens.full == tokens.read_only) {
        throw InputError("the token and the read-only token must differ");
    }
    return tokens;
}

}  // namespace warpfit::http
