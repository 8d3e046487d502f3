#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "run/place_hash.hpp"
#include "run/route.hpp"

namespace warpfit::inject {

/// The routes of the kernels that one thread has lately launched. Its KnownKernels adds them, and
/// libwarpfit_audit.so finds them here.
class RecentKernels {
public:
    struct Key {
        CUfunction handle = nullptr;
        std::uint64_t context = no_context;
        /// A kernel has about one range for each magnitude of its grid, so this leads to the right
        /// route without a search.
        int magnitude = 0;

        /// It takes one branch, not three.
        bool operator==(const Key& other) const {
            return ((reinterpret_cast<std::uintptr_t>(handle) ^
                     reinterpret_cast<std::uintptr_t>(other.handle)) |
                    (context ^ other.context) |
                    static_cast<unsigned>(magnitude ^ other.magnitude)) == 0;
        }
    };

    struct Entry {
        Key key;
        /// For a launch that no route takes. Where the kernel has routes, this is no CUkernel,
        /// since the driver takes a CUfunction sooner.
        CUfunction original = nullptr;
        Route* first_route = nullptr;  ///< The first whose range has grids of this magnitude.
    };

    /// `context_id` is cuCtxGetId. `sees_switches` is whether forget_context() will be called.
    RecentKernels(decltype(&cuCtxGetId) context_id, bool sees_switches)
        : context_id_(context_id), sees_switches_(sees_switches) {}

    /// The value of SharedState::code_changes for which the entries hold.
    std::uint64_t code_changes() const { return code_changes_; }
    ParameterBuffer& buffer() { return buffer_; }

    /// The entry for the context that current_context() last gave, or null. Asking the driver for
    /// the context would double what a launch costs here.
    const Entry* find(CUfunction handle, int magnitude) {
        const Entry& first = entries_[places_[first_place({handle, context_, magnitude})]];
        if (first.key != Key{handle, context_, magnitude}) [[unlikely]] {
            return find_further(handle, magnitude);
        }
        return &first;
    }

    [[gnu::noinline]] const Entry* find_in_current_context(CUfunction handle, int magnitude) {
        const std::optional<std::uint64_t> context = current_context();
        return context ? entry_of({handle, *context, magnitude}) : nullptr;
    }

    /// Asks the driver for the context's id, which unlike its handle is never used again.
    std::optional<std::uint64_t> current_context() {
        const std::uint64_t remembered = std::exchange(context_, no_context);
        unsigned long long context = 0;
        if (context_id_(nullptr, &context) != CUDA_SUCCESS) {
            return std::nullopt;
        }
        has_missed_switch_ |= remembered != no_context && remembered != context;
        context_ = sees_switches_ ? context : no_context;
        return context;
    }

    /// Whether current_context() has ever found another context than the remembered one.
    bool has_missed_switch() const { return has_missed_switch_; }

    /// The thread may have another current context from now on.
    void forget_context() { context_ = no_context; }

    void add(const Entry& entry) {
        if (entry_of(entry.key) == nullptr) {
            if (newest_ == 1) {
                clear(code_changes_);
            }
            entries_[--newest_] = entry;
            place_of(entry.key) = static_cast<std::uint8_t>(newest_);
        }
    }

    void clear(std::uint64_t code_changes) {
        places_.fill(free_place);
        newest_ = entries_.size();
        code_changes_ = code_changes;
    }

private:
    static constexpr std::uint64_t no_context = UINT64_MAX;
    static constexpr int place_bits = 9;
    static constexpr std::uint8_t free_place = 0;

    static std::uint32_t first_place(const Key& key) {
        return hashed_place<place_bits>(reinterpret_cast<std::uintptr_t>(key.handle) + key.context +
                                        key.magnitude);
    }

    /// The place that has the key, or else the free one where it belongs.
    std::uint8_t& place_of(const Key& key) {
        for (std::uint32_t next = first_place(key);; ++next) {
            std::uint8_t& place = places_[next % places_.size()];
            if (place == free_place || entries_[place].key == key) {
                return place;
            }
        }
    }

    [[gnu::noinline]] const Entry* find_further(CUfunction handle, int magnitude) {
        return entry_of({handle, context_, magnitude});
    }

    const Entry* entry_of(const Key& key) {
        const std::uint8_t place = place_of(key);
        return place != free_place ? &entries_[place] : nullptr;
    }

    /// They are filled from the end, which keeps all that a launch reads close together.
    std::array<Entry, 256> entries_{};
    std::size_t newest_ = entries_.size();
    decltype(&cuCtxGetId) context_id_;
    bool sees_switches_;
    bool has_missed_switch_ = false;
    /// The index of each entry is at or after the place that its key hashes to.
    std::array<std::uint8_t, 1 << place_bits> places_{};
    alignas(64) std::uint64_t context_ = no_context;
    std::uint64_t code_changes_ = 0;
    ParameterBuffer buffer_;
};

}  // namespace warpfit::inject
