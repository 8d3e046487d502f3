#include "calculator_local/driver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "worker/devices.hpp"

namespace warpfit::calculator {
namespace {

/// This kernel needs more registers than any limit allows, so the compiler gives it exactly
/// `max_registers`.
constexpr const char* stand_in_source = R"(
extern "C" __global__ void stand_in(volatile float* values) {
    float live[REGISTERS];
#pragma unroll
    for (int k = 0; k < REGISTERS; ++k) live[k] = values[k];
#if SHARED > 0
    __shared__ volatile char staged[SHARED];
    staged[threadIdx.x % SHARED] = 1;
#endif
#if BARRIERS > 0
    asm volatile("bar.sync %0;" ::"n"(BARRIERS - 1));
#endif
#pragma unroll
    for (int k = 0; k < REGISTERS; ++k) values[k] = live[REGISTERS - 1 - k];
})";

/// A driver's occupancy API takes a compiled kernel, so this compiles one with the given registers,
/// shared memory and barriers.
Variant stand_in(Worker& worker, const Entry& entry) {
    const KernelResources& wanted = entry.kernel.resources;
    const Architecture& arch = *entry.target.arch;
    if (arch.vendor != Vendor::nvidia || wanted.registers > arch.max_registers) {
        throw Failure("no kernel with exactly these numbers can be built");
    }
    const Compiled compiled =
        worker.compile({.target = {Backend::cuda, std::string(arch.name)},
                        .file = "stand_in.cu",
                        .files = {{"stand_in.cu", stand_in_source}},
                        .entry = "stand_in",
                        .defines = {{"REGISTERS", std::int64_t{std::max(wanted.registers, 1)}},
                                    {"SHARED", wanted.static_shared},
                                    {"BARRIERS", std::int64_t{wanted.barriers}}},
                        .max_registers = wanted.registers});
    if (!compiled.variant) {
        throw Failure("a kernel with these numbers does not compile: " + compiled.log);
    }
    return *compiled.variant;
}

Variant variant_of(const KernelFile& file, const CompiledKernel& kernel) {
    Variant variant{
        .binary = file.code_of(kernel), .symbol = kernel.symbol, .resources = kernel.resources};
    if (variant.binary.empty()) {
        throw Failure("a log holds no code to load");
    }
    return variant;
}

void warn_once(Answer& answer, const std::string& warning) {
    if (std::ranges::find(answer.warnings, warning) == answer.warnings.end()) {
        answer.warnings.push_back(warning);
    }
}

}  // namespace

DeviceInfo find_gpu(const std::string& name) {
    const std::string backend = lower_case(name.substr(0, name.find_first_of(":/")));
    if (backend != "cuda" && backend != "hip") {
        throw InputError(fmt::format("--device: \"{}\" is not like cuda:0 or hip:0{}", name,
                                     backend == "opencl" ? "; OpenCL has no occupancy API" : ""));
    }
    const DeviceList found = Worker().devices(parse_backend(backend));
    if (found.devices.empty()) {
        throw InputError(fmt::format("there is no device \"{}\": {}", name, found.problem));
    }
    return choose_device(found.devices, name);
}

std::optional<DeviceInfo> first_gpu(Backend backend) {
    const DeviceList found = Worker().devices(backend);
    return found.devices.empty() ? std::nullopt : std::optional(found.devices.front());
}

Target model_target(const DeviceInfo& device) {
    const DeviceClass& kind = device.device_class;
    return {&parse_architecture(kind.architecture), kind.model, kind.sm_count};
}

void ask_driver(const DeviceInfo& device, const KernelFile* file, Answer& answer) {
    Worker worker;
    worker.choose_device(device, Timer::events);
    for (Entry& entry : answer.entries) {
        if (!entry.advice || entry.target.gpu != device.device_class.model) {
            continue;
        }
        const Scenario& scenario = entry.scenario;
        try {
            const Inspection seen = worker.inspect(
                file != nullptr ? variant_of(*file, entry.kernel) : stand_in(worker, entry),
                scenario.launch);
            entry.driver = {seen.resources, seen.blocks_per_sm};
        } catch (const WorkerLost&) {
            throw;
        } catch (const Failure& failure) {
            warn_once(answer, fmt::format("the driver gave no answer: {}", failure.what()));
        }
        if (entry.driver && scenario.launch.shared_bytes > scenario.max_dynamic_shared) {
            warn_once(answer, "the driver's answer is with the opt-in to more shared memory");
        }
    }
}

}  // namespace warpfit::calculator
