/* The loop tuner behind <warpfit/parallel.hpp>. It never calls a vendor library: the header hands
 * it the few runtime calls that it needs. Applications use the C++ header and not this one. */
#ifndef WARPFIT_LOOP_H
#define WARPFIT_LOOP_H

#include <stdint.h>

#include "warpfit/client.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How a kernel's grid may be chosen. */
enum {
    WARPFIT_LOOP_COVER = 0,  /* One thread for each index. */
    WARPFIT_LOOP_STRIDE = 1, /* Any grid is correct. */
    WARPFIT_LOOP_REDUCE = 2  /* Any grid is correct, and each block leaves a partial result. */
};

/* What the runtime says of a kernel on the current device. */
typedef struct warpfit_loop_traits {
    int32_t sm_count;
    int32_t warp_size;
    int32_t max_block[3];
    int32_t max_grid[3];
    int32_t max_threads; /* The largest block of this kernel. */
    int32_t registers;
    int32_t static_shared_bytes;
} warpfit_loop_traits;

struct warpfit_loop;

/* None of these may wait for the device. They are only called from within begin and end. */
typedef struct warpfit_loop_runtime {
    const char* backend; /* "cuda" or "hip", or the key of a device class */
    /* Returns null, or the reason for failing. */
    const char* (*describe)(const struct warpfit_loop* loop, warpfit_loop_traits* traits);
    /* 0 if a block of so many threads cannot launch. */
    int32_t (*blocks_per_sm)(const struct warpfit_loop* loop, int32_t threads);
    int32_t (*is_capturing)(void* stream);
    /* Records a new event in the stream. Returns null on failure. */
    void* (*record_event)(void* stream);
    /* 1 with the time between the events; 0 while `stop` is still to come; -1 on failure. */
    int32_t (*elapsed_us)(void* start, void* stop, double* time_us);
    void (*destroy_event)(void* event);
} warpfit_loop_runtime;

/* One launch that the application asks for. */
typedef struct warpfit_loop {
    const warpfit_loop_runtime* runtime;
    const char* name;
    const void* kernel;
    void* stream;
    int64_t extents[3]; /* From 1 to 2^62, and 1 beyond `rank`. */
    int32_t rank;
    int32_t kind;
    int32_t device;
    uint32_t shared_bytes; /* Dynamic shared memory: these bytes, and those for each thread. */
    uint32_t shared_bytes_per_thread;
} warpfit_loop;

typedef struct warpfit_loop_launch {
    uint32_t grid[3];
    uint32_t block[3];
    int32_t settled; /* Loops of this size keep this shape from now on. */
    void* trial;     /* If not null, the launch is being timed and needs warpfit_loop_end. */
} warpfit_loop_launch;

/* Chooses the shape of a launch. Returns null, or the reason why there is none, which is valid
 * until this thread's next call. Takes no lock and calls no runtime once the loop has settled. */
WARPFIT_API const char* warpfit_loop_begin(const warpfit_loop* loop, warpfit_loop_launch* launch);

/* Ends a timed launch. `launched` is 0 if the runtime refused it. */
WARPFIT_API void warpfit_loop_end(const warpfit_loop* loop, const warpfit_loop_launch* launch,
                                  int32_t launched);

#ifdef __cplusplus
}
#endif

#endif
