#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>
#include <utility>

#include "backend_opencl/cpu_load.hpp"
#include "backend_opencl/opencl_backend.hpp"
#include "base/error.hpp"
#include "driver/opencl/devices.hpp"
#include "driver/opencl/program.hpp"

namespace warpfit {
namespace {

using opencl::api;
using opencl::info;
using opencl::Owned;

class OpenclBuffer final : public Buffer {
public:
    OpenclBuffer(cl_context context, std::size_t bytes, bool shared_virtual)
        : shared_(shared_virtual ? api().clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0) : nullptr,
                  FreeShared{context}) {
        if (shared_virtual && !shared_) {
            throw Failure("clSVMAlloc: the device has no shared virtual memory, or too little");
        }
        // A buffer over shared memory lets one set of copy commands serve both kinds.
        whole_ = WARPFIT_CL_CREATE(clCreateBuffer, context,
                                   CL_MEM_READ_WRITE | (shared_ ? CL_MEM_USE_HOST_PTR : 0), bytes,
                                   shared_.get());
    }

    static const OpenclBuffer& of(const Region& region) {
        return *static_cast<const OpenclBuffer*>(region.buffer);
    }
    cl_mem whole() const { return whole_.get(); }
    const std::shared_ptr<void>& shared() const { return shared_; }

    cl_int pass(cl_kernel kernel, cl_uint index, const Region& region) const {
        if (shared_) {
            return api().clSetKernelArgSVMPointer(
                kernel, index, static_cast<char*>(shared_.get()) + region.offset);
        }
        cl_mem memory = whole();
        if (region.offset != 0) {
            Owned<cl_mem>& part = parts_[{region.offset, region.bytes}];
            if (!part) {
                const cl_buffer_region range{region.offset, region.bytes};
                part = WARPFIT_CL_CREATE(clCreateSubBuffer, whole(), 0,
                                         CL_BUFFER_CREATE_TYPE_REGION, &range);
            }
            memory = part.get();
        }
        return api().clSetKernelArg(kernel, index, sizeof(cl_mem), &memory);
    }

private:
    struct FreeShared {
        cl_context context;
        void operator()(void* pointer) const {
            if (pointer != nullptr) {
                api().clSVMFree(context, pointer);
            }
        }
    };

    std::shared_ptr<void> shared_;
    Owned<cl_mem> whole_;
    mutable std::map<std::pair<std::size_t, std::size_t>, Owned<cl_mem>> parts_;
};

class OpenclKernel final : public Kernel {
public:
    OpenclKernel(Owned<cl_kernel> kernel, cl_device_id device, const DeviceInfo& described)
        : kernel_(std::move(kernel)),
          resources_(opencl::resources(kernel_.get(), device)),
          resident_threads_(described.is_gpu ? 2 * described.limits.max_threads_per_block : 0) {}

    cl_kernel get() const { return kernel_.get(); }
    KernelResources resources() const override { return resources_; }
    std::optional<std::vector<std::size_t>> parameter_sizes() const override { return {}; }
    int suggested_block(std::int64_t) const override { return 0; }
    bool clusters_fit(const Launch&) const override { return true; }

    /// OpenCL has no occupancy query. A GPU's unit usually holds two of the largest work-groups.
    int configure(const Launch& launch) override {
        return static_cast<int>(
            std::max<std::int64_t>(1, resident_threads_ / launch.block.volume()));
    }

    void set_variable(const std::string& name, const KernelArgument&) override {
        throw Failure(fmt::format("OpenCL cannot set the variable \"{}\"", name));
    }

private:
    Owned<cl_kernel> kernel_;
    KernelResources resources_;
    int resident_threads_;
};

class OpenclDevice final : public Device {
public:
    OpenclDevice(cl_device_id device, const VendorSensors& sensors)
        : device_(device),
          info_(opencl::describe(device)),
          context_(opencl::create_context(device)),
          queue_(WARPFIT_CL_CREATE(clCreateCommandQueue, context_.get(), device,
                                   CL_QUEUE_PROFILING_ENABLE)),
          gpu_contended_(sensors.watch_load(info_.hardware_id)),
          abilities_{.energy = sensors.energy_meter(info_.hardware_id)} {}

    std::unique_ptr<Buffer> allocate(std::size_t bytes, bool shared_virtual) override {
        return std::make_unique<OpenclBuffer>(context_.get(), bytes, shared_virtual);
    }

    std::uint64_t address_of(const Region& region) override {
        const std::shared_ptr<void>& memory = OpenclBuffer::of(region).shared();
        pointed_to_.insert(memory);
        return reinterpret_cast<std::uintptr_t>(memory.get()) + region.offset;
    }

    void upload(const Region& to, const void* from) override {
        WARPFIT_CL(clEnqueueWriteBuffer, queue_.get(), OpenclBuffer::of(to).whole(), CL_TRUE,
                   to.offset, to.bytes, from, 0, nullptr, nullptr);
    }

    void download(void* to, const Region& from) override {
        WARPFIT_CL(clEnqueueReadBuffer, queue_.get(), OpenclBuffer::of(from).whole(), CL_TRUE,
                   from.offset, from.bytes, to, 0, nullptr, nullptr);
    }

    void copy(const Region& to, const Region& from) override {
        WARPFIT_CL(clEnqueueCopyBuffer, queue_.get(), OpenclBuffer::of(from).whole(),
                   OpenclBuffer::of(to).whole(), from.offset, to.offset, to.bytes, 0, nullptr,
                   nullptr);
    }

    void fill(const Region& to, std::uint8_t byte) override {
        // Drivers store one pattern at a time, so a longer one is faster.
        const std::uint64_t pattern = byte * 0x0101010101010101U;
        const std::size_t width = (to.offset | to.bytes) % sizeof pattern == 0 ? sizeof pattern : 1;
        WARPFIT_CL(clEnqueueFillBuffer, queue_.get(), OpenclBuffer::of(to).whole(), &pattern, width,
                   to.offset, to.bytes, 0, nullptr, nullptr);
    }

    std::unique_ptr<Kernel> load(const Variant& variant) override {
        return std::make_unique<OpenclKernel>(opencl::load_kernel(context_.get(), device_, variant),
                                              device_, info_);
    }

    void launch(Kernel& kernel, const Launch& launch,
                const std::vector<KernelArgument>& arguments) override {
        cl_kernel native = static_cast<OpenclKernel&>(kernel).get();
        for (cl_uint index = 0; index < arguments.size(); ++index) {
            opencl::check(pass(native, index, arguments[index], launch),
                          fmt::format("setting arguments[{}]", index).c_str());
        }
        announce_pointed_to(native);
        if (events_.empty() && !info_.is_gpu) {
            cpu_load_.kernels_start();
        }
        cl_event event = nullptr;
        opencl::enqueue(queue_.get(), native, launch, &event);
        events_.emplace_back(event);
    }

    std::vector<double> finish(const std::function<void()>& started) override {
        const auto events = std::exchange(events_, {});
        const bool on_cpu = !info_.is_gpu && !events.empty();
        if (on_cpu) {
            wait_until_running(events.front().get());
        }
        started();
        WARPFIT_CL(clFinish, queue_.get());
        if (on_cpu) {
            cpu_load_.kernels_end();
        }
        std::vector<double> times;
        for (const auto& event : events) {
            opencl::check(status_of(event.get()), "running the kernel");
            const auto stamp = [&](cl_profiling_info which) {
                return info<cl_ulong>(api().clGetEventProfilingInfo, event.get(), which);
            };
            const cl_ulong ns = stamp(CL_PROFILING_COMMAND_END) - stamp(CL_PROFILING_COMMAND_START);
            times.push_back(static_cast<double>(std::max<cl_ulong>(ns, 1)) / 1000);
        }
        return times;
    }

    bool contended() override { return info_.is_gpu ? gpu_contended_() : cpu_load_.contended(); }
    const Abilities& abilities() const override { return abilities_; }

private:
    static cl_int pass(cl_kernel kernel, cl_uint index, const KernelArgument& argument,
                       const Launch& launch) {
        if (const auto* region = std::get_if<Region>(&argument)) {
            return OpenclBuffer::of(*region).pass(kernel, index, *region);
        }
        if (const auto* value = std::get_if<std::string>(&argument)) {
            return api().clSetKernelArg(kernel, index, value->size(), value->data());
        }
        return api().clSetKernelArg(kernel, index, std::max<std::int64_t>(launch.shared_bytes, 1),
                                    nullptr);
    }

    /// A driver must be told of shared memory that a kernel reaches other than by a parameter.
    void announce_pointed_to(cl_kernel kernel) {
        std::erase_if(pointed_to_, [](const auto& memory) { return memory.expired(); });
        std::vector<void*> pointers(pointed_to_.size());
        std::ranges::transform(pointed_to_, pointers.begin(),
                               [](const auto& memory) { return memory.lock().get(); });
        if (!pointers.empty()) {
            WARPFIT_CL(clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                       pointers.size() * sizeof(void*), static_cast<const void*>(pointers.data()));
        }
    }

    static cl_int status_of(cl_event event) {
        return info<cl_int>(api().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    }

    /// PoCL compiles a kernel for each new block shape after it was queued.
    void wait_until_running(cl_event event) const {
        WARPFIT_CL(clFlush, queue_.get());
        while (status_of(event) > CL_RUNNING) {
            std::this_thread::sleep_for(std::chrono::microseconds(500));
        }
    }

    cl_device_id device_;
    DeviceInfo info_;
    Owned<cl_context> context_;
    Owned<cl_command_queue> queue_;
    std::vector<Owned<cl_event>> events_;
    std::set<std::weak_ptr<void>, std::owner_less<>> pointed_to_;
    std::function<bool()> gpu_contended_;
    Abilities abilities_;
    CpuLoad cpu_load_;
};

class OpenclPlatform final : public Platform {
public:
    explicit OpenclPlatform(VendorSensors sensors) : sensors_(std::move(sensors)) {}

    std::vector<DeviceInfo> devices() override {
        std::vector<DeviceInfo> described;
        for (cl_device_id device : opencl::devices()) {
            described.push_back(opencl::describe(device));
            described.back().id = fmt::format("opencl:{}", described.size() - 1);
        }
        if (described.empty()) {
            throw Failure("the OpenCL loader finds no device; PoCL makes the CPU one");
        }
        return described;
    }

    TimerChoice choose_timer(std::optional<Timer> wanted) override {
        return {wanted == Timer::host ? Timer::host : Timer::events};
    }

    std::unique_ptr<Device> open(int ordinal) override {
        return std::make_unique<OpenclDevice>(opencl::devices().at(ordinal), sensors_);
    }

private:
    VendorSensors sensors_;
};

}  // namespace

std::unique_ptr<Platform> make_opencl_platform(VendorSensors sensors) {
    return std::make_unique<OpenclPlatform>(std::move(sensors));
}

}  // namespace warpfit
