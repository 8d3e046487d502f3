#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/error.hpp"

/// Bounds-checked reads. Every format here is little-endian, as are the hosts that GPUs sit in.
namespace warpfit::binary {

/// `size` bytes from `offset`. Throws an InputError that names `what` if they are not all there.
inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                              const char* what) {
    if (offset > bytes.size() || size > bytes.size() - offset) {
        throw InputError(std::string("truncated or damaged: it ends inside ") + what);
    }
    return bytes.substr(offset, size);
}

template <class Plain>
Plain read(std::string_view bytes, std::uint64_t offset, const char* what) {
    Plain value;
    std::memcpy(&value, &slice(bytes, offset, sizeof value, what).front(), sizeof value);
    return value;
}

}  // namespace warpfit::binary
