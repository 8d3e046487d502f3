#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <string_view>

#include "stand_in.hpp"

namespace stand_in {
namespace {

template <class Value>
Value parameter(const cuLaunchKernel_params& launch, int index) {
    Value value;
    std::memcpy(static_cast<void*>(&value), parameter_at(launch.kernelParams, launch.extra, index),
                sizeof value);
    return value;
}

/// A block of 256 threads is the fastest, and one of 128 the next; but below 1024 elements, every
/// variant is slow. The quirks make variants of the former `crash`, `hang`, be `wrong`, or be
/// `wrong_later` at a factor of 3. They make all runs `noisy`, all blocks `equal`, or variants fast
/// only when `held`.
double scale(const Function& function, const cuLaunchKernel_params& launch) {
    const bool is_fastest = function.module->is_cubin && launch.blockDimX == 256;
    if (is_fastest && has_quirk("crash")) {
        return -1;
    }
    // A hang costs the test a timeout, so there is only one.
    if (is_fastest && has_quirk("hang") && mkdir(std::getenv("STAND_IN_HANGS"), 0700) == 0) {
        pause();
    }
    auto* y = parameter<float*>(launch, 0);
    const auto* x = parameter<const float*>(launch, 1);
    const auto factor = parameter<float>(launch, 2);
    const auto n = parameter<int>(launch, 3);
    const bool skips =
        is_fastest && (has_quirk("wrong") || (has_quirk("wrong_later") && factor == 3));
    for (int i = skips ? 1 : 0; i < n; ++i) {
        y[i] += factor * x[i];
    }
    if (static int runs = 0; has_quirk("noisy")) {
        y[0] *= 1 + 1e-4F * static_cast<float>(++runs % 2);
    }
    const char* task = std::getenv("WARPFIT_TASK");
    if (has_quirk("equal") ||
        (has_quirk("held") && (task == nullptr || std::string_view(task) != "hold"))) {
        return 400;
    }
    if (n < 1024) {
        return function.module->is_cubin ? 20 : 10;
    }
    return is_fastest ? 100 : launch.blockDimX == 128 ? 200 : 400;
}

}  // namespace

bool has_quirk(const char* name) {
    const char* quirk = std::getenv("STAND_IN_QUIRK");
    return quirk != nullptr && std::string_view(quirk) == name;
}

double run_kernel(const Function& function, const cuLaunchKernel_params& launch) {
    if (function.symbol == "scale") {
        return scale(function, launch);
    }
    if (function.symbol == "warpfit_differs" &&
        std::memcmp(parameter<void*>(launch, 0), parameter<void*>(launch, 1),
                    parameter<std::size_t>(launch, 2)) != 0) {
        *parameter<char*>(launch, 3) = 1;
    }
    return 1;
}

}  // namespace stand_in
