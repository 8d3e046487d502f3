#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

/// The OpenCL loader, loaded at run time. The tuner and the client both use it.
namespace warpfit::opencl {

#define WARPFIT_OPENCL_FUNCTIONS(X) \
    X(clGetPlatformIDs)             \
    X(clGetDeviceIDs)               \
    X(clGetDeviceInfo)              \
    X(clCreateContext)              \
    X(clReleaseContext)             \
    X(clCreateCommandQueue)         \
    X(clGetCommandQueueInfo)        \
    X(clReleaseCommandQueue)        \
    X(clCreateProgramWithSource)    \
    X(clCreateProgramWithBinary)    \
    X(clCreateProgramWithIL)        \
    X(clBuildProgram)               \
    X(clGetProgramInfo)             \
    X(clGetProgramBuildInfo)        \
    X(clReleaseProgram)             \
    X(clCreateKernel)               \
    X(clGetKernelInfo)              \
    X(clGetKernelArgInfo)           \
    X(clGetKernelWorkGroupInfo)     \
    X(clSetKernelArg)               \
    X(clSetKernelExecInfo)          \
    X(clSetKernelArgSVMPointer)     \
    X(clReleaseKernel)              \
    X(clCreateBuffer)               \
    X(clCreateSubBuffer)            \
    X(clReleaseMemObject)           \
    X(clSVMAlloc)                   \
    X(clSVMFree)                    \
    X(clEnqueueWriteBuffer)         \
    X(clEnqueueReadBuffer)          \
    X(clEnqueueCopyBuffer)          \
    X(clEnqueueFillBuffer)          \
    X(clEnqueueNDRangeKernel)       \
    X(clGetEventInfo)               \
    X(clGetEventProfilingInfo)      \
    X(clReleaseEvent)               \
    X(clFlush)                      \
    X(clFinish)

struct Api {
    // NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here.
#define WARPFIT_OPENCL_DECLARE(name) decltype(&::name) name = nullptr;
    WARPFIT_OPENCL_FUNCTIONS(WARPFIT_OPENCL_DECLARE)
};

/// Throws Failure if no loader is installed.
const Api& api();

/// Throws a Failure that names the call and the error, unless `result` is CL_SUCCESS.
void check(cl_int result, const char* call);

/// Calls `function` and checks its result.
#define WARPFIT_CL(function, ...) \
    ::warpfit::opencl::check(::warpfit::opencl::api().function(__VA_ARGS__), #function)

struct Release {
    void operator()(cl_context handle) const { api().clReleaseContext(handle); }
    void operator()(cl_command_queue handle) const { api().clReleaseCommandQueue(handle); }
    void operator()(cl_program handle) const { api().clReleaseProgram(handle); }
    void operator()(cl_kernel handle) const { api().clReleaseKernel(handle); }
    void operator()(cl_mem handle) const { api().clReleaseMemObject(handle); }
    void operator()(cl_event handle) const { api().clReleaseEvent(handle); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

template <class Function, class... Arguments>
auto create(const char* name, Function function, Arguments... arguments) {
    cl_int result = CL_SUCCESS;
    auto handle = function(arguments..., &result);
    check(result, name);
    return Owned<decltype(handle)>(handle);
}

/// Calls a clCreate function, leaving out its last argument, and owns the result.
#define WARPFIT_CL_CREATE(function, ...) \
    ::warpfit::opencl::create(#function, ::warpfit::opencl::api().function, __VA_ARGS__)

/// The answer of a clGet...Info function, which is a std::string or has a fixed size. It is empty
/// or zero where the implementation does not know the question.
template <class Answer, class Function, class... Arguments>
Answer info(Function function, Arguments... arguments) {
    Answer answer{};
    if constexpr (std::is_same_v<Answer, std::string>) {
        std::size_t bytes = 0;
        function(arguments..., 0, nullptr, &bytes);
        answer.resize(bytes);
        function(arguments..., bytes, answer.data(), nullptr);
        answer.erase(answer.find_last_not_of('\0') + 1);
    } else {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles.
        function(arguments..., sizeof(Answer), &answer, nullptr);
    }
    return answer;
}

}  // namespace warpfit::opencl
