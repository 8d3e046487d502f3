#pragma once

// nvcc allows no device lambda in a private member function, which a GoogleTest body is.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <warpfit/parallel.hpp>

using Index = std::int64_t;

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define RUN(check) run(check, #check)

inline void require(bool holds, const char* condition, int line) {
    if (!holds) {
        throw std::runtime_error("line " + std::to_string(line) + ": " + condition);
    }
}

#if WARPFIT_GPU
#define CALL(name, ...) warpfit::runtime::check(#name, WARPFIT_RT(name)(__VA_ARGS__))
#endif

inline void synchronise() {
#if WARPFIT_GPU
    CALL(DeviceSynchronize);
    CALL(GetLastError);
#endif
}

/// Returns the number of failures: 0 or 1.
inline int run(void (*check)(), const char* name) {
    try {
        check();
        synchronise();
        std::printf("ok %s\n", name);
        return 0;
    } catch (const std::exception& error) {
        std::printf("FAILED %s: %s\n", name, error.what());
        return 1;
    }
}

/// Memory that both the loops and the host can reach.
template <class Value>
class Shared {
public:
    explicit Shared(Index count, Value first = {}) : count_(count) {
#if WARPFIT_GPU
        CALL(MallocManaged, reinterpret_cast<void**>(&data_), count * sizeof(Value));
#else
        data_ = new Value[count];
#endif
        std::fill(begin(), end(), first);
    }
    ~Shared() {
#if WARPFIT_GPU
        static_cast<void>(WARPFIT_RT(Free)(data_));
#else
        delete[] data_;
#endif
    }
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;

    Value* begin() const { return data_; }
    Value* end() const { return data_ + count_; }
    bool all_equal(Value value) const { return std::count(begin(), end(), value) == count_; }

private:
    Value* data_ = nullptr;
    Index count_;
};

/// Launches until the shape has settled, which a hundred launches must be enough for, calling
/// `check` after each. Returns their number.
template <class Launch, class Check>
int settle(const Launch& launch, const Check& check) {
    for (int launches = 1;; ++launches) {
        REQUIRE(launches <= 100);
        const warpfit::Launched launched = launch();
        synchronise();
        check();
        if (launched.settled) {
            return launches;
        }
    }
}
