#include "binary/containers.hpp"

#include <ar.h>

#include <algorithm>
#include <charconv>

#include "binary/bytes.hpp"
#include "binary/elf_file.hpp"

namespace warpfit::binary {
namespace {

constexpr std::string_view fatbin_magic = "\x50\xed\x55\xba";
constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";
constexpr std::string_view archive_magic = ARMAG;

struct FatbinHeader {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t header_size;
    std::uint64_t size;
};

struct FatbinEntry {
    std::uint16_t kind;
    std::uint16_t version;
    std::uint32_t header_size;
    std::uint64_t padded_size;
    std::uint32_t compressed_size;
    std::uint32_t unused_1[5];
    std::uint64_t flags;
    std::uint64_t unused_2;
    std::uint64_t unpacked_size;
};

Image fatbin_image(const FatbinEntry& entry, Image::Kind kind, std::string_view payload) {
    constexpr std::uint64_t lz4 = 0x2000;
    constexpr std::uint64_t zstd = 0x8000;
    if ((entry.flags & (lz4 | zstd)) == 0) {
        return {kind, payload};
    }
    return {kind, slice(payload, 0, entry.compressed_size, "a fatbin entry"),
            (entry.flags & zstd) != 0 ? Compression::zstd : Compression::lz4, entry.unpacked_size};
}

/// Each of these three reads the container that `bytes` start with, and returns its length.
std::uint64_t add_fatbin(std::string_view bytes, std::vector<Image>& images) {
    constexpr std::uint16_t ptx_kind = 1;
    constexpr std::uint16_t cubin_kind = 2;
    const auto header = read<FatbinHeader>(bytes, 0, "a fatbin header");
    const auto entries = slice(bytes, header.header_size, header.size, "a fatbin");
    const std::size_t images_before = images.size();
    std::vector<Image> ptx;
    for (std::uint64_t at = 0; at < entries.size();) {
        const auto entry = read<FatbinEntry>(entries, at, "a fatbin entry");
        if (entry.header_size < sizeof entry) {
            throw InputError("damaged: a fatbin entry's header is too short");
        }
        at += entry.header_size;
        const auto payload = slice(entries, at, entry.padded_size, "a fatbin entry");
        at += payload.size();
        if (entry.kind == cubin_kind) {
            images.push_back(fatbin_image(entry, Image::Kind::elf, payload));
        } else if (entry.kind == ptx_kind) {
            ptx.push_back(fatbin_image(entry, Image::Kind::ptx, payload));
        }
    }
    for (Image& image : ptx) {
        image.kind = images.size() == images_before ? Image::Kind::ptx : Image::Kind::spare_ptx;
        image.module = images_before;
        images.push_back(image);
    }
    return std::max<std::uint64_t>(sizeof header, header.header_size + header.size);
}

std::uint64_t add_bundle(std::string_view bytes, std::vector<Image>& images) {
    struct Entry {
        std::uint64_t offset;
        std::uint64_t size;
        std::uint64_t id_size;
    };
    const auto count = read<std::uint64_t>(bytes, bundle_magic.size(), "an offload bundle");
    std::uint64_t at = bundle_magic.size() + sizeof count;
    std::uint64_t end = 0;
    std::uint64_t total = 0;
    for (std::uint64_t index = 0; index < count; ++index) {
        const auto entry = read<Entry>(bytes, at, "an offload bundle");
        const auto id = slice(bytes, at + sizeof entry, entry.id_size, "an offload bundle");
        at += sizeof entry + id.size();
        const auto code = slice(bytes, entry.offset, entry.size, "an offload bundle");
        end = std::max(end, entry.offset + entry.size);
        if (total += code.size(); total > end) {
            throw InputError("damaged: the entries of an offload bundle overlap");
        }
        if (!id.starts_with("host") && code.starts_with(elf_magic)) {
            images.push_back({Image::Kind::elf, code});
        }
    }
    return std::max(at, end);
}

std::uint64_t add_compressed_bundle(std::string_view bytes, std::vector<Image>& images) {
    const char* const what = "a compressed offload bundle";
    const auto version = read<std::uint16_t>(bytes, 4, what);
    const auto method = read<std::uint16_t>(bytes, 6, what);
    if (version < 2 || version > 3 || method > 1) {
        throw InputError("only versions 2 and 3 of compressed offload bundles can be read");
    }
    // Two sizes and a hash follow; version 3 widened the sizes.
    const std::uint64_t width = version == 2 ? 4 : 8;
    const auto size_at = [&](std::uint64_t at) -> std::uint64_t {
        return width == 4 ? read<std::uint32_t>(bytes, at, what)
                          : read<std::uint64_t>(bytes, at, what);
    };
    const std::uint64_t header_size = 16 + 2 * width;
    const auto payload = slice(bytes, header_size, size_at(8) - header_size, what);
    images.push_back({Image::Kind::bundle, payload,
                      method == 0 ? Compression::zlib : Compression::zstd, size_at(8 + width)});
    return header_size + payload.size();
}

/// A linker joins the containers of all its inputs, with zeros between them.
void add_containers(std::string_view bytes, std::vector<Image>& images) {
    for (std::size_t at = bytes.find_first_not_of('\0'); at < bytes.size();
         at = bytes.find_first_not_of('\0', at)) {
        const std::string_view rest = bytes.substr(at);
        if (rest.starts_with(fatbin_magic)) {
            at += add_fatbin(rest, images);
        } else if (rest.starts_with(bundle_magic)) {
            at += add_bundle(rest, images);
        } else if (rest.starts_with(compressed_bundle_magic)) {
            at += add_compressed_bundle(rest, images);
        } else {
            throw InputError("damaged: its device code is neither a fatbin nor an offload bundle");
        }
    }
}

void add_elf(std::string_view bytes, std::vector<Image>& images) {
    ElfFile elf(bytes);
    if (elf.header().e_machine == EM_CUDA || elf.header().e_machine == EM_AMDGPU) {
        images.push_back({Image::Kind::elf, bytes});
        return;
    }
    const std::size_t images_before = images.size();
    std::string_view relocatable;
    for (const Elf64_Shdr& section : elf.sections()) {
        const std::string_view name = elf.name(section);
        if (name == ".nv_fatbin" || name == ".hip_fatbin") {
            add_containers(elf.contents(section), images);
        } else if (name == "__nv_relfatbin") {
            relocatable = elf.contents(section);
        }
    }
    // A linked program keeps the relocatable code beside the linked code that it runs.
    if (images.size() == images_before) {
        add_containers(relocatable, images);
    }
}

void add_archive(std::string_view bytes, std::vector<Image>& images) {
    for (std::uint64_t at = archive_magic.size(); at < bytes.size();) {
        const auto header = read<ar_hdr>(bytes, at, "an archive member's header");
        std::uint64_t size = 0;
        if (std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), size).ec !=
            std::errc{}) {
            throw InputError("damaged: an archive member has no size");
        }
        const auto member = slice(bytes, at + sizeof header, size, "an archive member");
        if (member.starts_with(elf_magic)) {
            add_elf(member, images);
        }
        at += sizeof header + size + size % 2;
    }
}

}  // namespace

bool is_binary(std::string_view bytes) {
    return std::ranges::any_of(
        std::initializer_list<std::string_view>{elf_magic, archive_magic, fatbin_magic,
                                                bundle_magic, compressed_bundle_magic},
        [&](std::string_view magic) { return bytes.starts_with(magic); });
}

std::vector<Image> find_images(std::string_view bytes) {
    std::vector<Image> images;
    if (bytes.starts_with(elf_magic)) {
        add_elf(bytes, images);
    } else if (bytes.starts_with(archive_magic)) {
        add_archive(bytes, images);
    } else {
        add_containers(bytes, images);
    }
    return images;
}

std::vector<Image> bundle_images(std::string_view bytes) {
    std::vector<Image> images;
    add_bundle(bytes, images);
    return images;
}

}  // namespace warpfit::binary
