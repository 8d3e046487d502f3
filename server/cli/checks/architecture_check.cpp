#include <algorithm>

#include "baseline/regression.hpp"
#include "check/dry_run.hpp"
#include "checks/spec_checks.hpp"
#include "occupancy/architecture.hpp"

namespace warpfit::cli {
namespace {

/// Whether a dry run for the architecture compiles what this class of device ran.
bool is_gpu_of(const std::string& device, const Architecture& architecture) {
    if (device.find('/') == std::string::npos) {
        return false;
    }
    const DeviceClass kind = parse_device_key(device);
    return find_architecture(kind.architecture) == &architecture &&
           kind.backend == (architecture.vendor == Vendor::nvidia ? Backend::cuda : Backend::hip);
}

CheckCase compiled_case(const CheckRequest& request, const std::string& architecture,
                        CheckCase checked, const Config& config) {
    const auto compile = [&](const Config& each) {
        return dry_trial(request.spec, architecture, checked.found.size, each, request.stop);
    };
    const Trial trial = compile(config);
    checked.found.config = config;
    checked.found.resources = resources_of(trial);
    if (!checked.found.resources) {
        checked.failures.push_back(broken_config(request.spec, trial));
    } else if (const auto& expected = checked.expected) {
        const bool other_config =
            expected->config != config && fits_spec(request.spec, expected->config);
        judge_resources(checked,
                        other_config ? resources_of(compile(expected->config)) : std::nullopt);
    }
    return checked;
}

}  // namespace

std::vector<CheckCase> check_architecture(const CheckRequest& request,
                                          const std::string& architecture) {
    const Spec& spec = request.spec;
    if (const auto why = why_no_dry_run(spec, architecture)) {
        return {{.found = {spec.name, architecture},
                 .notes = {*why},
                 .skipped = true,
                 .savable = false}};
    }
    std::vector<CheckCase> cases;
    for (const Size& size : sizes_to_check(request, architecture, {})) {
        cases.push_back(compiled_case(request, architecture, new_case(request, architecture, size),
                                      spec.default_config));
    }
    for (const BaselineEntry& entry : request.baseline) {
        if (entry.kernel == spec.name &&
            is_gpu_of(entry.device, parse_architecture(architecture)) &&
            fits_spec(spec, entry.size) && fits_spec(spec, entry.config) &&
            (request.sizes.empty() || std::ranges::count(request.sizes, entry.size) > 0)) {
            CheckCase checked = new_case(request, entry.device, entry.size);
            checked.found.device = architecture + " for " + entry.device;
            checked.savable = false;
            cases.push_back(compiled_case(request, architecture, std::move(checked), entry.config));
        }
    }
    return cases;
}

}  // namespace warpfit::cli
