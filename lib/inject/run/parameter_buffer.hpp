#pragma once

#include <cuda.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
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
        const auto copy = [original, start](const Piece& piece, std::size_t bytes) {
            std::memcpy(start + piece.to,
                        static_cast<const char*>(original[piece.parameter]) + piece.from, bytes);
        };
        std::memcpy(start + geometry_offset_, &geometry, sizeof geometry);
        for (const Piece& word : std::span(words_).first(word_count_)) {
            copy(word, word_bytes);
        }
        if (!has_only_words_) [[unlikely]] {
            for (const Piece& other : others_) {
                copy(other, other.bytes);
            }
            std::ranges::copy(variables_, start + size_ - variables_.size());
        }
        buffer.size = size_;
    }

private:
    static constexpr std::uint16_t word_bytes = 4;

    /// Part of one of the original's parameters.
    struct Piece {
        std::uint16_t parameter = 0;
        std::uint16_t from = 0;
        std::uint16_t to = 0;
        std::uint16_t bytes = 0;
    };

    std::uint16_t size_ = 0;
    std::uint16_t geometry_offset_ = 0;
    std::uint16_t word_count_ = 0;
    bool has_only_words_ = true;
    /// Pointers and most numbers are copied in pieces of one size, which takes no call or branch.
    std::array<Piece, 64> words_{};
    std::vector<Piece> others_;
    std::vector<char> variables_;
};

}  // namespace warpfit::inject
