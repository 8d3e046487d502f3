#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hooks/driver_calls.hpp"
#include "replay/reachable_memory.hpp"

namespace warpfit::inject {

/// One launch, with the variables and the memory that it can reach, before and after it. No other
/// thread may change device memory from the constructor until read_results() has returned.
class LaunchRecord {
public:
    /// Waits for the device's earlier work, and reads what the launch will start from. `cubin` is
    /// the kernel's module, and must outlive this object. Throws if it cannot be replayed.
    LaunchRecord(const LaunchCall& launch, const std::string& symbol, const std::string& cubin,
                 std::uint64_t max_bytes);

    /// Waits for the launch, and reads what it left.
    void read_results();
    /// Writes the files that lib/capture/captured_launch.hpp describes, the manifest last.
    void write() const;

private:
    /// A `__device__` or `__constant__` variable of the module.
    struct Variable {
        std::string symbol;
        std::uint64_t address;
        std::string before;
        std::string after;
    };

    void read_variables(CUmodule module);

    std::string heading_;  ///< The manifest's lines on the kernel and the launch.
    const std::string& cubin_;
    std::vector<std::string> parameters_;
    std::vector<Variable> variables_;
    Snapshot before_;
    Snapshot after_;
};

}  // namespace warpfit::inject
