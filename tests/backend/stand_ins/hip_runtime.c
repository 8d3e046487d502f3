// The part of HIP's runtime that lists devices, built against ROCm's own headers, with one GPU
// whose name is MODEL. It is linked with the real runtime, which supplies the other functions.
#include <hip/hip_runtime_api.h>

hipError_t hipGetDeviceCount(int* count) {
    *count = 1;
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
    *properties = (hipDeviceProp_t){.name = MODEL,
                                    .gcnArchName = "gfx90a:sramecc+:xnack-",
                                    .multiProcessorCount = 104,
                                    .warpSize = 64,
                                    .pciDomainID = 1,
                                    .pciBusID = 0xc1,
                                    .pciDeviceID = ordinal};
    return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int* version) {
    *version = 70000001;
    return hipSuccess;
}
