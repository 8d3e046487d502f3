#include "loops/loop_table.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

namespace warpfit::loops {

void LoopTable::begin(const warpfit_loop& call, warpfit_loop_launch& launch) {
    const Key key{call.kernel,
                  size_class({call.extents[0], call.extents[1], call.extents[2]}),
                  call.rank,
                  call.kind,
                  call.device,
                  call.shared_bytes,
                  call.shared_bytes_per_thread};
    TunedLoop* loop = find(key, call.name);
    if (loop == nullptr) {
        loop = add(key, call);
    }
    if (loop != nullptr) {
        loop->begin(call, launch);
        return;
    }
    TunedLoop unlisted(describe_problem(call));
    unlisted.freeze();
    unlisted.begin(call, launch);
}

LoopTable::Bucket& LoopTable::bucket_of(const Key& key) {
    std::uint64_t hash = reinterpret_cast<std::uintptr_t>(key.kernel) + key.device;
    for (const std::int64_t bound : {key.size_class.x, key.size_class.y, key.size_class.z}) {
        hash = (hash + std::countr_zero(static_cast<std::uint64_t>(bound))) * 0x9e3779b97f4a7c15U;
    }
    return buckets_[(hash >> 32U) % buckets_.size()];
}

TunedLoop* LoopTable::find(const Key& key, const char* name) {
    const Entry* entry = bucket_of(key).load(std::memory_order_acquire);
    for (; entry != nullptr; entry = entry->next) {
        if (entry->key == key && std::strcmp(entry->name.c_str(), name) == 0) {
            return entry->loop.get();
        }
    }
    return nullptr;
}

TunedLoop* LoopTable::add(const Key& key, const warpfit_loop& call) {
    const std::lock_guard lock(mutex_);
    if (TunedLoop* added_meanwhile = find(key, call.name)) {
        return added_meanwhile;
    }
    if (entries_.size() == capacity) {
        return nullptr;
    }
    Bucket& bucket = bucket_of(key);
    entries_.push_back(std::make_unique<Entry>(Entry{key, call.name, open_(call), bucket.load()}));
    bucket.store(entries_.back().get(), std::memory_order_release);
    return entries_.back()->loop.get();
}

}  // namespace warpfit::loops
