#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/device.hpp"

namespace warpfit {

/// The launches of one kernel that had the same shape on the same kind of device.
struct LaunchGroup {
    DeviceClass device;
    Launch launch;  ///< Its block is 0x0x0 for the launches whose shapes were too many to keep.
    KernelResources resources;
    std::int64_t launches = 0;
    double time_us = 0;
};

/// By symbol.
using ProgramLaunches = std::map<std::string, std::vector<LaunchGroup>>;

/// Adds what one process recorded. The lines of its file are
///
///     device ORDINAL ARCHITECTURE SM_COUNT NAME
///     kernel SYMBOL
///     shape LAUNCHES NANOSECONDS ORDINAL GRID*3 BLOCK*3 REGISTERS STATIC_SHARED DYNAMIC_SHARED
///
/// where a shape belongs to the kernel above it. Throws InputError.
void add_records(ProgramLaunches& launches, const std::string& text);

/// What all processes recorded in a folder. Throws InputError.
ProgramLaunches read_launches(const std::filesystem::path& folder);

/// The contents of a folder's files that have this extension, in the order of their names.
std::vector<std::string> files_ending_in(const std::filesystem::path& folder,
                                         const std::string& extension);

}  // namespace warpfit
