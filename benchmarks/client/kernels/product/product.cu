// A matrix product as it is first written: each thread works out ROWS elements of one column.

__global__ void product(float* __restrict__ c, const float* __restrict__ a,
                        const float* __restrict__ b, int n) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int top = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
    if (column >= n || top >= n) {
        return;
    }
    float sums[ROWS] = {};
    for (int k = 0; k < n; ++k) {
        for (int row = 0; row < ROWS; ++row) {
            sums[row] += a[min(top + row, n - 1) * n + k] * b[k * n + column];
        }
    }
    for (int row = 0; row < ROWS && top + row < n; ++row) {
        c[(top + row) * n + column] = sums[row];
    }
}
