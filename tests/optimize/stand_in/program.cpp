// Usage: stand_in_program CODE, where CODE is PTX or a fatbin. On its standard input, a number
// launches `scale` with that factor, and a word is one of the steps in Program::take_step().
// It prints the first element of the result, and how long the device took.
#include <sys/wait.h>
#include <unistd.h>

#include <cctype>
#include <iostream>
#include <thread>
#include <vector>

#include "base/files.hpp"
#include "base/shared_library.hpp"
#include "driver/cuda/library.hpp"

namespace {

using namespace warpfit::cuda;

warpfit::SharedLibrary driver_library() { return *warpfit::SharedLibrary::open({"libcuda.so.1"}); }

/// As the runtime finds the driver's functions.
template <class Pointer>
Pointer look_up(const char* name) {
    void* address = nullptr;
    WARPFIT_SYMBOL(driver_library(), cuGetProcAddress)(name, &address, CUDA_VERSION, 0, nullptr);
    return reinterpret_cast<Pointer>(address);
}

class Program {
public:
    explicit Program(const char* file) : code_(warpfit::read_file(file, 1 << 20)) {
        call(driver().cuInit, 0);
        call(driver().cuModuleLoadData, &module_, code_.c_str());
        const std::vector<float> ones(2 * std::size_t{most}, 1);
        for (CUdeviceptr* array : {&x_, &y_}) {
            call(driver().cuMemAlloc, array, sizeof(float) * ones.size());
            call(driver().cuMemcpyHtoDAsync, *array, ones.data(), sizeof(float) * ones.size(),
                 nullptr);
        }
        call(driver().cuModuleGetFunction, &function_, module_, "brief");
        launch();
        call(driver().cuModuleGetFunction, &function_, module_, "scale");
        call(driver().cuEventCreate, &start_, 0);
        call(driver().cuEventRecord, start_, nullptr);
    }

    void take_step(const std::string& word) {
        if (std::isdigit(word[0]) != 0) {
            factor_ = std::stof(word);
            launch();
        } else if (word == "n") {
            std::cin >> n_;
        } else if (word == "shared") {
            std::cin >> shared_bytes_;
        } else if (word == "allow") {
            call(driver().cuFuncSetAttribute, function_,
                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes_);
        } else if (word == "alias") {
            x_ = y_ + sizeof(float) * most;
        } else if (word == "library") {
            use_library();
        } else if (word == "context" || word == "private_context") {
            std::size_t place = 0;
            std::cin >> place;
            look_up<CUresult (*)(std::size_t)>(word == "context" ? "cuCtxSetCurrent"
                                                                 : "privateSetCurrent")(place);
        } else if (word == "queries") {
            int count = 0;
            look_up<CUresult (*)(int*)>("privateCountContextQueries")(&count);
            std::cout << "context queries " << count << '\n';
        } else if (word == "reset") {
            std::thread(look_up<CUresult (*)(CUdevice)>("cuDevicePrimaryCtxReset"), 0).join();
        } else if (word == "crowd") {
            launch_many_kernels();
        } else if (word == "thread") {
            std::thread([&] { launch(); }).join();
        } else if (word == "fork") {
            launch_in_child();
        } else if (word == "graph" || word == "update") {
            launch_in_graph(word == "update");
        } else {
            way_ = word;
        }
    }

    void print_result() const {
        CUevent end = nullptr;
        call(driver().cuEventCreate, &end, 0);
        call(driver().cuEventRecord, end, nullptr);
        float first = 0;
        float milliseconds = 0;
        call(driver().cuMemcpyDtoH, &first, y_, sizeof first);
        call(driver().cuEventElapsedTime, &milliseconds, start_, end);
        std::cout << "result " << first << "\ntime_us " << 1000 * milliseconds << '\n';
    }

private:
    static constexpr int most = 65536;

    void use_library() {
        CUlibrary library = nullptr;
        CUkernel kernel = nullptr;
        look_up<PFN_cuLibraryLoadData_v12000>("cuLibraryLoadData")(&library, code_.c_str(), nullptr,
                                                                   nullptr, 0, nullptr, nullptr, 0);
        call(driver().cuLibraryGetKernel, &kernel, library, "scale");
        function_ = reinterpret_cast<CUfunction>(kernel);
    }

    CUresult launch_somehow() {
        void* parameters[] = {&y_, &x_, &factor_, &n_};
        const unsigned blocks = n_ / 32;
        if (way_ == "extended" || way_ == "cooperative") {
            CUlaunchAttribute attribute{.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
            attribute.value.cooperative = way_ == "cooperative" ? 1 : 0;
            const CUlaunchConfig config{blocks, 1, 1, 32, 1, 1, 0, nullptr, &attribute, 1};
            return try_call(driver().cuLaunchKernelEx, &config, function_, parameters, nullptr);
        }
        auto* function = driver().cuLaunchKernel.pointer;
        if (way_ == "exported") {
            driver_library().bind(function, "cuLaunchKernel_ptsz");
        }
        return function(function_, blocks, 1, 1, 32, 1, 1, shared_bytes_, nullptr, parameters,
                        nullptr);
    }

    void launch() {
        if (const CUresult result = launch_somehow(); result != CUDA_SUCCESS) {
            std::cout << "error " << result << '\n';
        }
    }

    void launch_many_kernels() {
        auto* const before = function_;
        for (int number = 0; number < 1000; ++number) {
            call(driver().cuModuleGetFunction, &function_, module_,
                 ("other" + std::to_string(number)).c_str());
            launch();
        }
        function_ = before;
    }

    void launch_in_child() {
        std::cout.flush();
        if (fork() == 0) {
            launch();
            std::exit(0);
        }
        int status = 0;
        wait(&status);
        std::cout << "child " << status << '\n';
    }

    /// An update reads the node back, and doubles its factor.
    void launch_in_graph(bool updated) {
        CUgraph graph = nullptr;
        CUgraphExec executable = nullptr;
        look_up<PFN_cuStreamBeginCapture_v10010>("cuStreamBeginCapture")(
            nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL);
        launch();
        call(driver().cuStreamEndCapture, nullptr, &graph);
        call(driver().cuGraphInstantiateWithFlags, &executable, graph, 0);
        if (updated) {
            CUgraphNode node = nullptr;
            std::size_t count = 1;
            CUDA_KERNEL_NODE_PARAMS given{};
            call(driver().cuGraphGetNodes, graph, &node, &count);
            call(driver().cuGraphKernelNodeGetParams, node, &given);
            float factor = 2 * factor_;
            void* parameters[] = {&y_, &x_, &factor, &n_};
            given.kernelParams = parameters;
            call(driver().cuGraphExecKernelNodeSetParams, executable, node, &given);
        }
        call(driver().cuGraphLaunch, executable, nullptr);
    }

    std::string code_;
    CUmodule module_ = nullptr;
    CUfunction function_ = nullptr;
    CUevent start_ = nullptr;
    CUdeviceptr x_ = 0;
    CUdeviceptr y_ = 0;
    float factor_ = 0;
    int n_ = 32768;
    int shared_bytes_ = 0;
    std::string way_;  ///< `extended`, `cooperative`, `exported`, or else cuLaunchKernel.
};

}  // namespace

int main(int, char** argv) {
    Program program(argv[1]);
    for (std::string word; std::cin >> word;) {
        program.take_step(word);
    }
    program.print_result();
}
