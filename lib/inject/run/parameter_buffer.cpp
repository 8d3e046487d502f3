#include "run/parameter_buffer.hpp"

#include <span>
#include <stdexcept>

#include "replay/replay.hpp"

namespace warpfit::inject {

ParameterPacking::ParameterPacking(const std::vector<ParameterPlace>& layout,
                                   std::uint32_t original_count,
                                   const std::vector<std::uint64_t>& variables) {
    const auto* const addresses = reinterpret_cast<const char*>(variables.data());
    variables_.assign(addresses, addresses + std::span(variables).size_bytes());
    if (layout.size() != original_count + (variables.empty() ? 1 : 2) ||
        layout[original_count].bytes != sizeof(ptx::Geometry) ||
        (!variables.empty() && layout.back().bytes != variables_.size()) ||
        layout.back().offset + layout.back().bytes > ParameterBuffer::most_bytes) {
        throw std::runtime_error("its parameters are not those that its description gives");
    }
    size_ = static_cast<std::uint16_t>(layout.back().offset + layout.back().bytes);
    geometry_offset_ = static_cast<std::uint16_t>(layout[original_count].offset);
    for (std::size_t index = 0; index < original_count; ++index) {
        const ParameterPlace& place = layout[index];
        const auto piece = [&](std::size_t from, std::size_t bytes) {
            return Piece{static_cast<std::uint16_t>(index), static_cast<std::uint16_t>(from),
                         static_cast<std::uint16_t>(place.offset + from),
                         static_cast<std::uint16_t>(bytes)};
        };
        if (place.bytes % word_bytes != 0 || place.bytes > 16 ||
            word_count_ + place.bytes / word_bytes > words_.size()) {
            others_.push_back(piece(0, place.bytes));
            continue;
        }
        for (std::size_t from = 0; from < place.bytes; from += word_bytes) {
            words_[word_count_++] = piece(from, word_bytes);
        }
    }
    has_only_words_ = others_.empty() && variables_.empty();
}

}  // namespace warpfit::inject
