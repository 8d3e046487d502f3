#include <fmt/format.h>

#include <array>
#include <cstring>
#include <set>

#include "base/error.hpp"
#include "launch/served_variant.hpp"

namespace warpfit::client {
namespace {

constexpr std::size_t max_parameters = 256;

/// A copy that is never freed, since a graph may outlive the caller's value and the client.
const char* kept_for_graphs(std::string_view value) {
    static std::mutex mutex;
    static auto& kept = *new std::set<std::string>;
    const std::scoped_lock lock(mutex);
    return kept.emplace(value).first->data();
}

/// Modules are never unloaded: a stream or a graph may still hold their kernels.
class GpuVariant final : public ServedVariant {
public:
    GpuVariant(Variant variant, TargetDevice device)
        : variant_(std::move(variant)), device_(std::move(device)) {}

    void launch(const LaunchCall& call) override {
        const Instance& instance = instance_for(call.launch);
        auto* stream = static_cast<gpu::Stream>(call.stream);
        std::array<void*, max_parameters> parameters;
        std::size_t count = 0;
        for (std::size_t index = 0; index < call.arguments.size(); ++index) {
            if (!call.signature.is_plain() && call.signature.shapes()[index].variable) {
                set_variable(instance, call, index);
            } else {
                parameters.at(count++) = const_cast<void*>(call.arguments[index].value);
            }
        }
        instance.runtime.launch(instance.function, call.launch, stream, parameters.data());
    }

private:
    /// The carve-out is a state of the function, so each value of it gets a module of its own.
    struct Instance {
        const gpu::Runtime& runtime;
        std::uint64_t context;
        int carveout_percent;
        gpu::Module module;
        gpu::Function function;
        std::unique_ptr<Instance> older;
        std::atomic<std::int64_t> shared_allowed = -1;
        std::atomic<std::int64_t> cluster_allowed = 0;
    };

    Instance* find(const Launch& launch) const {
        Instance* instance = newest_.load(std::memory_order_acquire);
        const std::uint64_t context = instance != nullptr ? instance->runtime.current_context() : 0;
        while (instance != nullptr && (instance->context != context ||
                                       instance->carveout_percent != launch.carveout_percent)) {
            instance = instance->older.get();
        }
        return instance;
    }

    const Instance& instance_for(const Launch& launch) {
        const std::int64_t cluster = launch.cluster.x * launch.cluster.y * launch.cluster.z;
        Instance* instance = find(launch);
        if (instance != nullptr && launch.shared_bytes <= instance->shared_allowed &&
            cluster <= instance->cluster_allowed) {
            return *instance;
        }
        const std::scoped_lock lock(loading_);
        const gpu::Runtime& runtime = runtime_of(device_.device_class.backend);
        if (runtime.current_context() == 0) {
            runtime.use_device(device_.ordinal);
        }
        instance = find(launch);
        if (instance == nullptr) {
            instance = load(runtime, launch);
        }
        runtime.configure(instance->function, launch);
        instance->shared_allowed = std::max(instance->shared_allowed.load(), launch.shared_bytes);
        instance->cluster_allowed = std::max(instance->cluster_allowed.load(), cluster);
        return *instance;
    }

    Instance* load(const gpu::Runtime& runtime, const Launch& launch) {
        require_class(runtime.describe(runtime.current_device().value()).device_class, device_);
        const gpu::Module module = runtime.load_module(variant_.binary);
        const gpu::Function function = runtime.function(module, variant_.symbol);
        // NOLINTNEXTLINE(modernize-make-unique): an aggregate.
        instances_.reset(new Instance{runtime, runtime.current_context(), launch.carveout_percent,
                                      module, function, std::move(instances_)});
        newest_.store(instances_.get(), std::memory_order_release);
        return instances_.get();
    }

    void set_variable(const Instance& instance, const LaunchCall& call, std::size_t index) const {
        const ArgumentShape& shape = call.signature.shapes()[index];
        const auto symbol = variant_.globals.find(shape.name);
        const gpu::Variable variable = instance.runtime.variable(
            instance.module, symbol == variant_.globals.end() ? shape.name : symbol->second);
        const bool is_array = !shape.count.empty();
        const std::size_t bytes = is_array ? call.variable_bytes[index] : shape.bytes;
        if (bytes > variable.bytes) {
            throw InputError(fmt::format("{} needs {} bytes at this size, but the variable has {}",
                                         shape.name, bytes, variable.bytes));
        }
        auto* stream = static_cast<gpu::Stream>(call.stream);
        if (is_array) {
            gpu::Address from = 0;
            std::memcpy(&from, call.arguments[index].value, sizeof from);
            instance.runtime.copy(variable.address, from, bytes, stream);
            return;
        }
        const auto* value = static_cast<const char*>(call.arguments[index].value);
        if (instance.runtime.is_capturing(stream)) {
            value = kept_for_graphs({value, bytes});
        }
        instance.runtime.upload(variable.address, value, bytes, stream);
    }

    Variant variant_;
    TargetDevice device_;
    std::mutex loading_;
    std::unique_ptr<Instance> instances_;
    std::atomic<Instance*> newest_ = nullptr;
};

}  // namespace

void require_class(const DeviceClass& found, const TargetDevice& resolved) {
    if (found.key() != resolved.device_class.key()) {
        throw InputError(fmt::format(
            "the kernel was resolved for {}, but this launch is on {}; resolve it once for each "
            "device",
            resolved.device_class.key(), found.key()));
    }
}

std::unique_ptr<ServedVariant> gpu_variant(Variant variant, const TargetDevice& device) {
    return std::make_unique<GpuVariant>(std::move(variant), device);
}

}  // namespace warpfit::client
