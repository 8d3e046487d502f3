// Launches the served variant of `weigh` at each size on the command line, with no source at hand,
// and prints the plan and the number of wrong elements. With `gather`, it launches that kernel.
#include <warpfit/client.hpp>

#include <iostream>
#include <memory>
#include <numeric>

#include "../kernels/gather/mesh.h"
#include "driver/opencl/devices.hpp"

namespace {

void run(const std::vector<std::string>& sizes) {
    cl_device_id device = warpfit::opencl::devices().at(0);
    const auto context = WARPFIT_CL_CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    const auto queue = WARPFIT_CL_CREATE(clCreateCommandQueue, context.get(), device, 0);
    const auto buffer_of = [&](std::vector<int>& values) {
        return WARPFIT_CL_CREATE(clCreateBuffer, context.get(), CL_MEM_COPY_HOST_PTR,
                                 values.size() * sizeof(int), values.data());
    };
    const warpfit::Client client;
    const auto weigh = client.kernel("weigh", {"n"}, {.opencl_queue = queue.get()});

    std::vector<int> weights = {3, 5, 7, 11};
    const auto weights_buffer = buffer_of(weights);
    for (const std::string& size : sizes) {
        const int n = std::stoi(size);
        std::vector<int> out(n, -1);
        const auto out_buffer = buffer_of(out);
        const auto plan =
            weigh.launch(queue.get(), {n}, out_buffer.get(), weights_buffer.get(), 0, n);
        WARPFIT_CL(clEnqueueReadBuffer, queue.get(), out_buffer.get(), CL_TRUE, 0, n * sizeof(int),
                   out.data(), 0, nullptr, nullptr);
        int wrong = 0;
        for (int i = 0; i < n; ++i) {
            wrong += out[i] != i * weights[i % 4] ? 1 : 0;
        }
        std::cout << to_string(plan.match) << ' ' << plan.config() << ' ' << wrong << " wrong\n";
    }
}

/// Twice, since the second launch must announce other memory than the first.
void gather() {
    cl_device_id device = warpfit::opencl::devices().at(0);
    const auto context = WARPFIT_CL_CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    const auto queue = WARPFIT_CL_CREATE(clCreateCommandQueue, context.get(), device, 0);
    const warpfit::Client client;
    const auto kernel = client.kernel("gather", {"n"}, {.opencl_queue = queue.get()});
    for (const int n : {4096, 1001}) {
        const std::size_t bytes = n * sizeof(int);
        const auto release = [&](int* memory) {
            warpfit::opencl::api().clSVMFree(context.get(), memory);
        };
        const auto allocate = [&] {
            void* memory =
                warpfit::opencl::api().clSVMAlloc(context.get(), CL_MEM_READ_WRITE, bytes, 0);
            return std::shared_ptr<int>(static_cast<int*>(memory), release);
        };
        // A buffer over shared virtual memory has that memory as its storage.
        const auto buffer_over = [&](void* memory) {
            return WARPFIT_CL_CREATE(clCreateBuffer, context.get(), CL_MEM_USE_HOST_PTR, bytes,
                                     memory);
        };
        const auto out = allocate();
        const auto values = allocate();
        const auto out_buffer = buffer_over(out.get());
        const auto values_buffer = buffer_over(values.get());
        std::vector<int> numbers(n);
        std::iota(numbers.begin(), numbers.end(), 1);
        WARPFIT_CL(clEnqueueWriteBuffer, queue.get(), values_buffer.get(), CL_TRUE, 0, bytes,
                   numbers.data(), 0, nullptr, nullptr);
        kernel.launch(queue.get(), {n}, Mesh{n, out.get(), 0, {{5, 7}, values.get()}});
        WARPFIT_CL(clEnqueueReadBuffer, queue.get(), out_buffer.get(), CL_TRUE, 0, bytes,
                   numbers.data(), 0, nullptr, nullptr);
        int wrong = 0;
        for (int i = 0; i < n; ++i) {
            wrong += numbers[i] != (n - i) * (i % 2 == 0 ? 5 : 7) ? 1 : 0;
        }
        std::cout << wrong << " wrong\n";
    }
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const std::vector<std::string> words(argv + 1, argv + argc);
        words.at(0) == "gather" ? gather() : run(words);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
