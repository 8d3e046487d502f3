// Runs one loop through the C ABI on an invented clock, by which a block of 128 is the fastest, so
// that what a run leaves to the next can be tested with no GPU. Results are kept under the first
// OpenCL device. Usage: loop_simulated_application [MOST_LAUNCHES [EXTENT]]

#include <warpfit/loop.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

namespace {

double clock_us = 0;

const warpfit_loop_runtime runtime = {
    .backend = "opencl",
    .describe = [](const warpfit_loop*, warpfit_loop_traits* traits) -> const char* {
        *traits = {100, 32, {1024, 1024, 64}, {2147483647, 65535, 65535}, 1024, 32, 0};
        return nullptr;
    },
    .blocks_per_sm = [](const warpfit_loop*, int threads) { return std::min(32, 2048 / threads); },
    .is_capturing = [](void*) { return 0; },
    .record_event = [](void*) -> void* { return new double(clock_us); },
    .elapsed_us =
        [](void* start, void* stop, double* time_us) {
            *time_us = *static_cast<double*>(stop) - *static_cast<double*>(start);
            return 1;
        },
    .destroy_event = [](void* event) { delete static_cast<double*>(event); }};

}  // namespace

int main(int argc, char** argv) {
    const int most = argc > 1 ? std::stoi(argv[1]) : 1000;
    const warpfit_loop loop{.runtime = &runtime,
                            .name = "a&b <loop>",
                            .extents = {argc > 2 ? std::stoll(argv[2]) : 1 << 20, 1, 1},
                            .rank = 1,
                            .kind = WARPFIT_LOOP_STRIDE};
    warpfit_loop_launch launch{};
    int launches = 0;
    for (; launches < most && launch.settled == 0; ++launches) {
        if (const char* reason = warpfit_loop_begin(&loop, &launch)) {
            std::fprintf(stderr, "%s\n", reason);
            return 1;
        }
        clock_us += 100 + 10 * std::abs(std::log2(launch.block[0] / 128.0));
        if (launch.trial != nullptr) {
            warpfit_loop_end(&loop, &launch, 1);
        }
    }
    std::printf("{\"launches\": %d, \"block\": %u, \"grid\": %u}\n", launches, launch.block[0],
                launch.grid[0]);
}
