#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "select/neighbours.hpp"

namespace warpfit {

/// The config that a forecast favours, and the nearest point of the SizeMap that has it.
struct Favourite {
    int config = 0;
    std::size_t point = 0;
};

/// The favourites of recently asked rounded sizes, for one Selector and one set of allowed configs.
/// An entry is one word, so threads share it without a lock. Two sizes are told apart by 44 bits of
/// their hashes; if those agree, the second gets the first's favourite, whose launch is still
/// checked.
class ForecastMemo {
public:
    /// A forecast from a similar device's results has another key.
    static std::uint64_t key_of(const RoundedSize& size, bool from_similar) noexcept {
        return from_similar ? ~size.hash() : size.hash();
    }

    std::optional<Favourite> find(std::uint64_t key) const noexcept {
        const std::uint64_t entry = entries_[key >> (64 - index_bits)].load(relaxed);
        if (entry >> 32 != tag_of(key)) {
            return std::nullopt;
        }
        return Favourite{static_cast<int>(entry >> 16 & field_mask), entry & field_mask};
    }

    void keep(std::uint64_t key, Favourite favourite) noexcept {
        const auto config = static_cast<std::uint64_t>(favourite.config);
        if (std::max<std::uint64_t>(config, favourite.point) <= field_mask) {
            entries_[key >> (64 - index_bits)].store(
                tag_of(key) << 32 | config << 16 | favourite.point, relaxed);
        }
    }

private:
    static constexpr int index_bits = 12;
    static constexpr std::uint64_t field_mask = 0xffff;
    static constexpr auto relaxed = std::memory_order_relaxed;

    /// Never 0, which an empty entry has.
    static std::uint64_t tag_of(std::uint64_t key) noexcept {
        return std::max<std::uint64_t>(1, key >> (32 - index_bits) & 0xffffffff);
    }

    std::array<std::atomic<std::uint64_t>, 1 << index_bits> entries_{};
};

}  // namespace warpfit
