#include "mesh.h"

// out[i] = values[n - 1 - i] * scale[i % 2]
__kernel void gather(Mesh mesh) {
    const int i = get_group_id(0) * mesh.tile + get_local_id(0);
    __global int* out = (__global int*)mesh.out;
    __global const int* values = (__global const int*)mesh.source.values;
    if (i < mesh.n) {
        out[i] = values[mesh.n - 1 - i] * mesh.source.scale[i % 2];
    }
}
