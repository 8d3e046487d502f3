#pragma once

#include <string>
#include <vector>

#include "replay/helper_kernels.hpp"
#include "replay/reachable_memory.hpp"
#include "wire.hpp"

namespace warpfit::inject {

/// The allocations that one launch changed, as they were before it and after it. The copies are on
/// the device while it has room, and else on the host.
class WrittenMemory {
public:
    /// `before` is all that the launch could reach. The launch must have finished.
    WrittenMemory(Snapshot before, const HelperKernels& helpers);

    bool empty() const { return regions_.empty(); }
    /// Queues the copies that undo the launch.
    void undo() const;
    /// Puts back what the launch left, and waits for that.
    void redo() const;
    /// After a second run of the same launch, lets each allocation that came out differently differ
    /// by `tolerance` from now on. Throws if it differs by more.
    void tolerate_differences(const wire::Tolerance& tolerance);
    /// How the memory now differs from what the launch left; empty if it does not.
    std::string mismatch() const;

private:
    struct Copy {
        std::string on_host;  ///< Empty if it is on the device.
        Owned<CUdeviceptr> on_device;
    };
    struct Region {
        CUdeviceptr address = 0;
        std::size_t bytes = 0;
        Copy before;
        Copy after;
        std::size_t float_bytes = 0;  ///< 4 or 8 if it is compared within the tolerance.
    };

    static Copy keep(std::string bytes);
    static void put_back(const Region& region, const Copy& copy);
    bool is_same(const Region& region) const;
    bool is_close(const Region& region, std::size_t float_bytes) const;

    const HelperKernels& helpers_;
    std::vector<Region> regions_;
    double tolerance_ = 0;
};

}  // namespace warpfit::inject
