#pragma once

#include <string>

namespace warpfit {

/// Links a relocatable cubin with the device runtime, through which kernels launch others. It uses
/// nvJitLink, which needs no driver. Throws an InputError that holds the linker's log.
std::string link_device_runtime(const std::string& relocatable, const std::string& architecture);

}  // namespace warpfit
