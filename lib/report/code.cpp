#include "report/code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "spec/capture.hpp"

namespace warpfit {
namespace {

constexpr std::int64_t shared_without_opt_in = 48 * 1024;

std::string define_lines(const Config& defines) {
    std::string lines;
    for (const auto& [name, value] : defines) {
        lines += fmt::format("#define {} {}\n", name, to_string(value));
    }
    return lines;
}

/// Variables of the device are no parameters of a CUDA or HIP kernel.
std::vector<std::string> parameter_names(const Spec& spec) {
    std::vector<std::string> names;
    for (const Argument& argument : spec.arguments) {
        if (is_parameter(argument, Backend::cuda)) {
            names.push_back(argument.name);
        }
    }
    return names;
}

std::string listed(const Dim3& dim) { return fmt::format("{}, {}, {}", dim.x, dim.y, dim.z); }

std::string opencl_launch(const Spec& spec, const Launch& launch) {
    std::string text;
    for (std::size_t place = 0; place < spec.arguments.size(); ++place) {
        if (std::holds_alternative<LocalArgument>(spec.arguments[place].what)) {
            text +=
                fmt::format("clSetKernelArg(kernel, {}, {}, NULL);\n", place, launch.shared_bytes);
        }
    }
    const Dim3& block = launch.block;
    const Dim3 global = work_items(launch);
    return text + fmt::format(
                      "size_t global[] = {{{}}}, local[] = {{{}}};\n"
                      "clEnqueueNDRangeKernel(queue, kernel, 3, NULL, global, local, 0, "
                      "NULL, NULL);",
                      listed(global), listed(block));
}

std::string chevron_launch(const Spec& spec, Backend backend, const Trial& winner) {
    const Launch& launch = winner.launch;
    // A series may be on a back end for which the spec has no source.
    const std::string& entry =
        spec.entry.contains(backend) ? spec.entry.at(backend) : spec.entry.begin()->second;
    std::string text;
    const auto set = [&](std::string_view attribute, std::int64_t value) {
        text += fmt::format("cudaFuncSetAttribute({}, cudaFuncAttribute{}, {});\n", entry,
                            attribute, value);
    };
    if (backend == Backend::cuda &&
        launch.shared_bytes + winner.resources.static_shared > shared_without_opt_in) {
        set("MaxDynamicSharedMemorySize", launch.shared_bytes);
    }
    if (backend == Backend::cuda && launch.carveout_percent >= 0) {
        set("PreferredSharedMemoryCarveout", launch.carveout_percent);
    }
    return text + fmt::format("dim3 grid({}), block({});\n{}<<<grid, block, {}, stream>>>({});",
                              listed(launch.grid), listed(launch.block), entry, launch.shared_bytes,
                              fmt::join(parameter_names(spec), ", "));
}

std::string client_launch(const Spec& spec, Backend backend) {
    const bool opencl = backend == Backend::opencl;
    const auto& axes = spec.rules.formulas().axes;
    std::vector<std::string> quoted;
    quoted.reserve(axes.size());
    for (const std::string& axis : axes) {
        quoted.push_back('"' + axis + '"');
    }
    std::vector<std::string> arguments = {fmt::format("{{{}}}", fmt::join(axes, ", "))};
    for (const Argument& argument : spec.arguments) {
        // The client sets local memory by itself, and copies the device's variables.
        if (is_parameter(argument, Backend::cuda) || is_variable(argument, Backend::cuda)) {
            arguments.push_back(argument.name);
        }
    }
    return fmt::format(
        "warpfit::Client client;\nauto kernel = client.kernel(\"{}\", {{{}}}{});\n"
        "kernel.launch({}, {});",
        spec.name, fmt::join(quoted, ", "), opencl ? ", {.opencl_queue = queue}" : "",
        opencl ? "queue" : "stream", fmt::join(arguments, ", "));
}

}  // namespace

std::vector<Snippet> code_to_copy(const std::optional<Spec>& spec, Backend backend,
                                  const Trial& winner) {
    if (!spec) {
        return {{"The winning config", define_lines(winner.config)}};
    }
    const Launch& launch = winner.launch;
    if (spec->captured) {
        const std::string title = skipped_work_warning(*spec, launch)
                                      ? "Advice that may skip work, checked on this one input only"
                                      : "Advice, checked on this one input only";
        return {
            {title,
             define_lines(spec->rules.defines_of(winner.config)) +
                 fmt::format("dim3 grid({}), block({});  // with {} bytes of dynamic shared memory",
                             listed(launch.grid), listed(launch.block), launch.shared_bytes)}};
    }
    if (!spec->alternatives.empty()) {
        return {
            {"At any size, the plan names the alternative and its parameters",
             fmt::format(
                 "warpfit::Client client;\nauto pipeline = client.kernel(\"{0}\", {{\"{1}\"}});\n"
                 "auto plan = pipeline.plan({{{2}}});  // here, plan->config() is {3}",
                 spec->name, fmt::join(spec->rules.formulas().axes, "\", \""),
                 fmt::join(spec->rules.formulas().axes, ", "), to_string(winner.config))}};
    }
    std::vector<Snippet> snippets;
    // The `<<<...>>>` syntax cannot ask for a cluster or a cooperative launch; the client can.
    if (launch.cluster.volume() == 1 && !launch.cooperative) {
        snippets.push_back(
            {"At this size, on this device",
             define_lines(spec->rules.defines_of(winner.config)) +
                 (backend == Backend::opencl ? opencl_launch(*spec, launch)
                                             : chevron_launch(*spec, backend, winner))});
    }
    snippets.push_back({compares_output(*spec) ? "At any size, through the client"
                                               : "Once it is pinned, through the client",
                        client_launch(*spec, backend)});
    return snippets;
}

std::vector<Snippet> changes_to_make(const Config& winner, const Config& original) {
    std::string lines;
    for (const auto& [name, value] : original) {
        if (const auto won = winner.find(name); won != winner.end() && won->second != value) {
            lines += fmt::format("{}={} in place of {}\n", name, to_string(won->second),
                                 to_string(value));
        }
    }
    if (lines.empty()) {
        return {};
    }
    return {{"Advice for the program's launch, checked on this one input only", lines}};
}

}  // namespace warpfit
