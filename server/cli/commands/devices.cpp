#include "worker/devices.hpp"

#include <fmt/format.h>

#include "command.hpp"
#include "remote.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

class DevicesCommand : public Command {
public:
    Usage usage() override {
        return {"devices", "List the devices that can be tuned on", "warpfit devices"};
    }

    int run(const Globals& globals) override {
        const std::vector<DeviceInfo> devices =
            globals.server.empty() ? list_devices() : remote_devices(globals);
        if (globals.json) {
            fmt::print("{}\n", dump_json({{"devices", devices}}));
            return 0;
        }
        std::vector<std::vector<std::string>> rows = {
            {"id", "name", "memory", "results are stored under"}};
        for (const DeviceInfo& device : devices) {
            rows.push_back(
                {device.id, device.device_class.model,
                 fmt::format("{:.1f} GiB",
                             static_cast<double>(device.limits.memory_bytes) / (1 << 30)),
                 device.device_class.key()});
        }
        fmt::print("{}", devices.empty() ? "There is no device; `warpfit doctor` says why.\n"
                                         : format_table(rows));
        return 0;
    }
};

const Registration<DevicesCommand> devices_registration;

}  // namespace
}  // namespace warpfit::cli
