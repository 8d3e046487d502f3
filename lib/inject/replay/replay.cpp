#include "replay/replay.hpp"

#include <limits>

namespace warpfit::inject {
namespace {

void wait_for_device() { cuda::check(try_call(driver().cuCtxSynchronize), "the kernel failed"); }

}  // namespace

std::vector<wire::Allocation> variables_of(CUmodule module, const std::vector<std::string>& names) {
    std::vector<wire::Allocation> variables;
    for (const std::string& name : names) {
        CUdeviceptr address = 0;
        std::size_t bytes = 0;
        call(driver().cuModuleGetGlobal, &address, &bytes, module, name.c_str());
        variables.push_back({address, bytes});
    }
    return variables;
}

std::vector<ParameterPlace> layout_of(CUfunction handle) {
    auto* const kernel = as_kernel(handle);
    std::vector<ParameterPlace> layout;
    for (std::size_t index = 0, offset = 0, bytes = 0;; ++index) {
        const CUresult found =
            kernel != nullptr
                ? try_call(driver().cuKernelGetParamInfo, kernel, index, &offset, &bytes)
                : try_call(driver().cuFuncGetParamInfo, handle, index, &offset, &bytes);
        if (found != CUDA_SUCCESS) {
            return layout;
        }
        layout.push_back({offset, bytes});
    }
}

std::vector<std::string> parameters_of(CUfunction handle, void* const* parameters) {
    std::vector<std::string> copies;
    for (const ParameterPlace& place : layout_of(handle)) {
        if (parameters == nullptr) {
            throw std::runtime_error(
                "its arguments are passed as one packed buffer, which cannot be replayed");
        }
        copies.emplace_back(static_cast<const char*>(parameters[copies.size()]), place.bytes);
    }
    return copies;
}

Replay::Replay(const std::vector<std::string>& parameters,
               const std::vector<wire::Allocation>& variables, HostMemory host_memory) {
    call(driver().cuCtxSynchronize);
    std::vector<std::string> roots = parameters;
    for (const auto& [address, bytes] : variables) {
        roots.push_back(download(address, bytes));
    }
    before_ = reachable_memory(roots, std::numeric_limits<std::uint64_t>::max(), host_memory);
    for (std::size_t index = 0; index < variables.size(); ++index) {
        if (!contains(before_, variables[index].address)) {
            before_.emplace(variables[index].address, std::move(roots[parameters.size() + index]));
        }
    }
    for (const auto& [address, bytes] : before_) {
        allocations_.push_back({address, bytes.size()});
    }
}

void Replay::take_output() {
    wait_for_device();
    written_.emplace(std::move(before_), helpers_);
}

std::vector<double> Replay::run(const Launcher& launch, std::size_t count) {
    while (events_.size() < 2 * count) {
        events_.push_back(
            make_owned(driver().cuEventDestroy, driver().cuEventCreate, CU_EVENT_DEFAULT));
    }
    for (std::size_t at = 0; at < count; ++at) {
        written().undo();
        helpers_.queue_pause();
        call(driver().cuEventRecord, events_[2 * at].get(), nullptr);
        launch();
        call(driver().cuEventRecord, events_[2 * at + 1].get(), nullptr);
    }
    wait_for_device();
    std::vector<double> times_us;
    for (std::size_t at = 0; at < count; ++at) {
        float milliseconds = 0;
        call(driver().cuEventElapsedTime, &milliseconds, events_[2 * at].get(),
             events_[2 * at + 1].get());
        times_us.push_back(1000.0 * milliseconds);
    }
    return times_us;
}

}  // namespace warpfit::inject
