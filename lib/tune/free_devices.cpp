#include "tune/free_devices.hpp"

#include <thread>

#include "worker/device_lock.hpp"
#include "worker/worker.hpp"

namespace warpfit {

LockedDevices lock_free_devices(const std::vector<DeviceInfo>& devices, const std::stop_token& stop,
                                const std::function<void()>& on_wait) {
    while (true) {
        LockedDevices locked;
        for (const DeviceInfo& device : devices) {
            if (auto lock = try_lock_device(device)) {
                locked.locks.push_back(std::move(*lock));
                locked.devices.push_back(device);
            }
        }
        if (!locked.devices.empty()) {
            return locked;
        }
        on_wait();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        if (stop.stop_requested()) {
            throw Stopped();
        }
    }
}

}  // namespace warpfit
