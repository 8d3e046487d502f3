#include "warpfit/occupancy.hpp"

#include "base/error.hpp"
#include "base/mapped_file.hpp"
#include "binary/binary.hpp"
#include "occupancy/advice.hpp"
#include "occupancy/gpus.hpp"

namespace warpfit::calc {
namespace {

KernelResources resources_of(const Kernel& kernel) {
    return {.registers = kernel.registers,
            .static_shared = kernel.static_shared,
            .spill_bytes = kernel.spill_bytes,
            .barriers = kernel.barriers,
            .max_threads = kernel.max_threads,
            .sgprs = kernel.sgprs,
            .agprs = kernel.agprs,
            .wave_size = kernel.wave_size,
            .cu_mode = kernel.cu_mode};
}

Scenario scenario_of(const void* model, const Kernel& kernel, const Launch& launch) {
    Scenario scenario{static_cast<const Architecture*>(model),
                      resources_of(kernel),
                      {.grid = {launch.grid_blocks},
                       .block = {launch.threads},
                       .shared_bytes = launch.dynamic_shared,
                       .cluster = {launch.cluster_blocks},
                       .carveout_percent = launch.carveout_percent}};
    scenario.max_dynamic_shared = launch.max_dynamic_shared.value_or(
        default_max_dynamic_shared(*scenario.arch, scenario.kernel));
    return scenario;
}

}  // namespace

std::string Target::look_up(std::string_view name) {
    model_ = find_architecture(name);
    if (model_ != nullptr) {
        return {};
    }
    try {
        const bool names_architecture = name.starts_with("sm_") || name.starts_with("gfx");
        const Gpu gpu = names_architecture ? Gpu{.architecture = name} : parse_gpu(name);
        model_ = &parse_architecture(gpu.architecture);
        sm_count_ = gpu.sm_count;
        return {};
    } catch (const InputError& error) {
        return error.what();
    }
}

std::string_view Target::architecture() const noexcept {
    return static_cast<const Architecture*>(model_)->name;
}

Occupancy Target::occupancy(const Kernel& kernel, const Launch& launch) const noexcept {
    const auto found = scenario_of(model_, kernel, launch).occupancy();
    return {found.blocks_per_sm, found.warps_per_sm, found.max_warps_per_sm};
}

Explanation Target::explain(const Kernel& kernel, const Launch& launch) const {
    const Scenario scenario = scenario_of(model_, kernel, launch);
    Explanation explanation{.reason = why_no_block_fits(scenario).value_or(""),
                            .best_block_sizes = best_block_sizes(scenario)};
    for (const Limiter limiter : scenario.occupancy().limiters()) {
        explanation.limiters.emplace_back(to_string(limiter));
    }
    for (const Advice& advice : advise(scenario, launch.grid_blocks > 0 ? sm_count_ : 0)) {
        explanation.advice.push_back(advice.text);
    }
    return explanation;
}

std::string detail::read_kernels(const std::string& path, std::vector<NamedKernel>& kernels) {
    try {
        for (const CompiledKernel& found : read_binary(MappedFile(path).bytes(), path).kernels) {
            const KernelResources& uses = found.resources;
            kernels.push_back(
                {demangle(found.symbol),
                 found.target,
                 {uses.registers, uses.static_shared, uses.barriers, uses.max_threads,
                  uses.spill_bytes, uses.sgprs, uses.agprs, uses.wave_size, uses.cu_mode}});
        }
        return {};
    } catch (const std::exception& error) {
        return error.what();
    }
}

}  // namespace warpfit::calc
