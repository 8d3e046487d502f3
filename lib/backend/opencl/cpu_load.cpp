#include "backend_opencl/cpu_load.hpp"

#include <unistd.h>

#include <chrono>
#include <ctime>
#include <fstream>
#include <string>

namespace warpfit {

CpuLoad::Seconds CpuLoad::now() {
    std::string label;
    double user = 0;
    double nice = 0;
    double system = 0;
    std::ifstream("/proc/stat") >> label >> user >> nice >> system;
    const double all = (user + nice + system) / static_cast<double>(sysconf(_SC_CLK_TCK));
    const double own = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now().time_since_epoch();
    return {wall.count(), (all - own) / static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN))};
}

void CpuLoad::kernels_start() { start_ = now(); }

void CpuLoad::kernels_end() {
    const Seconds end = now();
    watched_.wall += end.wall - start_.wall;
    watched_.foreign += end.foreign - start_.foreign;
    // The kernel counts CPU time in ticks of 10 ms, so a shorter span of running kernels tells
    // nothing.
    if (watched_.wall > 0.25) {
        contended_ = watched_.foreign > 0.3 * watched_.wall;
        watched_ = {};
    }
}

}  // namespace warpfit
