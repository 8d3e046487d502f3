#include "backend_cuda/energy_meter.hpp"

#include <optional>
#include <utility>

#include "backend_cuda/nvml.hpp"
#include "base/error.hpp"

namespace warpfit {
namespace {

class NvmlEnergyMeter final : public EnergyMeter {
public:
    explicit NvmlEnergyMeter(std::string hardware_id) : hardware_id_(std::move(hardware_id)) {}

    double energy_uj() override {
        nvml_ = nvml_ ? nvml_ : Nvml::open(hardware_id_);
        if (const auto energy = nvml_ ? nvml_->energy_uj() : std::nullopt) {
            return *energy;
        }
        throw Failure("NVML does not report this device's energy");
    }

private:
    std::string hardware_id_;
    std::optional<Nvml> nvml_;
};

}  // namespace

std::unique_ptr<EnergyMeter> make_nvidia_energy_meter(const std::string& hardware_id) {
    return std::make_unique<NvmlEnergyMeter>(hardware_id);
}

}  // namespace warpfit
