// Launches the served variant of `weigh` at each size on the command line, with no source at hand,
// and prints the plan and the number of wrong elements.
#include <warpfit/client.hpp>

#include <iostream>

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

}  // namespace

int main(int argc, char** argv) {
    try {
        run({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
