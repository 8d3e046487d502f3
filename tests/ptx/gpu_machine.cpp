#include "driver/runtime.hpp"
#include "machine.hpp"
#include "toolkit.hpp"

namespace warpfit::ptx::testing {
namespace {

class GpuMachine : public Machine {
public:
    explicit GpuMachine(const gpu::Runtime& runtime) : runtime_(runtime) { runtime.use_device(0); }

    ~GpuMachine() override {
        for (const gpu::Module module : modules_) {
            runtime_.unload_module(module);
        }
        for (const std::uint64_t address : allocations_) {
            runtime_.release(address);
        }
    }

    std::uint64_t allocate(std::size_t words) override {
        return allocations_.emplace_back(runtime_.allocate(4 * words));
    }

    void write(std::uint64_t address, const Words& words) override {
        runtime_.upload(address, words.data(), 4 * words.size(), nullptr);
        runtime_.synchronize(nullptr);
    }

    Words read(std::uint64_t address, std::size_t count) override {
        Words words(count);
        runtime_.download(words.data(), address, 4 * count, nullptr);
        runtime_.synchronize(nullptr);
        return words;
    }

    std::size_t load(const std::string& ptx) override {
        modules_.push_back(runtime_.load_module(ptx));
        return modules_.size() - 1;
    }

    /// Optimizing, ptxas miscompiles a few of the kernels with calls; see `extract_program`.
    std::size_t load_reference(const std::string& ptx) override {
        return load(assemble(ptx, {"-O0"}, runtime_.describe(0).device_class.architecture));
    }

    std::uint64_t variable(std::size_t module, const std::string& name) override {
        return runtime_.variable(modules_[module], name).address;
    }

    void launch(std::size_t module, const std::string& symbol, const Extent& grid,
                const Extent& block, const void** parameters) override {
        runtime_.launch(
            runtime_.function(modules_[module], symbol),
            {.grid = {grid[0], grid[1], grid[2]}, .block = {block[0], block[1], block[2]}}, nullptr,
            const_cast<void**>(parameters));
        runtime_.synchronize(nullptr);
    }

private:
    const gpu::Runtime& runtime_;
    std::vector<gpu::Module> modules_;
    std::vector<std::uint64_t> allocations_;
};

}  // namespace

std::unique_ptr<Machine> first_gpu() {
    const gpu::Runtime* runtime = gpu::cuda_runtime().runtime;
    return runtime && runtime->device_count() > 0 ? std::make_unique<GpuMachine>(*runtime)
                                                  : nullptr;
}

}  // namespace warpfit::ptx::testing
