// Kernels as they are often first written. rewrite_gains.cpp has their launches.

#define KERNEL(name) \
    extern "C" __global__ void name(float* out, const float* a, const float* b, int n, int m)

__device__ inline int x_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int y_index() { return blockIdx.y * blockDim.y + threadIdx.y; }

KERNEL(add) {
    const int i = x_index();
    if (i < n * n) {
        out[i] = a[i] + b[i];
    }
}

// x runs over the rows of a row-major matrix.
KERNEL(scale_rows) {
    const int row = x_index();
    const int column = y_index();
    if (row < n && column < n) {
        out[row * n + column] = a[row * n + column] * b[row];
    }
}

KERNEL(matrix_vector) {
    const int column = x_index();
    if (column < n) {
        for (int row = 0; row < n; ++row) {
            out[column] += a[row * n + column] * b[row];
        }
    }
}

KERNEL(matrix_product) {
    const int column = x_index();
    const int row = y_index();
    if (row < n && column < n) {
        for (int k = 0; k < n; ++k) {
            out[row * n + column] += a[row * n + k] * b[k * n + column];
        }
    }
}

// A filter of radius m on a periodic grid.
KERNEL(convolve) {
    const int x = x_index();
    const int y = y_index();
    if (x < n && y < n) {
        float sum = 0;
        for (int dy = -m; dy <= m; ++dy) {
            for (int dx = -m; dx <= m; ++dx) {
                sum +=
                    a[(y + dy + n) % n * n + (x + dx + n) % n] * b[(dy + m) * (2 * m + 1) + dx + m];
            }
        }
        out[y * n + x] = sum;
    }
}

KERNEL(tiled_transpose) {
    __shared__ float tile[16][17];
    tile[threadIdx.y][threadIdx.x] = a[y_index() * n + x_index()];
    __syncthreads();
    out[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] =
        tile[threadIdx.x][threadIdx.y];
}
