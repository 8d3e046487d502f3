#include "replay/code_image.hpp"

#include <link.h>

#include <cstdint>
#include <cstring>
#include <fstream>
#include <span>

namespace warpfit::inject {
namespace {

template <class Value>
Value value_at(const char* bytes) {
    Value value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
}

/// Whether an address is in a read-only part of the program or of a library.
bool is_constant(const char* address) {
    const auto holds = [](dl_phdr_info* object, std::size_t, void* wanted) {
        for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
            if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 &&
                reinterpret_cast<std::uintptr_t>(wanted) - object->dlpi_addr - segment.p_vaddr <
                    segment.p_memsz) {
                return 1;
            }
        }
        return 0;
    };
    return dl_iterate_phdr(holds, const_cast<char*>(address)) != 0;
}

}  // namespace

CodeImage CodeImage::in_memory(const void* code) {
    constexpr std::uint32_t wrapper_magic = 0x466243b1;
    constexpr std::uint32_t fatbin_magic = 0xba55ed50;
    const auto* start = static_cast<const char*>(code);
    if (value_at<std::uint32_t>(start) == wrapper_magic) {
        start = value_at<const char*>(start + 8);
    }
    std::string_view bytes;
    if (value_at<std::uint32_t>(start) == fatbin_magic) {
        bytes = {start, value_at<std::uint16_t>(start + 6) + value_at<std::uint64_t>(start + 8)};
    } else if (!std::string_view(start, 4).ends_with("ELF")) {
        bytes = start;
    }
    CodeImage image;
    // What lies in a loaded program or library stays there, and may be gigabytes.
    if (is_constant(start)) {
        image.lasting_ = bytes;
    } else {
        image.copy_ = bytes;
    }
    return image;
}

CodeImage CodeImage::in_file(const char* path) {
    CodeImage image;
    std::ifstream file(path, std::ios::binary);
    image.copy_.assign(std::istreambuf_iterator(file), {});
    return image;
}

}  // namespace warpfit::inject
