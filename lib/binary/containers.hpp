#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// The formats that hold device code: fatbins, offload bundles, host ELF files and archives.
namespace warpfit::binary {

enum class Compression { none, lz4, zstd, zlib };

/// A piece of device code inside a container, perhaps still compressed.
struct Image {
    /// `spare_ptx` stands beside machine code, or earlier PTX, of the same module.
    enum class Kind { elf, ptx, spare_ptx, bundle };
    Kind kind = Kind::elf;
    std::string_view bytes;
    Compression compression = Compression::none;
    std::uint64_t unpacked_size = 0;  ///< Zero if it is not compressed.
    std::size_t module = 0;           ///< Equal for the PTX of one fatbin.
};

/// Whether the bytes start like a container or like device code.
bool is_binary(std::string_view bytes);

/// The images in such bytes. Throws InputError.
std::vector<Image> find_images(std::string_view bytes);

/// The code objects of the uncompressed offload bundle that `bytes` start with.
std::vector<Image> bundle_images(std::string_view bytes);

/// The image's bytes, which live in `buffer` if it was compressed. Throws InputError.
std::string_view unpack(const Image& image, std::string& buffer);

}  // namespace warpfit::binary
