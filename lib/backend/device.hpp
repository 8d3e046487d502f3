#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "backend/abilities.hpp"
#include "core/device.hpp"
#include "core/trial.hpp"
#include "core/variant.hpp"

namespace warpfit {

/// Device memory. Each back end derives its own.
class Buffer {
public:
    virtual ~Buffer() = default;
};

struct Region {
    const Buffer* buffer = nullptr;
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

/// OpenCL's `__local` pointer to the launch's shared bytes.
struct LocalMemory {};

/// A pointer, the bytes of a value, or local memory.
using KernelArgument = std::variant<Region, std::string, LocalMemory>;

/// A variant, loaded on a device.
class Kernel {
public:
    virtual ~Kernel() = default;

    virtual KernelResources resources() const = 0;
    virtual std::optional<std::vector<std::size_t>> parameter_sizes() const = 0;
    /// The block size that the vendor's occupancy API suggests; 0 if there is no such API.
    virtual int suggested_block(std::int64_t shared_bytes) const = 0;
    /// Sets the attributes that a launch needs, whatever its grid, and returns how many of its
    /// blocks fit on a multiprocessor.
    virtual int configure(const Launch& launch) = 0;
    /// Whether the device can place even one of a configured launch's clusters.
    virtual bool clusters_fit(const Launch& launch) const = 0;
    /// Sets a variable of the kernel's module. Throws Failure if it is too small.
    virtual void set_variable(const std::string& name, const KernelArgument& value) = 0;
    /// Copies a variable's value to a region. Only CUDA and HIP have variables.
    virtual void read_variable(const std::string& name, const Region& to);
};

/// One in-order queue on one device. A call that fails throws Failure; after a kernel has faulted,
/// every call may, and the process is of no more use.
class Device {
public:
    virtual ~Device() = default;

    /// `shared_virtual` asks for OpenCL's shared virtual memory.
    virtual std::unique_ptr<Buffer> allocate(std::size_t bytes, bool shared_virtual = false) = 0;
    /// Memory at an address that a captured program used.
    virtual std::unique_ptr<Buffer> allocate_at(std::uint64_t address, std::size_t bytes);
    /// The pointer by which kernels reach a region from inside a struct. On OpenCL, the region must
    /// be shared virtual memory.
    virtual std::uint64_t address_of(const Region& region) = 0;
    /// These two return when they are done; the rest only queue their work.
    virtual void upload(const Region& to, const void* from) = 0;
    virtual void download(void* to, const Region& from) = 0;
    virtual void copy(const Region& to, const Region& from) = 0;
    virtual void fill(const Region& to, std::uint8_t byte) = 0;

    virtual std::unique_ptr<Kernel> load(const Variant& variant) = 0;
    virtual void launch(Kernel& kernel, const Launch& launch,
                        const std::vector<KernelArgument>& arguments) = 0;
    /// Waits for all work, and returns the microseconds of each launch since the last call, less
    /// any that the timer lost.
    /// Calls `started` once the first of them no longer waits for a just-in-time compiler.
    virtual std::vector<double> finish(const std::function<void()>& started) = 0;

    /// Whether another process has lately been using the device.
    virtual bool contended() = 0;
    virtual const Abilities& abilities() const;
};

/// The devices of a back end on this machine.
class Platform {
public:
    virtual ~Platform() = default;

    /// Throws a Failure that says why, if there are none.
    virtual std::vector<DeviceInfo> devices() = 0;

    struct TimerChoice {
        Timer timer = Timer::events;
        std::string note;  ///< Why it is not the best one, if it is not.
    };
    /// Settles how this process times kernels, without touching a device. Call it before open().
    virtual TimerChoice choose_timer(std::optional<Timer> wanted) = 0;
    virtual std::unique_ptr<Device> open(int ordinal) = 0;
};

}  // namespace warpfit
