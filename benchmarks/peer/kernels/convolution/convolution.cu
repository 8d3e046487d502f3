// Convolves an nx by ny image with an 11 by 11 filter. The input has a border of five pixels.
//
//   BX, BY   threads of a block
//   TX, TY   columns and rows of the output that each thread works out
//   STAGE    whether a block first copies its part of the image to shared memory
//   PAD      floats added to each row of that copy, against bank conflicts
//   UNROLL   columns of the filter in one turn of the outer loop

constexpr int side = 11;
constexpr int tile_x = BX * TX;
constexpr int tile_y = BY * TY;
constexpr int unrolled = UNROLL;

__global__ void __launch_bounds__(BX* BY)
    convolution(float* __restrict__ filtered, const float* __restrict__ image,
                const float* __restrict__ weights, int nx, int ny) {
    const int pitch = nx + side - 1;
    const int left = blockIdx.x * tile_x;
    const int top = blockIdx.y * tile_y;
    const auto in_image = [&](int y, int x) {
        return image[min(top + y, ny + side - 2) * pitch + min(left + x, pitch - 1)];
    };

    __shared__ float filter[side * side];
    for (int i = threadIdx.y * BX + threadIdx.x; i < side * side; i += BX * BY) {
        filter[i] = weights[i];
    }
#if STAGE
    __shared__ float tile[tile_y + side - 1][tile_x + side - 1 + PAD];
    for (int y = threadIdx.y; y < tile_y + side - 1; y += BY) {
        for (int x = threadIdx.x; x < tile_x + side - 1; x += BX) {
            tile[y][x] = in_image(y, x);
        }
    }
    const auto pixel = [&](int y, int x) { return tile[y][x]; };
#else
    const auto pixel = in_image;
#endif
    __syncthreads();

    float sums[TY][TX] = {};
#pragma unroll unrolled
    for (int column = 0; column < side; ++column) {
#pragma unroll
        for (int row = 0; row < side; ++row) {
            for (int i = 0; i < TY; ++i) {
                for (int j = 0; j < TX; ++j) {
                    sums[i][j] += filter[row * side + column] *
                                  pixel(threadIdx.y * TY + i + row, j * BX + threadIdx.x + column);
                }
            }
        }
    }

    for (int i = 0; i < TY; ++i) {
        for (int j = 0; j < TX; ++j) {
            const int y = top + threadIdx.y * TY + i;
            const int x = left + j * BX + threadIdx.x;
            if (y < ny && x < nx) {
                filtered[y * nx + x] = sums[i][j];
            }
        }
    }
}
