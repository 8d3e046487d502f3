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
    std::size_t word_count = 0;
    for (std::size_t index = 0; index < original_count; ++index) {
        const auto [offset, bytes] = layout[index];
        if (offset % word_bytes != 0 || bytes % word_bytes != 0 ||
            offset + bytes > most_words * word_bytes || index >= no_parameter) {
            others_.push_back({static_cast<std::uint16_t>(index),
                               static_cast<std::uint16_t>(offset),
                               static_cast<std::uint16_t>(bytes)});
            continue;
        }
        for (; word_count * word_bytes < offset + bytes; ++word_count) {
            words_[word_count] = {
                static_cast<std::uint8_t>(index),
                static_cast<std::uint8_t>(std::max(word_count * word_bytes, offset) - offset)};
        }
    }
    has_only_words_ =
        others_.empty() && variables_.empty() && word_count * word_bytes == geometry_offset_;
}

}  // namespace warpfit::inject
