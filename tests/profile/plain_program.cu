// A program that knows nothing of warpfit. Its first argument says what it does.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "advance.cuh"

void launch_stamp(int* out);
void launch_once(int* out);

__global__ void tick(int* counter) { atomicAdd(counter, 1); }

__global__ void sample(float* out, cudaTextureObject_t texture) {
    out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x);
}

struct Tallies {
    float* sums;
    int* widths;
};

// Its integers, and nothing else, depend on the block.
__global__ void tally(Tallies tallies) {
    if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < 1024) {
        tallies.sums[i] = 1.5F + i;
        tallies.widths[i % 32] = blockDim.x;
    }
}

__global__ void scribble(int* word, int value) { *word = value; }

template <class Element>
Element* on_device(const std::vector<Element>& elements) {
    Element* copy = nullptr;
    cudaMalloc(&copy, elements.size() * sizeof(Element));
    cudaMemcpy(copy, elements.data(), elements.size() * sizeof(Element), cudaMemcpyHostToDevice);
    return copy;
}

// Prints the microseconds of one step, and a checksum.
void simulate(int blocks, int threads) {
    constexpr int n = 6 << 20;
    std::vector<float> ramp(n);
    for (int i = 0; i < n; ++i) {
        ramp[i] = static_cast<float>(i % 1000);
    }
    const float step = 0.5F;
    cudaMemcpyToSymbol(time_step, &step, sizeof step);
    const Particles particles{on_device(ramp), on_device(std::vector{Forces{on_device(ramp)}}), n};
    cudaEvent_t start = nullptr;
    cudaEvent_t end = nullptr;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    constexpr int steps = 200;
    const int grid = blocks > 0 ? blocks : n / threads;
    for (int count = 0; count <= steps; ++count) {
        advance<<<grid, threads>>>(particles);
        if (count == 0) {
            cudaEventRecord(start);
        }
    }
    cudaEventRecord(end);
    cudaMemcpy(ramp.data(), particles.position, n * sizeof(float), cudaMemcpyDeviceToHost);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, end);
    std::printf("%.2f %.1f\n", 1000 * milliseconds / steps, ramp[n - 1]);
}

// 10 plain launches, 20 from threads, 30 from a graph, and 5 in a child process.
void launch_in_every_way(char* self) {
    int* counter = on_device(std::vector{0});
    const auto ticks = [=](int count, cudaStream_t stream) {
        for (int i = 0; i < count; ++i) {
            tick<<<1, 32, 0, stream>>>(counter);
        }
    };
    ticks(10, nullptr);
    std::thread one(ticks, 10, cudaStreamPerThread);
    std::thread other(ticks, 10, cudaStreamPerThread);
    one.join();
    other.join();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    ticks(10, cudaStreamPerThread);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&ready, graph);
    for (int i = 0; i < 3; ++i) {
        cudaGraphLaunch(ready, cudaStreamPerThread);
    }
    cudaDeviceSynchronize();
    if (fork() == 0) {
        execl(self, self, "ticks", "5", nullptr);
    }
    wait(nullptr);
}

// Prints its resident size, in kB.
void tick_often(int count) {
    int* counter = on_device(std::vector{0});
    for (int i = 0; i < count; ++i) {
        tick<<<1 + i % 1000, 32>>>(counter);
    }
    cudaDeviceSynchronize();
    long pages = 0;
    std::FILE* file = std::fopen("/proc/self/statm", "r");
    std::printf("%ld\n", std::fscanf(file, "%*d %ld", &pages) == 1 ? pages * 4 : 0);
}

void use_a_texture() {
    cudaResourceDesc memory{};
    memory.resType = cudaResourceTypeLinear;
    memory.res.linear = {on_device(std::vector(32, 1.0F)), cudaCreateChannelDesc<float>(), 128};
    const cudaTextureDesc plain{};
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &memory, &plain, nullptr);
    sample<<<1, 32>>>(on_device(std::vector(32, 0.0F)), texture);
}

// Ticks the first word of an array once, while three threads keep writing to its last three.
void tick_among_writers() {
    constexpr int n = 4 << 20;
    int* words = on_device(std::vector(n, 0));
    std::atomic<int> started = 0;
    std::atomic<bool> done = false;
    std::vector<std::thread> writers;
    for (int way = 1; way <= 3; ++way) {
        writers.emplace_back([&, way] {
            cudaStream_t stream = nullptr;
            cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
            for (int value = 1; !done; ++value) {
                int* word = words + n - way;
                if (way == 1) {
                    cudaMemcpyAsync(word, &value, sizeof value, cudaMemcpyHostToDevice, stream);
                } else if (way == 2) {
                    cudaMemsetAsync(word, value, sizeof value, stream);
                } else {
                    scribble<<<1, 1, 0, stream>>>(word, value);
                }
                cudaStreamSynchronize(stream);
                started += value == 1;
            }
        });
    }
    while (started < 3) {
        std::this_thread::yield();
    }
    tick<<<1, 32>>>(words);
    done = true;
    for (std::thread& writer : writers) {
        writer.join();
    }
}

int main(int argc, char** argv) {
    const std::string what = argv[1];
    const auto number = [&](int place, int usual) {
        return argc > place ? std::atoi(argv[place]) : usual;
    };
    if (what == "simulate") {
        simulate(number(2, 0), number(3, 8));
    } else if (what == "every-way") {
        launch_in_every_way(argv[0]);
        return 7;
    } else if (what == "texture") {
        use_a_texture();
    } else if (what == "tally") {
        tally<<<16, 64>>>({on_device(std::vector(1024, 0.0F)), on_device(std::vector(32, 0))});
    } else if (what == "stamp") {
        launch_stamp(on_device(std::vector{0}));
    } else if (what == "once") {
        launch_once(on_device(std::vector{0}));
    } else if (what == "writers") {
        tick_among_writers();
    } else if (what == "managed") {
        int* counter = nullptr;
        cudaMallocManaged(&counter, sizeof(int));
        tick<<<1, 32>>>(counter);
    } else {
        tick_often(number(2, 10));
    }
    if (what == "crash") {
        usleep(500'000);
        std::abort();
    }
    return cudaDeviceSynchronize();
}
