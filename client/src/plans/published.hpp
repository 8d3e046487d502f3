#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <thread>

namespace warpfit::client {

/// A value that one writer at a time replaces while any number of threads read it without a lock.
/// It alternates between two slots, and a slot is written only when its readers have left.
template <class Content>
class Published {
    struct alignas(64) Slot {
        std::atomic<int> readers = 0;
        std::unique_ptr<const Content> content;
    };

public:
    /// Keeps the content alive. A writer may wait for it, so it must not be held across a lock.
    class Reading {
    public:
        explicit Reading(Published& from) noexcept {
            for (;; --slot_->readers) {
                generation_ = from.generation_;
                slot_ = &from.slots_[generation_ % 2];
                ++slot_->readers;
                if (from.generation_ == generation_) {
                    break;
                }
            }
        }
        Reading(const Reading&) = delete;
        ~Reading() { --slot_->readers; }

        /// Null if nothing is published.
        const Content* get() const noexcept { return slot_->content.get(); }
        std::uint64_t generation() const noexcept { return generation_; }

    private:
        Slot* slot_ = nullptr;
        std::uint64_t generation_ = 0;
    };

    /// A number that changes whenever the value does. It is never 0.
    std::uint64_t generation() const noexcept {
        return generation_.load(std::memory_order_acquire);
    }

    /// For the writer.
    const Content* current() const noexcept { return slots_[generation_ % 2].content.get(); }

    void publish(std::unique_ptr<const Content> content) {
        Slot& spare = slots_[(generation_ + 1) % 2];
        while (spare.readers != 0) {
            std::this_thread::yield();
        }
        spare.content = std::move(content);
        ++generation_;
    }

    /// In a forked child, forgets the parent's other threads, and starts a new generation.
    void restart() noexcept {
        for (Slot& slot : slots_) {
            slot.readers = 0;
        }
        generation_ += 2;
    }

private:
    std::atomic<std::uint64_t> generation_ = 1;
    std::array<Slot, 2> slots_;
};

}  // namespace warpfit::client
