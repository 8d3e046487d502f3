#include "driver/opencl/program.hpp"

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit::opencl {

void build(cl_program program, cl_device_id device, const std::string& options) {
    const cl_int result =
        api().clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
    if (result != CL_SUCCESS) {
        const auto log =
            info<std::string>(api().clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
        if (!trim(log).empty()) {
            throw Failure(std::string(trim(log)));
        }
        check(result, "clBuildProgram");
    }
}

Owned<cl_kernel> load_kernel(cl_context context, cl_device_id device, const Variant& variant) {
    const std::size_t size = variant.binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(variant.binary.data());
    const auto program =
        WARPFIT_CL_CREATE(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr);
    build(program.get(), device, "");
    return WARPFIT_CL_CREATE(clCreateKernel, program.get(), variant.symbol.c_str());
}

KernelResources resources(cl_kernel kernel, cl_device_id device) {
    const auto ask = [&]<class Answer>(Answer, cl_kernel_work_group_info question) {
        return info<Answer>(api().clGetKernelWorkGroupInfo, kernel, device, question);
    };
    const auto required = ask(std::array<std::int64_t, 3>{}, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    return {.static_shared = ask(cl_long{}, CL_KERNEL_LOCAL_MEM_SIZE),
            .local_bytes = ask(cl_long{}, CL_KERNEL_PRIVATE_MEM_SIZE),
            .max_threads = static_cast<int>(ask(std::size_t{}, CL_KERNEL_WORK_GROUP_SIZE)),
            .required_block = {required[0], required[1], required[2]}};
}

void enqueue(cl_command_queue queue, cl_kernel kernel, const Launch& launch, cl_event* event) {
    const auto sizes = [](const Dim3& dim) {
        return std::array{static_cast<std::size_t>(dim.x), static_cast<std::size_t>(dim.y),
                          static_cast<std::size_t>(dim.z)};
    };
    const auto local = sizes(launch.block);
    const auto global = sizes(work_items(launch));
    WARPFIT_CL(clEnqueueNDRangeKernel, queue, kernel, 3, nullptr, global.data(), local.data(), 0,
               nullptr, event);
}

}  // namespace warpfit::opencl
