#include <algorithm>

#include "calculator/calculator_json.hpp"
#include "calculator/wording.hpp"
#include "occupancy/gpus.hpp"

namespace warpfit::calculator {
namespace {

Json result_json(const Occupancy& occupancy) {
    return {{"blocks_per_sm", occupancy.blocks_per_sm},
            {"occupancy", occupancy.fraction()},
            {"percent", format_percent(occupancy.fraction())}};
}

void add_resources(Json& json, const KernelResources& kernel) {
    json["registers"] = kernel.registers;
    json["static_shared"] = kernel.static_shared;
    json["local_bytes"] = kernel.local_bytes;
    json["spill_bytes"] = kernel.spill_bytes;
}

Json curve_json(const std::vector<CurvePoint>& curve) {
    Json points = Json::array();
    for (const auto& [value, occupancy] : curve) {
        points.emplace_back(result_json(occupancy))["value"] = value;
    }
    return points;
}

Json advice_json(const Advice& advice, const Entry& entry) {
    Json json = {{"kind", advice.kind}, {"text", advice.text}};
    if (advice.changed) {
        json.update(result_json(advice.changed->occupancy()));
        json["block"] = advice.changed->threads();
        json["registers"] = advice.changed->kernel.registers;
        json["shared_bytes"] = advice.changed->shared_bytes();
    }
    if (advice.kind == "resources" && entry.compiled) {
        add_resources(json["compiled"] = result_json(entry.compiled->occupancy),
                      entry.compiled->resources);
    }
    return json;
}

void add_details(Json& json, const Entry& entry, bool curves) {
    for (int index = 0; index < limiter_count; ++index) {
        const auto limiter = static_cast<Limiter>(index);
        if (const int limit = entry.occupancy.limit(limiter); limit != Occupancy::unlimited) {
            json["limits"][to_string(limiter)] = limit;
        }
    }
    json["best_block_sizes"] = best_block_sizes(entry.scenario);
    json["advice"] = Json::array();
    for (const Advice& advice : *entry.advice) {
        json["advice"].push_back(advice_json(advice, entry));
    }
    if (!entry.refusal.empty()) {
        json["refusal"] = entry.refusal;
    }
    if (entry.advice->empty()) {
        json["text"]["conclusion"] = conclusion_text(entry);
    }
    if (curves) {
        json["curves"] = {{"block", curve_json(curve_by_threads(entry.scenario))},
                          {"registers", curve_json(curve_by_registers(entry.scenario))},
                          {"shared_bytes", curve_json(curve_by_shared_bytes(entry.scenario))}};
    }
}

void add_kernel(Json& json, const Entry& entry) {
    const auto& [arch, kernel, launch, max_dynamic_shared] = entry.scenario;
    if (!entry.name.empty()) {
        json["name"] = entry.name;
        json["short_name"] = entry.short_name;
    }
    if (!entry.kernel.symbol.empty()) {
        json["symbol"] = entry.kernel.symbol;
        json["compiled_for"] = entry.kernel.target;
    }
    add_resources(json, kernel);
    json["barriers"] = kernel.barriers;
    json["max_threads"] = kernel.max_threads;
    if (entry.kernel.spills_unknown) {
        json["spills_unknown"] = true;
    }
    if (!entry.kernel.warnings.empty()) {
        json["warnings"] = entry.kernel.warnings;
    }
    if (kernel.required_block.x != 0) {
        json["required_block"] = kernel.required_block;
    }
    if (kernel.required_cluster.x != 0) {
        json["cluster"] = kernel.required_cluster;
    }
    if (arch->vendor == Vendor::amd) {
        json["sgprs"] = kernel.sgprs;
        json["agprs"] = kernel.agprs;
        json["wave_size"] = warp_size(*arch, kernel);
        json["cu_mode"] = arch->has_wgp && kernel.cu_mode;
        json["waves_per_simd"] = waves_per_simd(*arch, kernel, launch);
    }
}

Json entry_json(const Entry& entry, bool curves) {
    Json json = result_json(entry.occupancy);
    add_kernel(json, entry);
    json["arch"] = entry.target.arch->name;
    json["block"] = entry.scenario.threads();
    json["block_source"] = entry.block_source;
    json["block_assumed"] = is_block_assumed(entry);
    json["text"] = {{"place", place_text(entry)},
                    {"block", to_string(entry.scenario.launch.block)},
                    {"block_source", block_source_text(entry)},
                    {"limiters", limiters_text(entry.occupancy)},
                    {"spills", spills_text(entry.kernel)}};
    json["dynamic_shared"] = entry.scenario.launch.shared_bytes;
    json["warps_per_sm"] = entry.occupancy.warps_per_sm;
    json["max_warps_per_sm"] = entry.occupancy.max_warps_per_sm;
    for (const Limiter limiter : entry.occupancy.limiters()) {
        json["limiters"].push_back(to_string(limiter));
    }
    if (const auto reason = why_no_block_fits(entry.scenario)) {
        json["reason"] = *reason;
    }
    if (!entry.target.gpu.empty()) {
        json["gpu"] = entry.target.gpu;
    }
    if (entry.target.sm_count != 0) {
        json["sm_count"] = entry.target.sm_count;
    }
    if (const auto& waves = entry.waves) {
        json["waves"] = {{"count", waves->count},
                         {"blocks_per_wave", waves->blocks_per_wave},
                         {"last_wave_blocks", waves->last_wave_blocks},
                         {"last_wave_waste", waves->last_wave_waste()},
                         {"waste", waves->waste()}};
        json["text"]["waves"] = waves_text(entry);
    }
    if (entry.driver) {
        json["driver"] = {{"blocks_per_sm", entry.driver->blocks_per_sm},
                          {"registers", entry.driver->resources.registers},
                          {"static_shared", entry.driver->resources.static_shared},
                          {"local_bytes", entry.driver->resources.local_bytes}};
    }
    if (entry.advice) {
        add_details(json, entry, curves);
    }
    return json;
}

Json architecture_json(const Architecture& arch) {
    const bool is_amd = arch.vendor == Vendor::amd;
    Json ranges = {{"block", {1, max_block_threads}},
                   {"registers", {1, arch.max_registers}},
                   {"static_shared", {0, default_max_dynamic_shared(arch, {})}},
                   {"dynamic_shared", {0, arch.max_block_shared}}};
    const auto offer = [&](bool applies, const char* name, int low, int high) {
        if (applies) {
            ranges[name] = {low, high};
        }
    };
    offer(!is_amd && arch.max_block_shared > plain_shared_bytes, "max_dynamic_shared", 0,
          arch.max_block_shared);
    offer(arch.carveouts_kib.size() > 1, "carveout", -1, 100);
    offer(!is_amd, "barriers", 0, max_block_barriers);
    offer(arch.max_cluster_blocks > 1, "cluster", 1, arch.max_cluster_blocks);
    offer(arch.sgprs != 0, "sgprs", 0, max_sgprs);
    offer(arch.agprs != AgprFile::none, "agprs", 0, arch.max_registers);
    return {{"name", arch.name},
            {"vendor", is_amd ? "amd" : "nvidia"},
            {"warp_size", arch.warp_size},
            {"max_warps_per_sm", arch.max_warps},
            {"max_blocks_per_sm", arch.max_blocks},
            {"shared_bytes_per_sm", arch.shared_bytes},
            {"has_wgp", arch.has_wgp},
            {"ranges", ranges}};
}

}  // namespace

Json answer_json(const Question& question, const Answer& answer, std::size_t max_entries,
                 std::size_t skipped) {
    Json json;
    if (question.numbers && answer.entries.size() == 1) {
        json = entry_json(answer.entries.front(), question.curves);
    } else {
        json = {{"total_kernels", answer.entries.size()}, {"warnings", answer.warnings}};
        Json& kernels = json["kernels"] = Json::array();
        for (std::size_t index = skipped;
             index < answer.entries.size() && kernels.size() < max_entries; ++index) {
            kernels.push_back(entry_json(answer.entries[index], question.curves));
        }
    }
    for (const Entry& entry : answer.fused) {
        json["fused"].push_back(entry_json(entry, false));
    }
    if (!answer.compilers.empty()) {
        json["compilers"] = answer.compilers;
    }
    json["assumptions"] = assumptions(question, answer.entries);
    json["note"] = caveat;
    return json;
}

Json target_json(const Target& target) {
    const std::string_view arch = target.arch->name;
    if (target.gpu.empty()) {
        return {{"name", std::string(arch) + target.suffix}, {"arch", arch}};
    }
    return {{"name", target.gpu}, {"arch", arch}, {"sm_count", target.sm_count}};
}

Json catalogue_json() {
    Json json;
    for (const Architecture& arch : architectures()) {
        json["architectures"].push_back(architecture_json(arch));
    }
    for (const Gpu& gpu : gpus()) {
        json["gpus"].push_back(
            {{"name", gpu.name}, {"arch", gpu.architecture}, {"sm_count", gpu.sm_count}});
    }
    return json;
}

}  // namespace warpfit::calculator
