#include "base/hash.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include "base/mapped_file.hpp"

namespace warpfit {
namespace {

std::string digits_of(const XXH128_hash_t& hash) {
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string content_hash(std::string_view bytes) {
    return digits_of(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string file_hash(const std::filesystem::path& path) {
    XXH3_state_t state{};
    XXH3_128bits_reset(&state);
    const MappedFile file(path);
    file.read_through(file.bytes(), [&](std::string_view part) {
        XXH3_128bits_update(&state, part.data(), part.size());
    });
    return digits_of(XXH3_128bits_digest(&state));
}

}  // namespace warpfit
