#include "driver/opencl/api.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "driver/environments.hpp"

namespace warpfit::opencl {
namespace {

std::optional<SharedLibrary> open_loader() {
    const std::string name = "libOpenCL.so.1";
    // An application's handles must go to the loader that it already has.
    if (auto present = SharedLibrary::already_loaded({name})) {
        return present;
    }
    // An environment's loader finds its PoCL as well as the system's drivers.
    std::vector<std::string> candidates;
    for (const std::filesystem::path& root : environments()) {
        candidates.push_back(root / "lib" / name);
    }
    candidates.push_back(name);
    return SharedLibrary::open(candidates);
}

Api load_api() {
    const auto library = open_loader();
    if (!library) {
        throw Failure("no OpenCL loader (libOpenCL.so.1) is installed");
    }
    Api api;
#define WARPFIT_BIND(name) library->bind(api.name, #name);
    WARPFIT_OPENCL_FUNCTIONS(WARPFIT_BIND)
    return api;
}

std::string error_name(cl_int result) {
#define WARPFIT_NAME(error) \
    case error:             \
        return #error;
    switch (result) {
        WARPFIT_NAME(CL_DEVICE_NOT_AVAILABLE)
        WARPFIT_NAME(CL_COMPILER_NOT_AVAILABLE)
        WARPFIT_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
        WARPFIT_NAME(CL_OUT_OF_RESOURCES)
        WARPFIT_NAME(CL_OUT_OF_HOST_MEMORY)
        WARPFIT_NAME(CL_BUILD_PROGRAM_FAILURE)
        WARPFIT_NAME(CL_INVALID_VALUE)
        WARPFIT_NAME(CL_INVALID_COMMAND_QUEUE)
        WARPFIT_NAME(CL_INVALID_MEM_OBJECT)
        WARPFIT_NAME(CL_INVALID_BINARY)
        WARPFIT_NAME(CL_INVALID_BUILD_OPTIONS)
        WARPFIT_NAME(CL_INVALID_KERNEL_NAME)
        WARPFIT_NAME(CL_INVALID_ARG_INDEX)
        WARPFIT_NAME(CL_INVALID_ARG_VALUE)
        WARPFIT_NAME(CL_INVALID_ARG_SIZE)
        WARPFIT_NAME(CL_INVALID_KERNEL_ARGS)
        WARPFIT_NAME(CL_INVALID_WORK_GROUP_SIZE)
        WARPFIT_NAME(CL_INVALID_WORK_ITEM_SIZE)
        WARPFIT_NAME(CL_INVALID_OPERATION)
        WARPFIT_NAME(CL_INVALID_BUFFER_SIZE)
        WARPFIT_NAME(CL_INVALID_GLOBAL_WORK_SIZE)
        default:
            return fmt::format("OpenCL error {}", result);
    }
}

}  // namespace

const Api& api() {
    static const Api loaded = load_api();
    return loaded;
}

void check(cl_int result, const char* call) {
    if (result != CL_SUCCESS) {
        throw Failure(fmt::format("{}: {}", call, error_name(result)));
    }
}

}  // namespace warpfit::opencl
