// A CUDA driver of any release, with one GPU that runs nothing and allows one context.
// STAND_IN_DRIVER is what cuDriverGetVersion gives, STAND_IN_SM is such as 70, and STAND_IN_LOCK is
// the file whose lock the process with the context holds.
#include <cuda.h>
#include <elf.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

static int setting(const char* name) {
    const char* text = getenv(name);
    return text != NULL ? atoi(text) : 0;
}

static CUresult give(int* place, int value) {
    *place = value;
    return CUDA_SUCCESS;
}

static CUresult do_nothing(void) { return CUDA_SUCCESS; }
static CUresult version(int* number) { return give(number, setting("STAND_IN_DRIVER")); }
static CUresult one(int* count) { return give(count, 1); }

static CUresult error_text(CUresult result, const char** text) {
    *text = result == CUDA_ERROR_INVALID_IMAGE ? "the image is invalid" : "the device is taken";
    return CUDA_SUCCESS;
}

static CUresult name(char* text) {
    memcpy(text, "Stand-in", sizeof "Stand-in");
    return CUDA_SUCCESS;
}

static CUresult memory(size_t* bytes) {
    *bytes = (size_t)1 << 30;
    return CUDA_SUCCESS;
}

static CUresult device_attribute(int* value, CUdevice_attribute which) {
    switch (which) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
            return give(value, setting("STAND_IN_SM") / 10);
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
            return give(value, setting("STAND_IN_SM") % 10);
        case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
            return give(value, 32);
        case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
            return give(value, 0);
        default:
            return give(value, 1024);
    }
}

static CUresult function_attribute(int* value, CUfunction_attribute which) {
    return give(value, which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0);
}

static CUresult retain_context(void) {
    const char* file = getenv("STAND_IN_LOCK");
    return file == NULL || flock(open(file, O_RDONLY | O_CREAT, 0600), LOCK_EX | LOCK_NB) == 0
               ? CUDA_SUCCESS
               : CUDA_ERROR_DEVICE_UNAVAILABLE;
}

/// CUDA 13 writes version 8 of the cubin's ABI, where CUDA 12 writes 7 for GPUs before Blackwell.
static CUresult load_module(CUmodule* module, const unsigned char* image) {
    *module = NULL;
    return image[EI_ABIVERSION] > 7 && setting("STAND_IN_DRIVER") < 13000 ? CUDA_ERROR_INVALID_IMAGE
                                                                          : CUDA_SUCCESS;
}

/// The kernel that checks outputs thus seems to have found no difference.
static CUresult download(void* to, CUdeviceptr from, size_t bytes) {
    (void)from;
    memset(to, 0xFF, bytes);
    return CUDA_SUCCESS;
}

static CUresult elapsed(float* milliseconds) {
    *milliseconds = 0.1F;
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char* symbol, void** function, int wanted, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status) {
    static const struct {
        const char* symbol;
        void* function;
    } entries[] = {{"cuDriverGetVersion", version},
                   {"cuGetErrorString", error_text},
                   {"cuDeviceGetCount", one},
                   {"cuDeviceGetName", name},
                   {"cuDeviceTotalMem", memory},
                   {"cuDeviceGetAttribute", device_attribute},
                   {"cuFuncGetAttribute", function_attribute},
                   {"cuFuncGetParamInfo", NULL},
                   {"cuOccupancyMaxActiveBlocksPerMultiprocessor", one},
                   {"cuDevicePrimaryCtxRetain", retain_context},
                   {"cuModuleLoadData", load_module},
                   {"cuMemcpyDtoHAsync", download},
                   {"cuEventElapsedTime", elapsed}};
    (void)flags;
    (void)status;
    *function = do_nothing;
    for (size_t index = 0; index < sizeof entries / sizeof *entries; ++index) {
        if (strcmp(symbol, entries[index].symbol) == 0) {
            *function = entries[index].function;
        }
    }
    return wanted <= setting("STAND_IN_DRIVER") ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
