#include "run/allocations.hpp"

namespace warpfit::inject {

void Allocations::add(const wire::Allocation& allocation) {
    const std::scoped_lock lock(mutex_);
    for (auto later = bytes_at_.lower_bound(allocation.address + allocation.bytes);
         later != bytes_at_.begin() &&
         std::prev(later)->first + std::prev(later)->second > allocation.address;) {
        bytes_at_.erase(std::prev(later));
    }
    if (allocation.bytes != 0) {
        bytes_at_[allocation.address] = allocation.bytes;
    }
    ++changes_;
}

void Allocations::remove(std::uint64_t address) {
    const std::scoped_lock lock(mutex_);
    changes_ += bytes_at_.erase(address);
}

wire::Allocation Allocations::holding(std::uint64_t address) {
    const std::scoped_lock lock(mutex_);
    if (const auto later = bytes_at_.upper_bound(address); later != bytes_at_.begin()) {
        if (const auto& [start, bytes] = *std::prev(later); address - start < bytes) {
            return {start, bytes};
        }
    }
    return {};
}

}  // namespace warpfit::inject
