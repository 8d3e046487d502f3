#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "replay/written_memory.hpp"

namespace warpfit::inject {

/// The allocations of a module's `__device__` and `__constant__` variables.
std::vector<wire::Allocation> variables_of(CUmodule module, const std::vector<std::string>& names);

/// Where a parameter lies in the buffer of all of a kernel's.
struct ParameterPlace {
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

std::vector<ParameterPlace> layout_of(CUfunction handle);

/// The bytes of each parameter of a launch. Throws if they were passed as one packed buffer.
std::vector<std::string> parameters_of(CUfunction handle, void* const* parameters);

/// Runs one launch again and again from the memory that it began with, with its own kernel or with
/// a variant. No other thread may use the device meanwhile.
class Replay {
public:
    /// Queues a launch in the legacy default stream.
    using Launcher = std::function<void()>;

    /// Waits for the device's earlier work, and saves all that the launch can reach.
    Replay(const std::vector<std::string>& parameters,
           const std::vector<wire::Allocation>& variables, HostMemory host_memory);

    /// What the launch can reach, in the order of addresses.
    const std::vector<wire::Allocation>& allocations() const { return allocations_; }

    /// Comes first, once the original has been launched: waits for it, and keeps what it changed.
    void take_output();
    WrittenMemory& written() { return written_.value(); }
    /// Undoes the launch and runs it, `count` times. Returns each run's microseconds.
    std::vector<double> run(const Launcher& launch, std::size_t count);

private:
    HelperKernels helpers_;
    Snapshot before_;
    std::vector<wire::Allocation> allocations_;
    std::optional<WrittenMemory> written_;
    std::vector<Owned<CUevent>> events_;
};

}  // namespace warpfit::inject
