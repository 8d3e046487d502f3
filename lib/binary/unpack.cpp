#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

#include "base/error.hpp"
#include "binary/containers.hpp"

namespace warpfit::binary {
namespace {

/// Whether the bytes unpacked to exactly the size of `out`.
bool unpack_into(Compression compression, std::string_view in, std::string& out) {
    if (compression == Compression::zstd) {
        return ZSTD_decompress(out.data(), out.size(), in.data(), in.size()) == out.size();
    }
    if (compression == Compression::lz4) {
        const auto size = static_cast<int>(out.size());
        return LZ4_decompress_safe(in.data(), out.data(), static_cast<int>(in.size()), size) ==
               size;
    }
    uLongf size = out.size();
    return uncompress(reinterpret_cast<Bytef*>(out.data()), &size,
                      reinterpret_cast<const Bytef*>(in.data()), in.size()) == Z_OK &&
           size == out.size();
}

}  // namespace

std::string_view unpack(const Image& image, std::string& buffer) {
    if (image.compression == Compression::none) {
        return image.bytes;
    }
    // A damaged size should not cost gigabytes before it is noticed.
    constexpr std::uint64_t max_ratio = 10'000;
    constexpr std::uint64_t max_size = LZ4_MAX_INPUT_SIZE;
    if (image.bytes.size() > max_size || image.unpacked_size > max_size ||
        image.unpacked_size > max_ratio * image.bytes.size()) {
        throw InputError("damaged: compressed device code claims an impossible size");
    }
    buffer.resize(image.unpacked_size);
    if (!unpack_into(image.compression, image.bytes, buffer)) {
        throw InputError("damaged: compressed device code does not unpack");
    }
    return buffer;
}

}  // namespace warpfit::binary
