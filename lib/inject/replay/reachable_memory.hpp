#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warpfit::inject {

/// The contents of device allocations, by address.
using Snapshot = std::map<std::uint64_t, std::string>;

/// Whether an address lies in one of the allocations.
bool contains(const Snapshot& memory, std::uint64_t address);

/// Pinned host memory can be restored within a program, but not at its address in another process.
enum class HostMemory { refused, included };

/// Every allocation that these bytes point into, directly or through other allocations. Any aligned
/// word that lies in one counts as a pointer. Throws if they are more than `max_bytes`, or if one
/// is managed memory.
Snapshot reachable_memory(const std::vector<std::string>& roots, std::uint64_t max_bytes,
                          HostMemory host_memory);

std::string download(std::uint64_t address, std::size_t bytes);

}  // namespace warpfit::inject
