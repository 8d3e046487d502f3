// The 25-point Laplacian of a wave equation on an nx by ny by nz grid. The input has a border of
// four cells. A block moves along z, and each thread keeps its columns' nine cells in registers.
//
//   BX, BY   threads of a block
//   TY       rows that each thread works out
//   DEPTH    planes through which a block moves
//   STAGE    whether a block copies each plane's tile to shared memory
//   UNROLL   planes in one turn of the loop

constexpr int radius = 4;
constexpr int tile_y = BY * TY;
constexpr int unrolled = UNROLL;

__global__ void __launch_bounds__(BX* BY)
    wave(float* __restrict__ laplacian, const float* __restrict__ field, int nx, int ny, int nz) {
    constexpr float weights[] = {-205.0f / 24, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};
    const int pitch = nx + 2 * radius;
    const int rows = ny + 2 * radius;
    const int left = blockIdx.x * BX;
    const int top = blockIdx.y * tile_y;
    const int front = blockIdx.z * DEPTH;
    const int own_x = threadIdx.x + radius;
    const int own_y = threadIdx.y * TY + radius;
    const auto in_field = [&](int z, int y, int x) {
        return field[(z * rows + min(top + y, rows - 1)) * pitch + min(left + x, pitch - 1)];
    };

    float columns[TY][2 * radius + 1];
    for (int i = 0; i < TY; ++i) {
        for (int d = 1; d <= 2 * radius; ++d) {
            columns[i][d] = in_field(front + d - 1, own_y + i, own_x);
        }
    }

#pragma unroll unrolled
    for (int z = front; z < min(front + DEPTH, nz); ++z) {
#if STAGE
        __shared__ float tile[tile_y + 2 * radius][BX + 2 * radius];
        __syncthreads();
        for (int y = threadIdx.y; y < tile_y + 2 * radius; y += BY) {
            for (int x = threadIdx.x; x < BX + 2 * radius; x += BX) {
                tile[y][x] = in_field(z + radius, y, x);
            }
        }
        __syncthreads();
        const auto cell = [&](int y, int x) { return tile[y][x]; };
#else
        const auto cell = [&](int y, int x) { return in_field(z + radius, y, x); };
#endif
        for (int i = 0; i < TY; ++i) {
            const int y = own_y + i;
            for (int d = 0; d < 2 * radius; ++d) {
                columns[i][d] = columns[i][d + 1];
            }
            columns[i][2 * radius] = in_field(z + 2 * radius, y, own_x);
            float sum = weights[0] * columns[i][radius];
            for (int d = 1; d <= radius; ++d) {
                sum += weights[d] *
                       (columns[i][radius - d] + columns[i][radius + d] + cell(y - d, own_x) +
                        cell(y + d, own_x) + cell(y, own_x - d) + cell(y, own_x + d));
            }
            if (left + threadIdx.x < nx && top + y - radius < ny) {
                laplacian[(z * ny + top + y - radius) * nx + left + threadIdx.x] = sum;
            }
        }
    }
}
