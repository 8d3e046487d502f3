#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "core/device.hpp"
#include "core/launch.hpp"

/// The CUDA driver and the HIP runtime, loaded at run time, behind one interface. The tuner and the
/// client both use it, so that they name a device and launch a kernel in the same way.
namespace warpfit::gpu {

// The vendors' handles. A null Stream is the default stream.
using Module = struct ModuleHandle*;
using Function = struct FunctionHandle*;
using Stream = struct StreamHandle*;
using Event = struct EventHandle*;
using Address = std::uint64_t;

struct Variable {
    Address address = 0;
    std::size_t bytes = 0;
};

/// Devices, modules and launches. A call that fails throws a Failure that names it.
class Launcher {
public:
    virtual ~Launcher() = default;

    /// These four neither create a context nor synchronise.
    virtual int device_count() const = 0;
    virtual DeviceInfo describe(int ordinal) const = 0;
    /// The calling thread's device; nothing if it has no context yet.
    virtual std::optional<int> current_device() const = 0;
    /// Differs between contexts, whose modules are their own; 0 if the thread has none.
    virtual std::uint64_t current_context() const = 0;
    /// Makes the device's primary context the calling thread's.
    virtual void use_device(int ordinal) const = 0;

    virtual Module load_module(const std::string& image) const = 0;
    virtual void unload_module(Module module) const noexcept = 0;
    virtual Function function(Module module, const std::string& symbol) const = 0;
    virtual Variable variable(Module module, const std::string& symbol) const = 0;

    /// `known`, with what the driver reports in place of the compiler's figures.
    virtual KernelResources resources(Function function, KernelResources known) const = 0;
    /// Nothing where the driver cannot tell.
    virtual std::optional<std::vector<std::size_t>> parameter_sizes(Function function) const = 0;

    /// Sets the function's attributes that the launch needs: the opt-in to large shared memory and
    /// to large clusters, and the carve-out. They stay set; opt-ins are never lowered.
    virtual void configure(Function function, const Launch& launch) const = 0;
    /// The occupancy API's answers, for a configured function.
    virtual int blocks_per_sm(Function function, const Launch& launch) const = 0;
    virtual int suggested_block(Function function, std::int64_t shared_bytes) const = 0;
    virtual int resident_clusters(Function function, const Launch& launch) const = 0;

    virtual void launch(Function function, const Launch& launch, Stream stream,
                        void** parameters) const = 0;
};

/// Adds memory, streams and events. Work is queued on the stream and returns at once.
class Runtime : public Launcher {
public:
    virtual Address allocate(std::size_t bytes) const = 0;
    virtual void release(Address address) const noexcept = 0;
    virtual void upload(Address to, const void* from, std::size_t bytes, Stream stream) const = 0;
    virtual void download(void* to, Address from, std::size_t bytes, Stream stream) const = 0;
    virtual void copy(Address to, Address from, std::size_t bytes, Stream stream) const = 0;
    virtual void fill(Address to, std::uint8_t byte, std::size_t bytes, Stream stream) const = 0;

    virtual Stream create_stream() const = 0;
    virtual void synchronize(Stream stream) const = 0;
    /// Whether its work goes into a graph, which reads an upload's source each time that it runs.
    virtual bool is_capturing(Stream stream) const = 0;
    virtual Event create_event() const = 0;
    virtual void record(Event event, Stream stream) const = 0;
    virtual double elapsed_us(Event start, Event end) const = 0;
};

struct LoadedRuntime {
    const Runtime* runtime = nullptr;  ///< Lives as long as the process.
    std::string problem;               ///< Why there is none.
};

/// Each loads and initialises its library on the first call.
const LoadedRuntime& cuda_runtime();
const LoadedRuntime& hip_runtime();

/// The class of an NVIDIA device from its driver's name, such as `NVIDIA A100 MIG 1g.5gb`.
DeviceClass nvidia_device_class(std::string_view name, int major, int minor, int sm_count);

}  // namespace warpfit::gpu
