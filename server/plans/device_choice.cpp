#include "plans/device_choice.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "plans/stored_table.hpp"
#include "store/versions.hpp"

namespace warpfit {

std::string device_key_for(Store& store, const std::string& kernel, const std::string& given,
                           const std::string& version) {
    if (given.find('/') != std::string::npos) {
        return parse_device_key(given).key();
    }
    const KernelVersion found = find_version(store, kernel, version);
    const auto spec = store.kernel_version(kernel, found.hash);
    std::vector<std::string> keys = tuned_devices(store, found.hash);
    for (const DeviceInfo& device : store.devices()) {
        keys.push_back(device.device_class.key());
    }
    for (const std::string& key : keys) {
        const auto device = store.device(key);
        if (given.empty() ? !spec || spec->sources.contains(parse_device_key(key).backend)
                          : device && device->id == lower_case(given)) {
            return key;
        }
    }
    throw InputError(fmt::format("device: the store knows of no device {}; give a device's key",
                                 given.empty() ? "for " + kernel : '"' + given + '"'));
}

}  // namespace warpfit
