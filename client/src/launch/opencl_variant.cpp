#include <unistd.h>

#include <cstring>
#include <map>
#include <vector>

#include "base/error.hpp"
#include "driver/opencl/devices.hpp"
#include "driver/opencl/program.hpp"
#include "launch/served_variant.hpp"

namespace warpfit::client {
namespace {

/// Adds the pointers that a struct holds, except null ones.
void add_pointers(const ArgumentShape& shape, const warpfit_argument& given,
                  std::vector<void*>& pointers) {
    if (!shape.pointers.empty() && shape.kind == ArgumentShape::Kind::buffer) {
        throw InputError(shape.name +
                         " is in constant memory, where launch() cannot see its pointers to "
                         "announce them to OpenCL; pass the struct by value, or use plan()");
    }
    for (const std::uint32_t offset : shape.pointers) {
        void* pointer = nullptr;
        std::memcpy(&pointer, static_cast<const char*>(given.value) + offset, sizeof pointer);
        if (pointer != nullptr) {
            pointers.push_back(pointer);
        }
    }
}

class OpenclVariant final : public ServedVariant {
public:
    OpenclVariant(Variant variant, TargetDevice device)
        : variant_(std::move(variant)), device_(std::move(device)) {}

    ~OpenclVariant() override {
        // The driver's threads and locks did not come along into a forked child.
        for (auto& [place, kernel] : kernels_) {
            if (getpid() != process_) {
                std::ignore = kernel.release();
            }
        }
    }

    void launch(const LaunchCall& call) override {
        auto* queue = static_cast<cl_command_queue>(call.stream);
        if (queue == nullptr) {
            throw InputError("a launch on an OpenCL device needs a command queue");
        }
        // Arguments are a state of the cl_kernel until it has been enqueued.
        const std::scoped_lock lock(mutex_);
        cl_kernel kernel = kernel_for(queue);
        auto given = call.arguments.begin();
        cl_uint index = 0;
        std::vector<void*> pointers;
        for (const ArgumentShape& shape : call.signature.shapes()) {
            if (shape.kind == ArgumentShape::Kind::local) {
                const auto bytes = std::max<std::size_t>(call.launch.shared_bytes, 1);
                WARPFIT_CL(clSetKernelArg, kernel, index, bytes, nullptr);
            } else if (shape.kind == ArgumentShape::Kind::svm) {
                WARPFIT_CL(clSetKernelArgSVMPointer, kernel, index,
                           *static_cast<void* const*>(given++->value));
            } else {
                WARPFIT_CL(clSetKernelArg, kernel, index, given->bytes, given->value);
                add_pointers(shape, *given++, pointers);
            }
            ++index;
        }
        // A driver must be told of shared memory that a kernel reaches other than by a parameter.
        if (!pointers.empty()) {
            WARPFIT_CL(clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                       pointers.size() * sizeof(void*), static_cast<const void*>(pointers.data()));
        }
        opencl::enqueue(queue, kernel, call.launch, nullptr);
    }

private:
    cl_kernel kernel_for(cl_command_queue queue) {
        const auto ask = opencl::api().clGetCommandQueueInfo;
        auto* context = opencl::info<cl_context>(ask, queue, CL_QUEUE_CONTEXT);
        auto* device = opencl::info<cl_device_id>(ask, queue, CL_QUEUE_DEVICE);
        // A kernel retains its context, so the address cannot come to mean another.
        opencl::Owned<cl_kernel>& kernel = kernels_[{context, device}];
        if (!kernel) {
            require_class(opencl::describe(device).device_class, device_);
            kernel = opencl::load_kernel(context, device, variant_);
            process_ = getpid();
        }
        return kernel.get();
    }

    Variant variant_;
    TargetDevice device_;
    std::mutex mutex_;
    std::map<std::pair<cl_context, cl_device_id>, opencl::Owned<cl_kernel>> kernels_;
    pid_t process_ = 0;
};

}  // namespace

std::unique_ptr<ServedVariant> opencl_variant(Variant variant, const TargetDevice& device) {
    return std::make_unique<OpenclVariant>(std::move(variant), device);
}

}  // namespace warpfit::client
