// Heat in a plate that lamps shine on, written as one writes it first: one thread for each cell,
// and blocks of 16 by 16. It knows nothing of warpfit.
//
//     nvcc -O3 -arch=sm_90 heat.cu -o heat
//     warpfit optimize -- ./heat
//     warpfit run -- ./heat
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

struct Lamp {
    float x, y, height, power;
};

__global__ void illuminate(float* flux, const Lamp* lamps, int lamp_count, int n) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const int column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || column >= n) {
        return;
    }
    flux[row * n + column] = 0;
    for (int k = 0; k < lamp_count; ++k) {
        const float dx = column - lamps[k].x;
        const float dy = row - lamps[k].y;
        const float r = rsqrtf(dx * dx + dy * dy + lamps[k].height * lamps[k].height);
        flux[row * n + column] += lamps[k].power * lamps[k].height * r * r * r;
    }
}

__global__ void conduct(float* next, const float* now, const float* flux, int n) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const int column = blockIdx.y * blockDim.y + threadIdx.y;
    if (row > 0 && row < n - 1 && column > 0 && column < n - 1) {
        const int i = row * n + column;
        const float around = now[i - 1] + now[i + 1] + now[i - n] + now[i + n];
        next[i] = now[i] + 0.2F * (around - 4 * now[i]) + flux[i];
    }
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

template <class Value>
Value* on_device(const std::vector<Value>& values) {
    Value* copy = nullptr;
    check(cudaMalloc(&copy, values.size() * sizeof(Value)));
    check(cudaMemcpy(copy, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
    return copy;
}

int main(int argc, char** argv) {
    const int n = argc > 1 ? std::atoi(argv[1]) : 2048;
    const int steps = argc > 2 ? std::atoi(argv[2]) : 4000;
    std::vector<Lamp> lamps;
    for (int k = 0; k < 256; ++k) {
        lamps.push_back({k * 37 % 101 * n / 101.0F, k * 53 % 103 * n / 103.0F, 20.0F + k % 7, 1});
    }
    std::vector<float> temperature(static_cast<std::size_t>(n) * n);
    float* flux = on_device(temperature);
    float* now = on_device(temperature);
    float* next = on_device(temperature);

    const dim3 block(16, 16);
    const dim3 grid((n + 15) / 16, (n + 15) / 16);
    illuminate<<<grid, block>>>(flux, on_device(lamps), static_cast<int>(lamps.size()), n);
    for (int step = 0; step < steps; ++step) {
        conduct<<<grid, block>>>(next, now, flux, n);
        std::swap(now, next);
    }
    check(cudaGetLastError());
    check(cudaMemcpy(temperature.data(), now, temperature.size() * sizeof(float),
                     cudaMemcpyDeviceToHost));
    std::printf("The plate has warmed by %.15g K on average.\n",
                std::accumulate(temperature.begin(), temperature.end(), 0.0) / temperature.size());
}
