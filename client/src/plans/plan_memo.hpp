#pragma once

#include <warpfit/client.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "select/neighbours.hpp"

namespace warpfit::client {

/// The plans of recently asked sizes, in a fixed amount of memory. Each entry is a sequence lock:
/// a reader that meets a write misses, and a writer that meets another gives up, so nobody waits.
class PlanMemo {
public:
    struct Asked {
        std::vector<std::int64_t> extents;
        std::int64_t count;
    };

    explicit PlanMemo(std::size_t axes)
        : axes_(axes), stride_(first_extent + axes + plan_words), words_(entries * stride_) {}

    /// Fills the members of `plan` from `config` to `pinned`; a null config remembers "no plan".
    bool find(ExtentSpan extents, std::uint64_t generation, warpfit_plan& plan) noexcept {
        const std::size_t home = home_of(extents);
        for (std::size_t way = 0; way < ways; ++way) {
            Word* entry = entry_at(home + way);
            const std::uint64_t sequence = load(entry[sequence_word]);
            if (load(entry[generation_word]) != generation || !holds(entry, extents)) {
                continue;
            }
            for (std::size_t word = 0; word < plan_words; ++word) {
                const std::uint64_t bits = load(entry[first_extent + axes_ + word]);
                std::memcpy(reinterpret_cast<char*>(&plan) + plan_offset + 8 * word, &bits, 8);
            }
            count_ask(entry);
            return sequence % 2 == 0 && load(entry[sequence_word]) == sequence;
        }
        return false;
    }

    void keep(ExtentSpan extents, std::uint64_t generation, const warpfit_plan& plan) noexcept;

    /// The sizes asked for since the last call, as far as they are still held.
    std::vector<Asked> take_asked();

private:
    using Word = std::atomic<std::uint64_t>;
    enum : std::size_t { sequence_word, generation_word, asks_word, first_extent };

    static constexpr std::size_t entries = 1024;
    static constexpr std::size_t ways = 4;
    static constexpr std::size_t plan_offset = offsetof(warpfit_plan, config);
    static constexpr std::size_t plan_words =
        (offsetof(warpfit_plan, global_size) - plan_offset) / 8;
    /// Counting stops here until the next report, so that threads only read a hot entry.
    static constexpr std::uint64_t max_asks = 4096;

    static std::uint64_t load(const Word& word) noexcept {
        return word.load(std::memory_order_acquire);
    }

    static std::size_t home_of(ExtentSpan extents) noexcept {
        std::uint64_t hash = 0;
        for (const std::int64_t extent : extents) {
            hash = ((hash >> 29) ^ hash ^ extent) * 0x9e3779b97f4a7c15;
        }
        return hash >> 54;
    }

    static void count_ask(Word* entry) noexcept {
        if (const auto asks = entry[asks_word].load(std::memory_order_relaxed); asks < max_asks) {
            entry[asks_word].store(asks + 1, std::memory_order_relaxed);
        }
    }

    static bool holds(const Word* entry, ExtentSpan extents) noexcept {
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            if (static_cast<std::int64_t>(load(entry[first_extent + axis])) != extents[axis]) {
                return false;
            }
        }
        return true;
    }

    Word* entry_at(std::size_t index) noexcept { return &words_[index % entries * stride_]; }
    Word* victim_for(ExtentSpan extents, std::uint64_t generation) noexcept;

    std::size_t axes_;
    std::size_t stride_;
    std::vector<Word> words_;
};

}  // namespace warpfit::client
