#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace warpfit {

/// A queue between threads.
template <class Letter>
class Mailbox {
public:
    void push(Letter letter) {
        const std::scoped_lock lock(mutex_);
        letters_.push_back(std::move(letter));
        changed_.notify_one();
    }

    /// Nothing if the box is closed, or stays empty for so long.
    std::optional<Letter> pop(std::chrono::milliseconds patience) {
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, patience, [&] { return has_news(); });
        return take();
    }

    /// Nothing if the box is closed.
    std::optional<Letter> pop() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return has_news(); });
        return take();
    }

    /// Letters that are still in the box are never delivered.
    void close() {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
        changed_.notify_all();
    }

private:
    bool has_news() const { return closed_ || !letters_.empty(); }

    std::optional<Letter> take() {
        if (closed_ || letters_.empty()) {
            return std::nullopt;
        }
        Letter first = std::move(letters_.front());
        letters_.pop_front();
        return first;
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Letter> letters_;
    bool closed_ = false;
};

}  // namespace warpfit
