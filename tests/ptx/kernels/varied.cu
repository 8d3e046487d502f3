// Kernels that between them use as much of PTX's syntax as nvcc can be made to write.

#include <cuda_fp16.h>
#include <mma.h>

#include <cassert>
#include <cstdio>

#ifdef WITH_CUB
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>

__global__ void sort_and_scan(int* keys) {
    using Sort = cub::BlockRadixSort<int, 64, 2>;
    using Scan = cub::BlockScan<int, 64>;
    __shared__ Sort::TempStorage sorting;
    __shared__ Scan::TempStorage scanning;
    int mine[2] = {keys[2 * threadIdx.x], keys[2 * threadIdx.x + 1]};
    Sort(sorting).Sort(mine);
    Scan(scanning).InclusiveSum(mine[0] + mine[1], keys[threadIdx.x]);
}
#endif

struct Particle {
    double mass;
    char kind;
    float3 position;
    int* cell;
};

__constant__ float coefficients[4] = {1.5f, -2e-3f, 0.0f, 1e30f};
__device__ int counter = -1;
__device__ int* counter_pointer = &counter;
extern __shared__ float dynamic_tile[];

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n + threadIdx.y : fibonacci(n - 1) * fibonacci(n - 2);
}
__device__ __noinline__ Particle moved(Particle particle) {
    particle.position.x += coefficients[particle.kind];
    return particle;
}
__device__ float twice(float x) { return 2 * x; }
__device__ float halved(float x) { return x / 2; }
__device__ float (*operations[])(float) = {twice, halved};

extern "C" __global__ void calls(Particle particle, Particle* out) {
    assert(out != nullptr);
    out[*counter_pointer] = moved(moved(particle));
}

extern "C" __global__ void recurses(int* x) { *x = fibonacci(*x); }

extern "C" __global__ void prints(const double* x) {
    printf("x[%d] = \"%f\"; // {\n", threadIdx.x, x[threadIdx.x]);
}

extern "C" __global__ void calls_indirectly(float* x, int which) { *x = operations[which](*x); }

extern "C" __global__ void textures(cudaTextureObject_t in, cudaSurfaceObject_t out, float* sums) {
    bool is_resident = false;
    const float4 texel = tex2D<float4>(in, threadIdx.x, blockIdx.y, &is_resident);
    surf2Dwrite(texel, out, 16 * threadIdx.x, blockIdx.y);
    sums[threadIdx.x] =
        is_resident ? tex1Dfetch<float>(in, 3) + tex2Dgather<float4>(in, 1, 2).w : 0;
}

extern "C" __global__ void inline_assembly(unsigned* x, unsigned long long* wide) {
    unsigned value = x[threadIdx.x];
    for (int i = 0; i < 2; ++i) {
        asm volatile(
            "{ .reg .pred p, q; .reg.u32 t<2>; /* a comment; } */\n"
            "again: shr.u32 t0, %0, (1 << 1); setp.gt.u32 p|q, t0, 0x10U; @!q mov.u32 %0, t0;\n"
            "{ .reg .u32 t0; lop3.b32 t0, %0, 07, 0b11, 0xf0 & 0xcc; } @p bra again; }"
            : "+r"(value));
    }
    asm("{ .reg .b32 low, high; mov.b64 {low, high}, %0; add.cc.u32 low, low, %1;\n"
        "addc.u32 high, high, WARP_SZ; mov.b64 %0, {low, high}; }"
        : "+l"(wide[-1])
        : "r"(value));
}

extern "C" __global__ void mathematics(double* x, float* y, __half2* h, int choice) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    switch (choice) {
        case 0:
            x[i] = sin(x[i]);
            break;
        case 1:
            x[i] = pow(x[i], 2.5);
            break;
        case 2:
            y[i] = cosf(y[i]) / y[i + 1];
            break;
        case 3:
            h[i] = __hfma2(h[i], h[i + 1], h2sqrt(h[i]));
            break;
        case 4:
            atomicAdd(x, 1.0);
            break;
        case 5:
            y[i] = __ldg(y + i + 1) + __ldcs(y);
            break;
        default:
            break;
    }
}

extern "C" __global__ void __launch_bounds__(128, 2) tiles(const __half* a, float* c) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, __half, row_major> left;
    fragment<matrix_b, 16, 16, 16, __half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, a + 256, 16);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(dynamic_tile, sum, 16, mem_row_major);
    const int all = __syncthreads_count(sum.x[0] > 0);
    c[threadIdx.x] = __shfl_xor_sync(~0U, dynamic_tile[threadIdx.x], 1) + all + c[-1];
}
