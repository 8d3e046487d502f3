/* warpfit's client: tuned launch plans, answered from memory.
 *
 * This is the stable C ABI; client.hpp wraps it for C++. A struct that may grow starts with
 * `struct_size`, which the caller sets to the struct's sizeof; zero in any other member is its
 * default. Every function may be called from any thread, and none throws. */
#ifndef WARPFIT_CLIENT_H
#define WARPFIT_CLIENT_H

#include <stddef.h>
#include <stdint.h>

#define WARPFIT_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct warpfit_client warpfit_client;
typedef struct warpfit_kernel warpfit_kernel;

typedef enum warpfit_status {
    WARPFIT_OK = 0,
    /* Nothing is known of the kernel yet, or no config can launch this size. */
    WARPFIT_NO_PLAN = 1,
    /* The call is wrong: its axes, defines or arguments are not the kernel's, say. */
    WARPFIT_INVALID = 2,
    /* The call was sound, but the driver, the daemon or the system failed. */
    WARPFIT_FAILED = 3
} warpfit_status;

/* Why this thread's last call failed; valid until its next call. warpfit_kernel_plan leaves no
 * message, because it may not allocate: see warpfit_kernel_explain. */
WARPFIT_API const char* warpfit_last_error(void);

/* The library's version, such as "0.1.0". */
WARPFIT_API const char* warpfit_version(void);

typedef struct warpfit_client_options {
    size_t struct_size;
    const char* url;    /* Default: WARPFIT_URL, else this user's or the system's local daemon. */
    const char* token;  /* Default: WARPFIT_TOKEN, else the local daemon's. */
    const char* bundle; /* A file of `warpfit export --bundle`, used instead of any daemon.
                           Default: WARPFIT_BUNDLE. */
    int32_t refresh_ms; /* Between looks at the daemon. Default: WARPFIT_REFRESH_MS, else 1000. */
    int32_t frozen;     /* Nonzero: a kernel keeps its first plans. Default: WARPFIT_FROZEN. */
} warpfit_client_options;

/* Never waits for the network. `options` may be NULL. */
WARPFIT_API warpfit_status warpfit_client_open(const warpfit_client_options* options,
                                               warpfit_client** client);

/* Ends the background thread and frees the client's kernels, which no thread may be using. */
WARPFIT_API void warpfit_client_close(warpfit_client* client);

/* Waits until each kernel opened so far has plans, and the daemon has been asked for newer ones.
 * Returns WARPFIT_OK if all have plans by then, from the daemon or from the cache. */
WARPFIT_API warpfit_status warpfit_client_wait_ready(warpfit_client* client, int64_t timeout_ms);

typedef struct warpfit_define {
    const char* name;
    const char* value; /* As the compiler saw it: "4", "0.5", "float4". */
} warpfit_define;

typedef struct warpfit_kernel_options {
    size_t struct_size;
    const char* name;
    const char* const* axes; /* All of the spec's axes, in the order in which sizes are passed. */
    size_t axis_count;
    /* What the application's own copy of the kernel was compiled with; "*" if it has a copy for
     * each value. warpfit_kernel_plan gives nothing while a define that shapes the launch is left
     * out. warpfit_kernel_launch needs none. */
    const warpfit_define* defines;
    size_t define_count;
    /* What `warpfit hash` printed when the application was built. If given, only results for that
     * source are served. */
    const char* hash;
    /* "cuda:1", "hip:0", "opencl:0" or a device key. Default: the calling thread's current CUDA or
     * HIP device, else the first device that `warpfit devices` lists. */
    const char* device;
    void* opencl_queue; /* A cl_command_queue, whose device is meant instead. */
} warpfit_kernel_options;

/* Resolves a kernel on one device, and reads its plans from the disk cache or the bundle. A daemon
 * that is up gets 200 ms to answer if the cache has none, and 25 ms if it has but no hash was
 * given. It creates no context and synchronises nothing. The kernel lives as long as the client;
 * the same options give the same kernel. */
WARPFIT_API warpfit_status warpfit_kernel_open(warpfit_client* client,
                                               const warpfit_kernel_options* options,
                                               warpfit_kernel** kernel);

/* The key of the kernel's device class, such as "cuda/sm_90/nvidia-h100-pcie/114". */
WARPFIT_API const char* warpfit_kernel_device(const warpfit_kernel* kernel);

typedef enum warpfit_match {
    WARPFIT_MATCH_EXACT = 0,          /* Tuned at this size on this class of device. */
    WARPFIT_MATCH_NEAREST = 1,        /* Chosen from the results at neighbouring sizes. */
    WARPFIT_MATCH_SIMILAR_DEVICE = 2, /* From another device of the same architecture. */
    WARPFIT_MATCH_DEFAULT = 3         /* The spec's default. */
} warpfit_match;

/* One value for each parameter and define. It lives as long as the client. */
typedef struct warpfit_config warpfit_config;

typedef struct warpfit_plan {
    size_t struct_size;
    const warpfit_config* config;
    uint32_t grid[3];         /* In blocks. */
    uint32_t block[3];        /* In threads. */
    uint32_t cluster[3];      /* In blocks; 1, 1, 1 is no cluster. */
    uint32_t shared_bytes;    /* Dynamic shared memory; in OpenCL, of the __local argument. */
    int32_t carveout_percent; /* -1 leaves it to the driver. */
    int32_t cooperative;
    int32_t match; /* A warpfit_match. */
    int32_t pinned;
    uint32_t trimmed[4];   /* Work-items that the last OpenCL group on each axis lacks, then 0. */
    size_t global_size[3]; /* For clEnqueueNDRangeKernel: grid times block, less `trimmed`, */
    size_t local_size[3];  /* and block. */
} warpfit_plan;

/* The best launch of the application's own copy of the kernel at a size, which is one extent for
 * each axis. Takes no lock, allocates nothing and makes no system or driver call, except for the
 * first call after a fork, which restarts the background thread. */
WARPFIT_API warpfit_status warpfit_kernel_plan(warpfit_kernel* kernel, const int64_t* size,
                                               size_t axis_count, warpfit_plan* plan);

/* A sentence that says what warpfit_kernel_plan answers at this size, and why. It is valid until
 * this thread's next call. */
WARPFIT_API const char* warpfit_kernel_explain(warpfit_kernel* kernel, const int64_t* size,
                                               size_t axis_count);

/* "ROWS=2,bx=16" */
WARPFIT_API const char* warpfit_config_text(const warpfit_config* config);

/* One parameter's or define's value, such as "16"; NULL if the config has no such name. */
WARPFIT_API const char* warpfit_config_value(const warpfit_config* config, const char* name);

typedef enum warpfit_argument_kind {
    WARPFIT_ARGUMENT_BYTES = 0, /* A struct, or anything else of which only the size is checked. */
    WARPFIT_ARGUMENT_POINTER = 1, /* A device pointer, a cl_mem or an SVM pointer. */
    WARPFIT_ARGUMENT_INTEGER = 2,
    WARPFIT_ARGUMENT_REAL = 3
} warpfit_argument_kind;

typedef struct warpfit_argument {
    const void* value; /* Points at the argument; for a buffer, at its pointer or cl_mem. */
    uint32_t bytes;
    uint32_t kind; /* A warpfit_argument_kind. */
} warpfit_argument;

/* Enqueues the best compiled variant, whatever its defines, on a CUDA or HIP stream or an OpenCL
 * command queue. The arguments are the spec's, in its order, without OpenCL's local one. The first
 * use of a variant loads it, and waits for the daemon if the cache has nothing to launch. `used`
 * may be NULL. */
WARPFIT_API warpfit_status warpfit_kernel_launch(warpfit_kernel* kernel, void* stream,
                                                 const int64_t* size, size_t axis_count,
                                                 const warpfit_argument* arguments,
                                                 size_t argument_count, warpfit_plan* used);

#ifdef __cplusplus
}
#endif

#endif /* WARPFIT_CLIENT_H */
