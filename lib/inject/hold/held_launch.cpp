#include "hold/held_launch.hpp"

#include "replay/variant_function.hpp"

namespace warpfit::inject {

HeldLaunch::HeldLaunch(const LaunchCall& launch, std::string symbol)
    : symbol_(std::move(symbol)),
      shape_(shape_of(launch.config)),
      parameters_(parameters_of(launch.function, launch.parameters)),
      module_(module_of(launch.function)),
      functions_{function_of(launch.function)} {}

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
        return Message::of(replay_.value().written().mismatch());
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
    const std::vector<wire::Allocation> places = variables_of(module_, variables);
    Replay& replay = replay_.emplace(parameters_, places, HostMemory::included);
    queue(functions_.front(), shape_, parameters_);
    replay.take_output();
    if (!replay.written().empty()) {
        run(functions_.front(), shape_, parameters_, 1);
        replay.written().tolerate_differences(tolerance);
    }
    return wire::Message::of(!replay.written().empty(), places, replay.allocations());
}

std::size_t HeldLaunch::load(const std::string& cubin) {
    functions_.push_back(load_variant(cubin, symbol_, settings_of(functions_.front())));
    return functions_.size() - 1;
}

wire::FunctionFacts HeldLaunch::describe(CUfunction function, int threads) const {
    return {.registers = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
            .static_shared = attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
            .local_bytes = attribute_of(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
            .max_threads = attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            .blocks_per_sm = blocks_per_sm(function, threads, shape_.shared_bytes)};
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
    return replay_.value().run([&] { queue(function, shape, parameters); }, count);
}

}  // namespace warpfit::inject
