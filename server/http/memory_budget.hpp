#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace warpfit::http {

/// Bytes of memory that concurrent requests share.
class MemoryBudget {
public:
    /// One request's part, which it gives back when it ends.
    class Share {
    public:
        explicit Share(MemoryBudget& budget) : budget_(budget) {}
        Share(const Share&) = delete;
        ~Share();

        /// Waits up to `patience` for the share to be at least `bytes`, and says whether it is.
        bool grow_to(std::size_t bytes, std::chrono::seconds patience);

    private:
        MemoryBudget& budget_;
        std::size_t bytes_ = 0;
    };

    explicit MemoryBudget(std::size_t bytes) : free_bytes_(bytes) {}

private:
    std::mutex mutex_;
    std::condition_variable freed_;
    std::size_t free_bytes_;
};

}  // namespace warpfit::http
