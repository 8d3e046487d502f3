// An OpenCL driver, for the real loader, with three GPUs: two of AMD's, which answer as ROCm's
// driver does, and one of NVIDIA's whose only context another process has.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <string.h>

struct Object {
    const cl_icd_dispatch* dispatch;
    cl_uint vendor;
    cl_uchar bus;
};

static cl_icd_dispatch dispatch;
static struct Object platform = {&dispatch};
static struct Object gpus[] = {
    {&dispatch, 0x1002, 0x03}, {&dispatch, 0x1002, 0xc1}, {&dispatch, 0x10de, 0}};

static cl_int answer(const void* value, size_t bytes, void* to, size_t* size) {
    if (to != NULL) {
        memcpy(to, value, bytes);
    }
    if (size != NULL) {
        *size = bytes;
    }
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id id, cl_platform_info which, size_t room, void* to,
                            size_t* size) {
    (void)id;
    (void)room;
    const char* text = which == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "OpenCL 2.1";
    return answer(text, strlen(text) + 1, to, size);
}

static cl_int list(struct Object* objects, cl_uint count, void** to, cl_uint* found) {
    for (cl_uint index = 0; to != NULL && index < count; ++index) {
        to[index] = &objects[index];
    }
    if (found != NULL) {
        *found = count;
    }
    return CL_SUCCESS;
}

static cl_int platform_ids(cl_uint room, cl_platform_id* to, cl_uint* found) {
    return list(&platform, room > 0 || to == NULL, (void**)to, found);
}

static cl_int device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id* to,
                         cl_uint* found) {
    (void)id;
    (void)type;
    return list(gpus, to == NULL || room > 3 ? 3 : room, (void**)to, found);
}

static cl_int device_info(cl_device_id id, cl_device_info which, size_t room, void* to,
                          size_t* size) {
    const struct Object* gpu = (const struct Object*)id;
    const cl_device_type type = CL_DEVICE_TYPE_GPU;
    const cl_uchar topology[24] = {1, [21] = gpu->bus};
    const cl_ulong memory_bytes = 1 << 30;
    const size_t sizes[] = {256, 256, 256};
    switch (which) {
        case CL_DEVICE_TYPE:
            return answer(&type, sizeof type, to, size);
        case CL_DEVICE_VENDOR_ID:
            return answer(&gpu->vendor, sizeof gpu->vendor, to, size);
        case CL_DEVICE_NAME:
            return answer("Stand-in", sizeof "Stand-in", to, size);
        case CL_DEVICE_TOPOLOGY_AMD:
            return room < sizeof topology ? CL_INVALID_VALUE
                                          : answer(topology, sizeof topology, to, size);
        case CL_DEVICE_GLOBAL_MEM_SIZE:
            return answer(&memory_bytes, sizeof memory_bytes, to, size);
        case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        case CL_DEVICE_MAX_WORK_ITEM_SIZES:
            return answer(sizes, room, to, size);
        default:
            return CL_INVALID_VALUE;
    }
}

static cl_context no_context(const cl_context_properties* properties, cl_uint count,
                             const cl_device_id* devices,
                             void (*notify)(const char*, const void*, size_t, void*), void* data,
                             cl_int* result) {
    (void)properties, (void)count, (void)devices, (void)notify, (void)data;
    *result = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

void* clGetExtensionFunctionAddress(const char* name) {
    dispatch = (cl_icd_dispatch){.clGetPlatformInfo = platform_info,
                                 .clGetDeviceIDs = device_ids,
                                 .clGetDeviceInfo = device_info,
                                 .clCreateContext = no_context};
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void*)platform_ids
           : strcmp(name, "clGetPlatformInfo") == 0    ? (void*)platform_info
                                                       : NULL;
}
