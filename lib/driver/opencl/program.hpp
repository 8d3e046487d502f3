#pragma once

#include <string>
#include <vector>

#include "core/launch.hpp"
#include "core/variant.hpp"
#include "driver/opencl/api.hpp"

namespace warpfit::opencl {

/// Builds a program for one device. Throws a Failure that holds the compiler's log.
void build(cl_program program, cl_device_id device, const std::string& options);

/// The kernel of a variant, whose binary is for this device. Throws Failure.
Owned<cl_kernel> load_kernel(cl_context context, cl_device_id device, const Variant& variant);

/// What OpenCL tells of a kernel whose local arguments have not been set.
KernelResources resources(cl_kernel kernel, cl_device_id device);

/// Queues a launch, whose grid counts work-groups. `event` may be null.
void enqueue(cl_command_queue queue, cl_kernel kernel, const Launch& launch, cl_event* event);

}  // namespace warpfit::opencl
