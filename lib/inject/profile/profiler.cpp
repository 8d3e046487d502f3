// Adds up the kernels that CUPTI reports, and keeps a file of the totals up to date. Its format is
// described in lib/profile/records.hpp.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "hooks/host.hpp"

namespace warpfit::inject {
namespace {

constexpr std::size_t max_kernels = 20'000;
constexpr std::size_t max_shapes_of_a_kernel = 32;
constexpr std::size_t buffer_bytes = std::size_t{1} << 20;

/// Device, grid, block, registers, static and dynamic shared memory. All are 0 for the launches
/// that are past a limit.
using Shape = std::array<std::int64_t, 10>;

struct Totals {
    std::uint64_t launches = 0;
    std::uint64_t nanoseconds = 0;
};

struct Profile {
    const pid_t process = getpid();
    /// The name includes the time, because a process id may be used again.
    const std::string file =
        std::to_string(process) + "-" +
        std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()) + ".launches";
    std::mutex totals_mutex;
    std::map<std::string, std::map<Shape, Totals>, std::less<>> kernels;
    bool changed = false;
    std::mutex saving_mutex;
    std::string devices;
    bool ended = false;
};

/// Never destroyed, since CUPTI may call back while the program exits.
Profile& profile() {
    static auto* const only = new Profile;
    return *only;
}

void add(const cuda::Cupti::KernelRecord& launch) {
    auto& kernels = profile().kernels;
    const std::string_view name = launch.name != nullptr ? launch.name : "(unnamed)";
    auto kernel = kernels.find(name);
    if (kernel == kernels.end()) {
        kernel = kernels.try_emplace(kernels.size() < max_kernels ? std::string(name) : "(others)")
                     .first;
    }
    const Shape shape = {launch.deviceId,
                         launch.gridX,
                         launch.gridY,
                         launch.gridZ,
                         launch.blockX,
                         launch.blockY,
                         launch.blockZ,
                         launch.registersPerThread,
                         launch.staticSharedMemory,
                         launch.dynamicSharedMemory};
    auto& shapes = kernel->second;
    Totals& totals =
        shapes[shapes.size() < max_shapes_of_a_kernel || shapes.contains(shape) ? shape : Shape{}];
    ++totals.launches;
    totals.nanoseconds += launch.end > launch.start ? launch.end - launch.start : 0;
    profile().changed = true;
}

void on_kernel(const cuda::Cupti::KernelRecord& launch) noexcept {
    try {
        const std::scoped_lock lock(profile().totals_mutex);
        add(launch);
    } catch (const std::exception& error) {
        report_problem(error.what());
    }
}

std::string describe_devices() {
    std::string lines;
    int count = 0;
    call(driver().cuDeviceGetCount, &count);
    for (CUdevice device = 0; device < count; ++device) {
        const auto get = [&](CUdevice_attribute which) {
            int value = 0;
            call(driver().cuDeviceGetAttribute, &value, which, device);
            return std::to_string(value);
        };
        std::array<char, 256> name{};
        call(driver().cuDeviceGetName, name.data(), name.size() - 1, device);
        lines += "device " + std::to_string(device) + " sm_" +
                 get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                 get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) + " " +
                 get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) + " " + name.data() + "\n";
    }
    return lines;
}

/// Returns false once the program has begun to exit.
bool save(bool last) {
    Profile& state = profile();
    const std::scoped_lock saving(state.saving_mutex);
    if (std::exchange(state.ended, state.ended || last)) {
        return false;
    }
    cupti().flush_records(last);
    std::unique_lock lock(state.totals_mutex);
    if (!std::exchange(state.changed, false)) {
        return true;
    }
    std::string text = state.devices;
    for (const auto& [name, shapes] : state.kernels) {
        text += "kernel " + name + "\n";
        for (const auto& [shape, totals] : shapes) {
            text += "shape " + std::to_string(totals.launches) + " " +
                    std::to_string(totals.nanoseconds);
            for (const std::int64_t number : shape) {
                text += " " + std::to_string(number);
            }
            text += "\n";
        }
    }
    lock.unlock();
    write_record(state.file, text);
    return true;
}

void keep_saving() {
    try {
        call(driver().cuInit, 0);  // Waits for the call within which we were loaded.
        {
            const std::scoped_lock saving(profile().saving_mutex);
            profile().devices = profile().ended ? "" : describe_devices();
        }
        while (save(false)) {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
    } catch (const std::exception& error) {
        report_problem(error.what());
    }
}

void save_at_exit() {
    try {
        if (getpid() == profile().process) {  // A forked child has none of our state to save.
            save(true);
        }
    } catch (const std::exception& error) {
        report_problem(error.what());
    }
}

}  // namespace

void start_profiling() {
    profile();
    // This kind leaves kernels free to overlap.
    cupti().record_kernels(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, buffer_bytes, on_kernel);
    std::atexit(save_at_exit);
    // The program's signals must not be delivered to a thread that it does not know of.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread(keep_saving).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace warpfit::inject
