#include "http/memory_budget.hpp"

namespace warpfit::http {

MemoryBudget::Share::~Share() {
    if (bytes_ > 0) {
        const std::scoped_lock lock(budget_.mutex_);
        budget_.free_bytes_ += bytes_;
        budget_.freed_.notify_all();
    }
}

bool MemoryBudget::Share::grow_to(std::size_t bytes, std::chrono::seconds patience) {
    if (bytes <= bytes_) {
        return true;
    }
    std::unique_lock lock(budget_.mutex_);
    if (!budget_.freed_.wait_for(lock, patience,
                                 [&] { return budget_.free_bytes_ >= bytes - bytes_; })) {
        return false;
    }
    budget_.free_bytes_ -= bytes - bytes_;
    bytes_ = bytes;
    return true;
}

}  // namespace warpfit::http
