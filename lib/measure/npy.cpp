#include "measure/npy.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

/// The text after `'key':` in the header's Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
    const auto at = header.find(fmt::format("'{}':", key));
    return at == header.npos ? "" : trim(header.substr(at + key.size() + 3));
}

std::string_view between(std::string_view text, char opening, char closing) {
    const auto end = text.find(closing, 1);
    return text.starts_with(opening) && end != text.npos ? text.substr(1, end - 1) : "?";
}

std::string code_of(ElementType type) {
    const char kind = to_string(type).front();  // bool, int, uint, float and complex.
    return fmt::format("{}{}", kind, size_of(type));
}

bool describes(std::string_view descr, ElementType type) {
    if (descr.empty() || (descr.front() == '>' && size_of(type) > 1)) {
        return false;
    }
    descr.remove_prefix(1);
    return type == ElementType::bfloat16 ? descr == "V2" || descr == "u2" || descr == "i2"
                                         : descr == code_of(type);
}

}  // namespace

std::string_view npy_elements(std::string_view file, ElementType type, std::string_view origin) {
    const auto refuse = [&](std::string_view cause) {
        return InputError(fmt::format("{}: {}", origin, cause));
    };
    if (file.size() < 12 || !file.starts_with("\x93NUMPY")) {
        throw refuse("not a .npy file; write it with numpy.save");
    }
    const std::size_t length_bytes = file[6] == 1 ? 2 : 4;
    std::uint32_t length = 0;
    std::memcpy(&length, &file[8], length_bytes);
    file.remove_prefix(8 + length_bytes);
    if (length > file.size()) {
        throw refuse("truncated: it ends inside its header");
    }
    const std::string_view header = file.substr(0, length);
    file.remove_prefix(length);

    const std::string_view descr = between(after_key(header, "descr"), '\'', '\'');
    if (!describes(descr, type)) {
        throw refuse(
            fmt::format("it holds NumPy's type '{}', not {}; save it with astype(numpy.{})",
                        descr.substr(0, 40), to_string(type), to_string(type)));
    }
    std::uint64_t bytes = size_of(type);
    int long_axes = 0;
    for (std::string_view axis : split(between(after_key(header, "shape"), '(', ')'), ',')) {
        axis = trim(axis);
        std::uint64_t extent = 1;
        if (!axis.empty() && (std::from_chars(axis.begin(), axis.end(), extent).ec != std::errc() ||
                              __builtin_mul_overflow(bytes, extent, &bytes))) {
            throw refuse("damaged: its shape cannot be read");
        }
        long_axes += extent > 1 ? 1 : 0;
    }
    if (long_axes > 1 && after_key(header, "fortran_order").starts_with("True")) {
        throw refuse(
            "it is in Fortran order, so the order that the kernel wants is ambiguous; save "
            "a.ravel(order=\"C\") or a.ravel(order=\"F\")");
    }
    if (bytes > file.size()) {
        throw refuse(fmt::format("truncated: it has {} of its {} bytes", file.size(), bytes));
    }
    return file.substr(0, bytes);
}

std::string npy_file(ElementType type, std::string_view elements) {
    // With the ten bytes before it, the header ends at a multiple of 64.
    const std::string header = fmt::format(
        "{:117}\n", fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({},), }}",
                                type == ElementType::bfloat16 ? "u2" : code_of(type),
                                elements.size() / size_of(type)));
    return std::string("\x93NUMPY\x01\x00\x76\x00", 10).append(header).append(elements);
}

}  // namespace warpfit
