#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace warpfit {

/// A queue between threads.
template <class Item>
class BlockingQueue {
public:
    void push(Item item) {
        const std::scoped_lock lock(mutex_);
        items_.push_back(std::move(item));
        changed_.notify_one();
    }

    /// Nothing if the queue is closed, or stays empty for so long.
    std::optional<Item> pop(std::chrono::milliseconds patience) {
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, patience, [&] { return can_take(); });
        return take();
    }

    /// Nothing if the queue is closed.
    std::optional<Item> pop() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return can_take(); });
        return take();
    }

    /// Items that are still in the queue are never delivered.
    void close() {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
        changed_.notify_all();
    }

private:
    bool can_take() const { return closed_ || !items_.empty(); }

    std::optional<Item> take() {
        if (closed_ || items_.empty()) {
            return std::nullopt;
        }
        Item first = std::move(items_.front());
        items_.pop_front();
        return first;
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Item> items_;
    bool closed_ = false;
};

}  // namespace warpfit
