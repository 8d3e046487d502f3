#include "plans/plan_memo.hpp"

#include <tuple>

namespace warpfit::client {

/// Chooses the entry to overwrite: the size's own, else one made from an older table, else the one
/// that has been asked for and rewritten least.
PlanMemo::Word* PlanMemo::victim_for(ExtentSpan extents, std::uint64_t generation) noexcept {
    const auto worth = [&](const Word* entry) {
        return std::tuple(!holds(entry, extents), load(entry[generation_word]) == generation,
                          load(entry[asks_word]), load(entry[sequence_word]));
    };
    const std::size_t home = home_of(extents);
    Word* victim = entry_at(home);
    auto least = worth(victim);
    for (std::size_t way = 1; way < ways; ++way) {
        Word* entry = entry_at(home + way);
        if (const auto its = worth(entry); its < least) {
            victim = entry;
            least = its;
        }
    }
    return victim;
}

void PlanMemo::keep(ExtentSpan extents, std::uint64_t generation,
                    const warpfit_plan& plan) noexcept {
    Word* entry = victim_for(extents, generation);
    std::uint64_t sequence = load(entry[sequence_word]);
    if (sequence % 2 != 0 ||
        !entry[sequence_word].compare_exchange_strong(sequence, sequence + 1)) {
        return;
    }
    const auto store = [&](std::size_t word, std::uint64_t bits) {
        entry[word].store(bits, std::memory_order_release);
    };
    store(asks_word, holds(entry, extents) ? load(entry[asks_word]) + 1 : 1);
    store(generation_word, generation);
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        store(first_extent + axis, extents[axis]);
    }
    for (std::size_t word = 0; word < plan_words; ++word) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, reinterpret_cast<const char*>(&plan) + plan_offset + 8 * word, 8);
        store(first_extent + axes_ + word, bits);
    }
    store(sequence_word, sequence + 2);
}

std::vector<PlanMemo::Asked> PlanMemo::take_asked() {
    std::vector<Asked> all;
    for (std::size_t index = 0; index < entries; ++index) {
        Word* entry = entry_at(index);
        const std::uint64_t sequence = load(entry[sequence_word]);
        if (sequence % 2 != 0 || load(entry[asks_word]) == 0) {
            continue;
        }
        Asked asked{.count = static_cast<std::int64_t>(entry[asks_word].exchange(0))};
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            asked.extents.push_back(static_cast<std::int64_t>(load(entry[first_extent + axis])));
        }
        if (load(entry[sequence_word]) == sequence) {
            all.push_back(std::move(asked));
        }
    }
    return all;
}

}  // namespace warpfit::client
