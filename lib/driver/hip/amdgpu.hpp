#pragma once

#include <filesystem>
#include <optional>
#include <string>

/// What Linux's amdgpu driver tells of a GPU, whichever library runs kernels on it.
namespace warpfit::gpu {

/// Has a folder for each GPU, named by its PCI address, such as `0000:c1:00.0`.
inline constexpr const char* amdgpu_folder = "/sys/bus/pci/drivers/amdgpu";

/// The DeviceInfo::hardware_id of the GPU at a PCI address.
std::string amd_hardware_id(unsigned domain, unsigned bus, unsigned device);

/// The same without the domain, which AMD's OpenCL leaves out. GPUs whose addresses differ only in
/// that get the id of the first.
std::string amd_hardware_id(unsigned bus, unsigned device,
                            const std::filesystem::path& folder = amdgpu_folder);

/// How much of the recent time the GPU was working. Nothing for an id that is not AMD's.
std::optional<unsigned> amd_busy_percent(const std::string& hardware_id,
                                         const std::filesystem::path& folder = amdgpu_folder);

}  // namespace warpfit::gpu
