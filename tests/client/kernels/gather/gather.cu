#include "mesh.h"

// out[i] = values[n - 1 - i] * scale[i % 2]
__global__ void gather(Mesh mesh) {
    const int i = blockIdx.x * mesh.tile + threadIdx.x;
    if (i < mesh.n) {
        mesh.out[i] = mesh.source.values[mesh.n - 1 - i] * mesh.source.scale[i % 2];
    }
}
