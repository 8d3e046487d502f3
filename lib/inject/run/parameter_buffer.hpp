#pragma once

#include <cuda.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "ptx_launch/grid_mapping.hpp"

namespace warpfit::inject {

struct ParameterPlace;

/// A variant's parameters as one buffer, which the driver takes sooner than a list of them. It
/// holds the original's, then the Geometry, and then any addresses of variables. All of a
/// thread's variants share one, so it stays in the processor's caches.
struct ParameterBuffer {
    static constexpr std::size_t most_bytes = 32 << 10;  ///< CUDA allows no more.

    ParameterBuffer() = default;
    ParameterBuffer(const ParameterBuffer&) = delete;
    ParameterBuffer& operator=(const ParameterBuffer&) = delete;

    std::size_t size = 0;
    /// What `cuLaunchKernel` takes as `extra`.
    std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, &bytes, CU_LAUNCH_PARAM_BUFFER_SIZE,
                               &size, CU_LAUNCH_PARAM_END};
    std::array<char, most_bytes> bytes{};
};

/// Where one variant's parameters go in a ParameterBuffer.
class ParameterPacking {
public:
    ParameterPacking() = default;
    /// `layout` is the variant's. Throws unless it ends with the Geometry and `variables`.
    ParameterPacking(const std::vector<ParameterPlace>& layout, std::uint32_t original_count,
                     const std::vector<std::uint64_t>& variables);

    void fill(ParameterBuffer& buffer, const void* const* original,
              const ptx::Geometry& geometry) const {
        char* const start = buffer.bytes.data();
        char* place = start;
        for (const Piece* word = words_.data(); word->parameter != no_parameter; ++word) {
            std::memcpy(place, word->in(original), word_bytes);
            place += word_bytes;
        }
        if (!has_only_words_) [[unlikely]] {
            place = fill_others(start, original);
        }
        std::memcpy(place, &geometry, sizeof geometry);
        buffer.size = size_;
    }

private:
    static constexpr std::size_t word_bytes = 4;
    static constexpr std::size_t most_words = 63;
    static constexpr std::uint8_t no_parameter = UINT8_MAX;

    /// Four bytes of one of the original's parameters.
    struct Piece {
        const char* in(const void* const* original) const {
            return static_cast<const char*>(original[parameter]) + offset;
        }

        std::uint8_t parameter = no_parameter;
        std::uint8_t offset = 0;
    };

    /// A parameter that is copied whole.
    struct Other {
        std::uint16_t parameter = 0;
        std::uint16_t offset = 0;
        std::uint16_t bytes = 0;
    };

    /// Copies `others_` and `variables_`, and returns the Geometry's place.
    [[gnu::noinline]] char* fill_others(char* start, const void* const* original) const {
        for (const Other& other : others_) {
            std::memcpy(start + other.offset, original[other.parameter], other.bytes);
        }
        std::ranges::copy(variables_, start + size_ - variables_.size());
        return start + geometry_offset_;
    }

    std::uint16_t size_ = 0;
    bool has_only_words_ = true;
    /// The source of each word from the buffer's start on, up to one with `no_parameter`. A word
    /// that is padding, or belongs to one of `others_`, repeats the next word.
    std::array<Piece, most_words + 1> words_{};
    std::uint16_t geometry_offset_ = 0;
    std::vector<Other> others_;
    std::vector<char> variables_;
};

}  // namespace warpfit::inject
