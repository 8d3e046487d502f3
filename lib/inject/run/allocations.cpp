#include "run/allocations.hpp"

#include <array>
#include <string_view>

namespace warpfit::inject {
namespace {

std::uint64_t hash_of(std::uint64_t address, std::uint64_t bytes) {
    const std::array words{address, bytes};
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&words), sizeof words});
}

}  // namespace

void Allocations::erase(BytesAt::iterator allocation) {
    fingerprint_ -= hash_of(allocation->first, allocation->second);
    bytes_at_.erase(allocation);
}

void Allocations::add(const wire::Allocation& allocation) {
    const std::scoped_lock lock(mutex_);
    for (auto later = bytes_at_.lower_bound(allocation.address + allocation.bytes);
         later != bytes_at_.begin() &&
         std::prev(later)->first + std::prev(later)->second > allocation.address;) {
        erase(std::prev(later));
    }
    if (allocation.bytes != 0) {
        bytes_at_[allocation.address] = allocation.bytes;
        fingerprint_ += hash_of(allocation.address, allocation.bytes);
    }
}

void Allocations::remove(std::uint64_t address) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = bytes_at_.find(address); found != bytes_at_.end()) {
        erase(found);
    }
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
