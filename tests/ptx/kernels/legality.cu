// Kernels that are built to be legal for some rewrites and not for others. legality_test.cpp has
// what must be found of each.

#include <cassert>
#include <cstdio>

#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

struct View {
    float* data;
    size_t stride;
};

__device__ __noinline__ void wait_for_block() { __syncthreads(); }
__device__ __noinline__ void leave() { asm volatile("exit;"); }
__device__ __noinline__ int peek(volatile int* flag) { return *flag; }
__device__ __noinline__ void put(float* to, float value) { *to = value; }
__device__ __noinline__ float* second_of(float** pointers) { return pointers[1]; }

KERNEL saxpy(float* y, const float* x, float a, int n) {
    if (INDEX < n)
        y[INDEX] += a * x[INDEX];
}

KERNEL row_sums(float* y, const float* values, const int* starts) {
    for (int j = starts[INDEX]; j < starts[INDEX + 1]; ++j)
        y[INDEX] += values[j];
}

KERNEL integer_row_sums(int* y, const int* values, const int* starts) {
    for (int j = starts[INDEX]; j < starts[INDEX + 1]; ++j)
        y[INDEX] += values[j];
}

KERNEL sums_in_place(float* a, int n) {
    for (int j = 0; j < n; ++j)
        a[INDEX] += a[n + j];
}

KERNEL compacts(int* out, const int* in, int* count, int n) {
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) {
        if (in[i] > 0)
            out[atomicAdd(count, 1)] = i;
    }
}

KERNEL asserts(float* y, const float* x) {
    assert(x[INDEX] > 0);
    y[INDEX] = 1;
}

KERNEL reduces(float* sums, const float* x, int n) {
    __shared__ float tile[256];
    tile[threadIdx.x] = INDEX < n ? x[INDEX] : 0;
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step)
            tile[threadIdx.x] += tile[threadIdx.x + step];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = tile[0];
}

KERNEL exits_before_barrier(float* x, int n) {
    if (INDEX >= n)
        return;
    x[INDEX] = 1;
    __syncthreads();
    x[INDEX + n] = x[INDEX ^ 1];
}

KERNEL block_exits_before_barrier(float* x, int n) {
    if (blockIdx.x >= n)
        return;
    x[INDEX] = 1;
    __syncthreads();
    x[INDEX + n] = x[INDEX ^ 1];
}

KERNEL loops_unevenly_over_barrier(float* x, int n) {
    for (int i = INDEX; i < n; i += 1000) {
        x[i] = 1;
        __syncthreads();
    }
}

KERNEL exits_before_shuffle(int* x, int n) {
    if (INDEX < n)
        x[INDEX] = __shfl_sync(~0U, x[INDEX], 0);
}

KERNEL barrier_in_callee(float* x) {
    wait_for_block();
    x[INDEX] = 1;
}

KERNEL exits_in_callee_before_barrier(float* x) {
    if (x[INDEX] > 0)
        leave();
    __syncthreads();
    x[INDEX] = 1;
}

KERNEL warp_synchronous(float* x) {
    extern __shared__ volatile float lanes[];
    lanes[threadIdx.x] = x[INDEX];
    x[INDEX] = lanes[threadIdx.x ^ 1];
}

KERNEL block_scoped_atomic(int* sums) { atomicAdd_block(&sums[blockIdx.x], 1); }

KERNEL fences(float* y, const float* x, unsigned* done) {
    y[INDEX] = x[INDEX];
    __threadfence();
    atomicAdd(done, 1);
}

KERNEL spins_on_volatile(volatile int* flags) {
    while (flags[blockIdx.x + 1] == 0) {
    }
    flags[blockIdx.x] = 1;
}

KERNEL spins_on_atomic(int* arrived) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {
    }
}

KERNEL spins_through_shared_memory(int* flag, int n) {
    __shared__ int seen[2];
    for (int turn = 0; turn < n; ++turn) {
        seen[threadIdx.x % 2] = atomicOr(flag, 0);
        __syncthreads();
        if (seen[0] != 0)
            break;
    }
}

KERNEL spins_through_callee(int* flag) {
    while (peek(flag) == 0) {
    }
}

KERNEL spins_behind_fence(int* flag, int n) {
    for (int turn = 0; turn < n && *flag == 0; ++turn)
        __threadfence();
}

KERNEL prints(const int* x) { printf("%d\n", x[INDEX]); }

KERNEL allocates(void** out) { out[INDEX] = malloc(16); }

KERNEL calls_indirectly(void (*function)()) { function(); }

KERNEL has_local_array(float* y, const float* x, int k) {
    float own[8] = {};
    own[k] = x[INDEX];
    y[INDEX] = own[threadIdx.x % 8];
}

KERNEL stores_through_loaded_pointer(float** rows, const float* x) {
    rows[blockIdx.x][0] = x[INDEX];
}

KERNEL stores_through_loaded_bytes(char** rows, const char* x, size_t k) { rows[0][k] = x[INDEX]; }

KERNEL stores_through_returned_pointer(float** rows, const float* x) {
    put(second_of(rows), x[INDEX]);
}

KERNEL stores_through_pointer_from_halves(const unsigned* halves, size_t k) {
    reinterpret_cast<char*>(size_t{halves[1]} << 32 | halves[4])[k] = 1;
}

KERNEL stores_through_aligned_pointer(char* y, const char* x, size_t k, int shift) {
    reinterpret_cast<char*>(reinterpret_cast<size_t>(y) >> shift << shift)[k] = x[INDEX];
}

KERNEL stores_in_callee(float* y, const float* x) { put(y + INDEX, y[INDEX + 1] + x[INDEX]); }

KERNEL stores_to_either(float* a, float* b, const float* x, int which) {
    (which != 0 ? a : b)[INDEX] = a[0] + b[0] + x[INDEX];
}

KERNEL scatters(float* y, const float* x, const long* places) { y[places[INDEX]] = x[INDEX]; }

KERNEL takes_structs(View y, View x) { y.data[INDEX * y.stride] = x.data[INDEX * x.stride]; }

KERNEL adds_atomically(float* sums, const float* x) { atomicAdd(sums, sums[1] + x[INDEX]); }
