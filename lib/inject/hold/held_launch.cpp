#include "hold/held_launch.hpp"

#include <limits>

namespace warpfit::inject {
namespace {

int attribute_of(CUfunction function, CUfunction_attribute which) {
    int value = 0;
    call(driver().cuFuncGetAttribute, &value, which, function);
    return value;
}

void wait_for_device() { cuda::check(try_call(driver().cuCtxSynchronize), "the kernel failed"); }

}  // namespace

wire::Shape shape_of(const LaunchCall& launch) {
    const CUlaunchConfig& config = launch.config;
    return {{config.gridDimX, config.gridDimY, config.gridDimZ},
            {config.blockDimX, config.blockDimY, config.blockDimZ},
            config.sharedMemBytes};
}

HeldLaunch::HeldLaunch(const LaunchCall& launch, std::string symbol)
    : symbol_(std::move(symbol)),
      shape_(shape_of(launch)),
      parameters_(parameters_of(launch)),
      module_(module_of(launch)),
      functions_{function_of(launch)} {
    call(driver().cuCtxSynchronize);
}

wire::Message HeldLaunch::answer(wire::Call call, wire::Message& arguments) {
    using wire::Message;
    if (call == wire::Call::save) {
        const auto tolerance = arguments.take<wire::Tolerance>();
        return save(tolerance, arguments.take<std::vector<std::string>>());
    }
    if (call == wire::Call::load) {
        return Message::of(load(arguments.take<std::string>()));
    }
    if (call == wire::Call::compare) {
        return Message::of(written_.value().mismatch());
    }
    auto* const function = functions_.at(arguments.take<std::size_t>());
    if (call == wire::Call::describe) {
        return Message::of(describe(function, arguments.take<int>()));
    }
    const auto shape = arguments.take<wire::Shape>();
    auto parameters = arguments.take<std::vector<std::string>>();
    return Message::of(run(function, shape, std::move(parameters), arguments.take<std::size_t>()));
}

wire::Message HeldLaunch::save(const wire::Tolerance& tolerance,
                               const std::vector<std::string>& variables) {
    std::vector<std::uint64_t> addresses;
    std::vector<std::string> roots = parameters_;
    for (const std::string& name : variables) {
        CUdeviceptr address = 0;
        std::size_t bytes = 0;
        call(driver().cuModuleGetGlobal, &address, &bytes, module_, name.c_str());
        addresses.push_back(address);
        roots.push_back(download(address, bytes));
    }
    Snapshot before =
        reachable_memory(roots, std::numeric_limits<std::uint64_t>::max(), HostMemory::included);
    for (std::size_t index = 0; index < addresses.size(); ++index) {
        if (!contains(before, addresses[index])) {
            before.emplace(addresses[index], std::move(roots[parameters_.size() + index]));
        }
    }
    std::vector<wire::Allocation> allocations;
    for (const auto& [address, bytes] : before) {
        allocations.push_back({address, bytes.size()});
    }

    queue(functions_.front(), shape_, parameters_);
    wait_for_device();
    written_.emplace(std::move(before), helpers_);
    if (!written_->empty()) {
        run(functions_.front(), shape_, parameters_, 1);
        written_->tolerate_differences(tolerance);
    }
    return wire::Message::of(!written_->empty(), addresses, allocations);
}

std::size_t HeldLaunch::load(const std::string& cubin) {
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    call(driver().cuModuleLoadData, &module, cubin.data());
    call(driver().cuModuleGetFunction, &function, module, symbol_.c_str());
    for (const CUfunction_attribute which : {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                             CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT}) {
        if (const int wanted = attribute_of(functions_.front(), which);
            wanted != attribute_of(function, which)) {
            call(driver().cuFuncSetAttribute, function, which, wanted);
        }
    }
    functions_.push_back(function);
    return functions_.size() - 1;
}

wire::FunctionFacts HeldLaunch::describe(CUfunction function, int threads) const {
    wire::FunctionFacts facts{
        .registers = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
        .static_shared = attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
        .local_bytes = attribute_of(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
        .max_threads = attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)};
    if (threads <= facts.max_threads) {
        call(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor, &facts.blocks_per_sm, function,
             threads, std::size_t{shape_.shared_bytes});
    }
    return facts;
}

void HeldLaunch::queue(CUfunction function, const wire::Shape& shape,
                       std::vector<std::string>& parameters) {
    std::vector<void*> pointers;
    pointers.reserve(parameters.size());
    for (std::string& parameter : parameters) {
        pointers.push_back(parameter.data());
    }
    const auto& [grid, block, shared_bytes] = shape;
    call(driver().cuLaunchKernel, function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
         shared_bytes, nullptr, pointers.data(), nullptr);
}

std::vector<double> HeldLaunch::run(CUfunction function, const wire::Shape& shape,
                                    std::vector<std::string> parameters, std::size_t count) {
    while (events_.size() < 2 * count) {
        call(driver().cuEventCreate, &events_.emplace_back(), CU_EVENT_DEFAULT);
    }
    for (std::size_t at = 0; at < count; ++at) {
        written_.value().restore();
        helpers_.queue_pause();
        call(driver().cuEventRecord, events_[2 * at], nullptr);
        queue(function, shape, parameters);
        call(driver().cuEventRecord, events_[2 * at + 1], nullptr);
    }
    wait_for_device();
    std::vector<double> times_us;
    for (std::size_t at = 0; at < count; ++at) {
        float milliseconds = 0;
        call(driver().cuEventElapsedTime, &milliseconds, events_[2 * at], events_[2 * at + 1]);
        times_us.push_back(1000.0 * milliseconds);
    }
    return times_us;
}

}  // namespace warpfit::inject
