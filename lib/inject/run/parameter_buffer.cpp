#include "run/parameter_buffer.hpp"

#include <span>
#include <stdexcept>

namespace warpfit::inject {

ParameterBuffer::ParameterBuffer(const std::vector<ParameterPlace>& layout,
                                 std::uint32_t original_count,
                                 const std::vector<std::uint64_t>& variables) {
    const std::size_t variables_bytes = std::span(variables).size_bytes();
    if (layout.size() != original_count + (variables.empty() ? 1 : 2) ||
        layout[original_count].bytes != sizeof(ptx::Geometry) ||
        layout[original_count].offset % alignof(ptx::Geometry) != 0 ||
        (!variables.empty() && layout.back().bytes != variables_bytes)) {
        throw std::runtime_error("its parameters are not those that its description gives");
    }
    size_ = layout.back().offset + layout.back().bytes;
    bytes_.resize(size_);
    geometry_offset_ = layout[original_count].offset;
    if (!variables.empty()) {
        std::memcpy(&bytes_[layout.back().offset], variables.data(), variables_bytes);
    }
    for (std::size_t index = 0; index < original_count; ++index) {
        const ParameterPlace& place = layout[index];
        const auto piece = [&](std::size_t from, std::size_t bytes) {
            return Piece{static_cast<std::uint16_t>(index), static_cast<std::uint16_t>(from),
                         static_cast<std::uint16_t>(place.offset + from),
                         static_cast<std::uint16_t>(bytes)};
        };
        if (place.bytes % word_bytes != 0 || place.bytes > 16) {
            others_.push_back(piece(0, place.bytes));
            continue;
        }
        for (std::size_t from = 0; from < place.bytes; from += word_bytes) {
            words_.push_back(piece(from, word_bytes));
        }
    }
}

}  // namespace warpfit::inject
