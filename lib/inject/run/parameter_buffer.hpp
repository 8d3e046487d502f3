#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#include "driver/cuda/library.hpp"
#include "ptx_launch/grid_mapping.hpp"
#include "replay/replay.hpp"

namespace warpfit::inject {

/// A variant's parameters as one buffer, which the driver takes sooner than a list of them. It
/// holds the original's, then the Geometry, and then any addresses of variables.
class ParameterBuffer {
public:
    ParameterBuffer() = default;
    /// `layout` is the variant's. Throws unless it ends with the Geometry and `variables`.
    ParameterBuffer(const std::vector<ParameterPlace>& layout, std::uint32_t original_count,
                    const std::vector<std::uint64_t>& variables);

    /// The Geometry is made in its place, since a copy would wait for the stores that had made it.
    const ptx::Geometry& set_geometry(const ptx::GridMapping& grids, const ptx::Extent& grid) {
        return *new (bytes_.data() + geometry_offset_) ptx::Geometry(grids.geometry_at(grid));
    }

    /// Returns what `cuLaunchKernel` takes as `extra`. It points into this object.
    void** fill(const void* const* original) {
        const auto copy = [original, start = bytes_.data()](const Piece& piece, std::size_t bytes) {
            std::memcpy(start + piece.to,
                        static_cast<const char*>(original[piece.parameter]) + piece.from, bytes);
        };
        for (const Piece& word : words_) {
            copy(word, word_bytes);
        }
        for (const Piece& other : others_) [[unlikely]] {
            copy(other, other.bytes);
        }
        extra_[1] = bytes_.data();
        extra_[3] = &size_;
        return extra_.data();
    }

private:
    static constexpr std::uint16_t word_bytes = 4;

    /// Part of one of the original's parameters. CUDA allows under 32 KiB for all of them.
    struct Piece {
        std::uint16_t parameter = 0;
        std::uint16_t from = 0;
        std::uint16_t to = 0;
        std::uint16_t bytes = 0;
    };

    /// Pointers and most numbers are copied in pieces of one size, which takes no call or branch.
    std::vector<Piece> words_;
    std::vector<Piece> others_;
    std::vector<char> bytes_;
    std::size_t size_ = 0;
    std::size_t geometry_offset_ = 0;
    std::array<void*, 5> extra_{CU_LAUNCH_PARAM_BUFFER_POINTER, nullptr,
                                CU_LAUNCH_PARAM_BUFFER_SIZE, nullptr, CU_LAUNCH_PARAM_END};
};

}  // namespace warpfit::inject
