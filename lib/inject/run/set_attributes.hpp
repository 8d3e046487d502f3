#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "driver/cuda/library.hpp"

namespace warpfit::inject {

struct KernelAttribute {
    CUfunction handle = nullptr;  ///< It may be a CUkernel.
    int attribute = 0;
    int device = -1;  ///< For cuKernelSetAttribute; cuFuncSetAttribute names none.
};

/// The values that the program has last given to its kernels' attributes, in each context.
class SetAttributes {
public:
    /// Records a value, and returns whether it may differ from the one before.
    bool change(const KernelAttribute& which, int value) {
        unsigned long long context = 0;
        if (which.device < 0) {
            cuda::try_call(cuda::driver().cuCtxGetId, nullptr, &context);
        }
        const std::scoped_lock lock(mutex_);
        const auto [place, is_new] =
            values_.try_emplace({which.handle, which.attribute, which.device, context}, value);
        return std::exchange(place->second, value) != value || is_new;
    }

    void clear() {
        const std::scoped_lock lock(mutex_);
        values_.clear();
    }

private:
    std::mutex mutex_;
    std::map<std::tuple<CUfunction, int, int, std::uint64_t>, int> values_;
};

}  // namespace warpfit::inject
