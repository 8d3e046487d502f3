#pragma once

#include <warpfit/loop.h>

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "loops/tuned_loop.hpp"

namespace warpfit::loops {

/// The loops of a process, by kernel, name, device and size class. Finding one takes no lock.
class LoopTable {
public:
    /// Bounds the memory of a program that makes up a new name for each launch.
    static constexpr std::size_t capacity = 4096;

    using Opener = std::function<std::unique_ptr<TunedLoop>(const warpfit_loop&)>;

    explicit LoopTable(Opener open) : open_(std::move(open)) {}

    /// Shapes a launch, opening its loop if it is new. Once the table is full, new loops get the
    /// occupancy API's shape. Throws InputError and Failure.
    void begin(const warpfit_loop& call, warpfit_loop_launch& launch);

private:
    struct Key {
        const void* kernel;
        Dim3 size_class;
        int rank;
        int kind;
        int device;
        unsigned shared_bytes;
        unsigned shared_bytes_per_thread;

        bool operator==(const Key&) const = default;
    };
    struct Entry {
        Key key;
        std::string name;
        std::unique_ptr<TunedLoop> loop;
        const Entry* next;
    };
    using Bucket = std::atomic<const Entry*>;

    Bucket& bucket_of(const Key& key);
    TunedLoop* find(const Key& key, const char* name);
    TunedLoop* add(const Key& key, const warpfit_loop& call);

    const Opener open_;
    std::array<Bucket, 1024> buckets_{};
    std::mutex mutex_;
    std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace warpfit::loops
