// Usage: stand_in_program PTX, with the factors of its launches of `scale` on standard input.
// It prints the first element of the result.
#include <iostream>
#include <vector>

#include "base/files.hpp"
#include "driver/cuda/library.hpp"

int main(int, char** argv) {
    using namespace warpfit::cuda;
    call(driver().cuInit, 0);
    CUmodule module = nullptr;
    call(driver().cuModuleLoadData, &module, warpfit::read_file(argv[1], 1 << 20).c_str());

    int n = 32768;
    const std::vector<float> ones(n, 1);
    CUdeviceptr x = 0;
    CUdeviceptr y = 0;
    for (CUdeviceptr* array : {&x, &y}) {
        call(driver().cuMemAlloc, array, sizeof(float) * n);
        call(driver().cuMemcpyHtoDAsync, *array, ones.data(), sizeof(float) * n, nullptr);
    }
    float factor = 0;
    void* parameters[] = {&y, &x, &factor, &n};
    const auto launch = [&](const char* kernel) {
        CUfunction function = nullptr;
        call(driver().cuModuleGetFunction, &function, module, kernel);
        call(driver().cuLaunchKernel, function, n / 32, 1, 1, 32, 1, 1, 0, nullptr, parameters,
             nullptr);
    };
    launch("brief");
    while (std::cin >> factor) {
        launch("scale");
    }
    float first = 0;
    call(driver().cuMemcpyDtoH, &first, y, sizeof first);
    std::cout << "result " << first << '\n';
}
