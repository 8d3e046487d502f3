#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "run/place_hash.hpp"
#include "run/route.hpp"

namespace warpfit::inject {

/// The routes of the kernels that one thread has lately launched. Its KnownKernels adds them, and
/// libwarpfit_audit.so finds them here.
class RecentKernels {
public:
    struct Entry {
        CUfunction handle = nullptr;  ///< Null in a free place.
        std::uint64_t context = no_context;
        /// For a launch that no route takes. Where the kernel has routes, this is no CUkernel,
        /// since the driver takes a CUfunction sooner.
        CUfunction original = nullptr;
        Route* first_route = nullptr;
    };

    /// `context_id` is cuCtxGetId. `sees_switches` is whether forget_context() will be called.
    RecentKernels(decltype(&cuCtxGetId) context_id, bool sees_switches)
        : context_id_(context_id), sees_switches_(sees_switches) {}

    /// The value of SharedState::code_changes for which the entries hold.
    std::uint64_t code_changes() const { return code_changes_; }
    ParameterBuffer& buffer() { return buffer_; }

    /// The kernel's entry for the current context, or null. Asking the driver for the context would
    /// double what a launch costs here, so it is asked only if the last one has no such entry.
    const Entry* find(CUfunction handle) {
        if (const Entry& entry = place_of(handle, context_); entry.handle != nullptr) [[likely]] {
            return &entry;
        }
        return find_in_current_context(handle);
    }

    /// Asks the driver for the context's id, which unlike its handle is never used again.
    std::optional<std::uint64_t> current_context() {
        forget_context();
        unsigned long long context = 0;
        if (context_id_(nullptr, &context) != CUDA_SUCCESS) {
            return std::nullopt;
        }
        context_ = sees_switches_ ? context : no_context;
        return context;
    }

    /// The thread may have another current context from now on.
    void forget_context() { context_ = no_context; }

    void add(const Entry& entry) {
        if (place_of(entry.handle, entry.context).handle == nullptr) {
            if (count_ == entries_.size() / 2) {
                clear(code_changes_);
            }
            ++count_;
            place_of(entry.handle, entry.context) = entry;
        }
    }

    void clear(std::uint64_t code_changes) {
        entries_.fill({});
        count_ = 0;
        code_changes_ = code_changes;
    }

private:
    static constexpr std::uint64_t no_context = UINT64_MAX;
    static constexpr int place_bits = 8;

    /// The place that has them, or else the free one where they belong.
    Entry& place_of(CUfunction handle, std::uint64_t context) {
        const std::uint64_t key = reinterpret_cast<std::uintptr_t>(handle) + context;
        for (std::uint32_t place = hashed_place<place_bits>(key);; ++place) {
            Entry& entry = entries_[place % entries_.size()];
            if (entry.handle != handle || entry.context != context) [[unlikely]] {
                if (entry.handle != nullptr) {
                    continue;
                }
            }
            return entry;
        }
    }

    [[gnu::noinline]] const Entry* find_in_current_context(CUfunction handle) {
        const std::optional<std::uint64_t> context = current_context();
        const Entry* const entry = context ? &place_of(handle, *context) : nullptr;
        return entry != nullptr && entry->handle != nullptr ? entry : nullptr;
    }

    std::uint64_t context_ = no_context;
    std::uint64_t code_changes_ = 0;
    ParameterBuffer buffer_;
    decltype(&cuCtxGetId) context_id_;
    bool sees_switches_;
    std::size_t count_ = 0;
    /// Each is at or after the place that its handle and context hash to. At most half of the
    /// places are taken.
    alignas(64) std::array<Entry, 1 << place_bits> entries_{};
};

}  // namespace warpfit::inject
