#include "backend/device.hpp"

namespace warpfit {
namespace {

[[noreturn]] void cannot_replay() {
    throw Failure(std::string(AddressMapper::purpose) + " needs a CUDA device");
}

}  // namespace

void Kernel::read_variable(const std::string&, const Region&) { cannot_replay(); }

std::unique_ptr<Buffer> Device::allocate_at(std::uint64_t, std::size_t) { cannot_replay(); }

const Abilities& Device::abilities() const {
    static const Abilities none;
    return none;
}

}  // namespace warpfit
