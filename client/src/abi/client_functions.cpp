// The functions of client.h: they check what C callers pass, and keep exceptions on this side.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "abi/boundary.hpp"
#include "abi/options.hpp"
#include "base/text.hpp"
#include "plans/session.hpp"

using namespace warpfit;
using namespace warpfit::client;

namespace {

std::chrono::milliseconds refresh_interval(std::int32_t given) {
    const std::string text = given != 0
                                 ? std::to_string(given)
                                 : std::string(trim(environment_variable("WARPFIT_REFRESH_MS")));
    int milliseconds = text.empty() ? 1000 : 0;
    const char* end = text.data() + text.size();
    require(std::from_chars(text.data(), end, milliseconds).ptr == end && milliseconds >= 10,
            "refresh_ms and WARPFIT_REFRESH_MS must be a whole number, from 10");
    return std::chrono::milliseconds(milliseconds);
}

Settings settings_of(const warpfit_client_options& options) {
    Settings settings{.url = text_of(options.url),
                      .token = text_of(options.token),
                      .bundle = text_of(options.bundle),
                      .refresh = refresh_interval(options.refresh_ms),
                      .frozen = options.frozen != 0 || is_switched_on("WARPFIT_FROZEN")};
    if (settings.bundle.empty() && settings.url.empty()) {
        settings.bundle = environment_variable("WARPFIT_BUNDLE");
    }
    return settings;
}

KernelRequest request_of(const warpfit_kernel_options& options) {
    KernelRequest request{.name = {.kernel = text_of(options.name), .hash = text_of(options.hash)}};
    require(!request.name.kernel.empty(), "a kernel needs a name");
    require(options.axis_count <= max_plan_axes, "a kernel has at most 16 axes");
    require(options.axes != nullptr || options.axis_count == 0, "axes is null");
    require(options.defines != nullptr || options.define_count == 0, "defines is null");
    for (const char* axis : std::span(options.axes, options.axis_count)) {
        request.axes.push_back(text_of(axis));
    }
    for (const warpfit_define& define : std::span(options.defines, options.define_count)) {
        require(request.defines.emplace(text_of(define.name), text_of(define.value)).second,
                "a define is given twice");
    }
    request.device = find_device(text_of(options.device), options.opencl_queue);
    request.name.device_key = request.device.device_class.key();
    return request;
}

bool is_size_of(const warpfit_kernel* kernel, const std::int64_t* size, std::size_t axis_count) {
    return kernel != nullptr && axis_count == kernel->resolved.request().axes.size() &&
           (size != nullptr || axis_count == 0);
}

constexpr const char* wrong_size = "a size needs a kernel, and one extent for each of its axes";

void deliver(const warpfit_plan& found, warpfit_plan& plan) {
    const std::size_t struct_size = plan.struct_size;
    plan = found;
    plan.struct_size = struct_size;
}

void add_opencl_sizes(warpfit_plan& plan) {
    for (int axis = 0; axis < 3; ++axis) {
        plan.local_size[axis] = plan.block[axis];
        plan.global_size[axis] =
            std::size_t{plan.grid[axis]} * plan.block[axis] - plan.trimmed[axis];
    }
}

Launch launch_of(const warpfit_plan& plan) {
    const auto dim = [](const std::uint32_t (&axes)[3]) { return Dim3{axes[0], axes[1], axes[2]}; };
    return {dim(plan.grid),
            dim(plan.block),
            plan.shared_bytes,
            dim(plan.cluster),
            plan.carveout_percent,
            plan.cooperative != 0,
            {plan.trimmed[0], plan.trimmed[1], plan.trimmed[2]}};
}

void enqueue(const warpfit_kernel& kernel, const warpfit_plan& plan, void* stream, ExtentSpan size,
             Arguments arguments) {
    const warpfit_config& config = *plan.config;
    const Signature& signature = *config.signature;
    signature.check(arguments);
    if (signature.is_plain()) {
        config.variant->launch({stream, launch_of(plan), signature, arguments, {}});
    } else {
        const BoundArguments bound =
            signature.bind(arguments, kernel.resolved.size_of(size), config.config);
        config.variant->launch(
            {stream, launch_of(plan), signature, bound.arguments, bound.variable_bytes});
    }
}

}  // namespace

warpfit_status warpfit_client_open(const warpfit_client_options* options, warpfit_client** client) {
    return guarded([&] {
        require(client != nullptr, "client is null");
        *client = nullptr;
        *client = new warpfit_client(settings_of(read_options(options)));
    });
}

void warpfit_client_close(warpfit_client* client) { delete client; }

warpfit_status warpfit_client_wait_ready(warpfit_client* client, std::int64_t timeout_ms) {
    return guarded([&] {
        require(client != nullptr, "client is null");
        client->wait_ready(std::chrono::milliseconds(timeout_ms));
    });
}

warpfit_status warpfit_kernel_open(warpfit_client* client, const warpfit_kernel_options* options,
                                   warpfit_kernel** kernel) {
    return guarded([&] {
        require(client != nullptr && kernel != nullptr, "client or kernel is null");
        *kernel = nullptr;
        *kernel = &client->open(request_of(read_options(options)));
    });
}

const char* warpfit_kernel_device(const warpfit_kernel* kernel) {
    return kernel != nullptr ? kernel->resolved.request().name.device_key.c_str() : "";
}

warpfit_status warpfit_kernel_plan(warpfit_kernel* kernel, const std::int64_t* size,
                                   std::size_t axis_count, warpfit_plan* plan) {
    if (!is_size_of(kernel, size, axis_count) || plan == nullptr ||
        plan->struct_size < sizeof *plan) {
        return WARPFIT_INVALID;
    }
    if (!kernel->resolved.recall({size, axis_count}, Code::applications, *plan)) {
        deliver(kernel->client.decide(*kernel, {size, axis_count}), *plan);
    }
    add_opencl_sizes(*plan);
    return plan->config != nullptr ? WARPFIT_OK : WARPFIT_NO_PLAN;
}

const char* warpfit_kernel_explain(warpfit_kernel* kernel, const std::int64_t* size,
                                   std::size_t axis_count) {
    guarded([&] {
        require(is_size_of(kernel, size, axis_count), wrong_size);
        leave_message(kernel->client.explain(*kernel, {size, axis_count}, Code::applications));
    });
    return warpfit_last_error();
}

const char* warpfit_config_text(const warpfit_config* config) {
    return config != nullptr ? config->text.c_str() : "";
}

const char* warpfit_config_value(const warpfit_config* config, const char* name) {
    if (config == nullptr || name == nullptr) {
        return nullptr;
    }
    const auto found = config->values.find(name);
    return found != config->values.end() ? found->second.c_str() : nullptr;
}

warpfit_status warpfit_kernel_launch(warpfit_kernel* kernel, void* stream, const std::int64_t* size,
                                     std::size_t axis_count, const warpfit_argument* arguments,
                                     std::size_t argument_count, warpfit_plan* used) {
    return guarded([&] {
        require(is_size_of(kernel, size, axis_count), wrong_size);
        require(arguments != nullptr || argument_count == 0, "arguments is null");
        require(used == nullptr || used->struct_size >= sizeof *used, "set the plan's struct_size");
        const ExtentSpan extents(size, axis_count);
        warpfit_plan plan{};
        if (!kernel->resolved.recall(extents, Code::served, plan) || plan.config == nullptr) {
            plan = kernel->client.decide_launch(*kernel, extents);
        }
        enqueue(*kernel, plan, stream, extents, {arguments, argument_count});
        if (used != nullptr) {
            add_opencl_sizes(plan);
            deliver(plan, *used);
        }
    });
}
