#include <cstdlib>
#include <cstring>
#include <string_view>

#include "stand_in.hpp"

namespace stand_in {
namespace {

template <class Value>
Value parameter(const cuLaunchKernel_params& launch, int index) {
    Value value;
    std::memcpy(static_cast<void*>(&value), launch.kernelParams[index], sizeof value);
    return value;
}

/// A block of 256 threads is the fastest, and one of 128 the next. STAND_IN_QUIRK makes variants of
/// the former `crash` or be `wrong`, makes all runs `noisy`, or makes all blocks `equal`.
double scale(const Function& function, const cuLaunchKernel_params& launch) {
    const char* setting = std::getenv("STAND_IN_QUIRK");
    const std::string_view quirk = setting != nullptr ? setting : "";
    const bool is_fastest = function.is_variant && launch.blockDimX == 256;
    if (is_fastest && quirk == "crash") {
        return -1;
    }
    auto* y = parameter<float*>(launch, 0);
    const auto* x = parameter<const float*>(launch, 1);
    for (int i = is_fastest && quirk == "wrong" ? 1 : 0; i < parameter<int>(launch, 3); ++i) {
        y[i] += parameter<float>(launch, 2) * x[i];
    }
    if (static int runs = 0; quirk == "noisy") {
        y[0] *= 1 + 1e-4F * static_cast<float>(++runs % 2);
    }
    return quirk == "equal" ? 400 : is_fastest ? 100 : launch.blockDimX == 128 ? 200 : 400;
}

}  // namespace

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
