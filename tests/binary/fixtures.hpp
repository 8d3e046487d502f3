#pragma once

#include <string>

#include "base/files.hpp"

namespace warpfit::testing {

inline std::string binary_fixture(const std::string& name) {
    return read_file("tests/fixtures/binary/" + name, 1 << 20);
}

/// An archive as `ar` writes it, of a text file of odd length and then `member`.
inline std::string archive_of(const std::string& member) {
    const auto header = [](std::size_t size) {
        std::string text = std::string(48, ' ') + std::to_string(size);
        text.resize(58, ' ');
        return text + "`\n";
    };
    return "!<arch>\n" + header(3) + "odd\n" + header(member.size()) + member;
}

}  // namespace warpfit::testing
