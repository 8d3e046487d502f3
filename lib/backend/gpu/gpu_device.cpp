#include "backend_gpu/gpu_device.hpp"

#include <fmt/format.h>

#include <utility>

namespace warpfit {
namespace {

class EventTimer final : public LaunchTimer {
public:
    explicit EventTimer(const gpu::Runtime& runtime) : runtime_(runtime) {}

    void before_launch(gpu::Stream stream) override {
        while (events_.size() < used_ + 2) {
            events_.push_back(runtime_.create_event());
        }
        runtime_.record(events_[used_], stream);
    }

    void after_launch(gpu::Stream stream) override {
        runtime_.record(events_[used_ + 1], stream);
        used_ += 2;
    }

    std::vector<double> collect() override {
        std::vector<double> times;
        for (std::size_t at = 0; at < used_; at += 2) {
            times.push_back(runtime_.elapsed_us(events_[at], events_[at + 1]));
        }
        used_ = 0;
        return times;
    }

private:
    const gpu::Runtime& runtime_;
    std::vector<gpu::Event> events_;
    std::size_t used_ = 0;
};

class NoTimer final : public LaunchTimer {
public:
    void before_launch(gpu::Stream) override {}
    void after_launch(gpu::Stream) override {}
    std::vector<double> collect() override { return {}; }
};

class GpuBuffer final : public Buffer {
public:
    /// Releases the memory through `owner`, if there is one.
    GpuBuffer(gpu::Address address, const gpu::Runtime* owner) : owner_(owner), address_(address) {}
    GpuBuffer(const GpuBuffer&) = delete;
    ~GpuBuffer() override {
        if (owner_ != nullptr) {
            owner_->release(address_);
        }
    }

    static gpu::Address address(const Region& region) {
        return static_cast<const GpuBuffer*>(region.buffer)->address_ + region.offset;
    }

private:
    const gpu::Runtime* owner_;
    gpu::Address address_;
};

class GpuKernel final : public Kernel {
public:
    GpuKernel(const gpu::Runtime& runtime, gpu::Stream stream, const Variant& variant)
        : runtime_(runtime),
          stream_(stream),
          module_(runtime.load_module(variant.binary), Unload{&runtime}),
          function_(runtime.function(module_.get(), variant.symbol)),
          resources_(runtime.resources(function_, variant.resources)),
          globals_(variant.globals) {}

    gpu::Function function() const { return function_; }
    KernelResources resources() const override { return resources_; }

    std::optional<std::vector<std::size_t>> parameter_sizes() const override {
        return runtime_.parameter_sizes(function_);
    }

    int suggested_block(std::int64_t shared_bytes) const override {
        return runtime_.suggested_block(function_, shared_bytes);
    }

    int configure(const Launch& launch) override {
        runtime_.configure(function_, launch);
        return runtime_.blocks_per_sm(function_, launch);
    }

    bool clusters_fit(const Launch& launch) const override {
        return launch.cluster == Dim3{} || runtime_.resident_clusters(function_, launch) > 0;
    }

    void set_variable(const std::string& name, const KernelArgument& value) override {
        const auto* region = std::get_if<Region>(&value);
        const std::size_t bytes = region ? region->bytes : std::get<std::string>(value).size();
        const gpu::Variable variable = find_variable(name, bytes);
        if (region != nullptr) {
            runtime_.copy(variable.address, GpuBuffer::address(*region), bytes, stream_);
        } else {
            runtime_.upload(variable.address, std::get<std::string>(value).data(), bytes, stream_);
        }
        runtime_.synchronize(stream_);
    }

    void read_variable(const std::string& name, const Region& to) override {
        runtime_.copy(GpuBuffer::address(to), find_variable(name, to.bytes).address, to.bytes,
                      stream_);
    }

private:
    gpu::Variable find_variable(const std::string& name, std::size_t bytes) const {
        const auto symbol = globals_.find(name);
        const gpu::Variable variable =
            runtime_.variable(module_.get(), symbol == globals_.end() ? name : symbol->second);
        if (bytes > variable.bytes) {
            throw Failure(fmt::format("argument \"{}\" has {} bytes, but that variable holds {}",
                                      name, bytes, variable.bytes));
        }
        return variable;
    }

    struct Unload {
        const gpu::Runtime* runtime;
        void operator()(gpu::Module module) const { runtime->unload_module(module); }
    };

    const gpu::Runtime& runtime_;
    gpu::Stream stream_;
    std::unique_ptr<gpu::ModuleHandle, Unload> module_;
    gpu::Function function_;
    KernelResources resources_;
    std::map<std::string, std::string> globals_;
};

class GpuDevice final : public Device {
public:
    GpuDevice(const gpu::Runtime& runtime, std::unique_ptr<LaunchTimer> timer,
              std::function<bool()> contended, const MakeAbilities& make_abilities)
        : runtime_(runtime),
          stream_(runtime.create_stream()),
          timer_(std::move(timer)),
          contended_(std::move(contended)),
          abilities_(make_abilities ? make_abilities(stream_) : Abilities()) {}

    std::unique_ptr<Buffer> allocate(std::size_t bytes, bool) override {
        return std::make_unique<GpuBuffer>(runtime_.allocate(bytes), &runtime_);
    }

    std::unique_ptr<Buffer> allocate_at(std::uint64_t address, std::size_t bytes) override {
        required(abilities_.addresses).map(address, bytes);
        return std::make_unique<GpuBuffer>(address, nullptr);
    }

    std::uint64_t address_of(const Region& region) override { return GpuBuffer::address(region); }

    void upload(const Region& to, const void* from) override {
        runtime_.upload(GpuBuffer::address(to), from, to.bytes, stream_);
        runtime_.synchronize(stream_);
    }

    void download(void* to, const Region& from) override {
        runtime_.download(to, GpuBuffer::address(from), from.bytes, stream_);
        runtime_.synchronize(stream_);
    }

    void copy(const Region& to, const Region& from) override {
        runtime_.copy(GpuBuffer::address(to), GpuBuffer::address(from), to.bytes, stream_);
    }

    void fill(const Region& to, std::uint8_t byte) override {
        runtime_.fill(GpuBuffer::address(to), byte, to.bytes, stream_);
    }

    std::unique_ptr<Kernel> load(const Variant& variant) override {
        return std::make_unique<GpuKernel>(runtime_, stream_, variant);
    }

    void launch(Kernel& kernel, const Launch& launch,
                const std::vector<KernelArgument>& arguments) override {
        std::vector<gpu::Address> addresses(arguments.size());
        std::vector<void*> parameters;
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            if (const auto* region = std::get_if<Region>(&arguments[index])) {
                addresses[index] = GpuBuffer::address(*region);
                parameters.push_back(&addresses[index]);
            } else if (const auto* value = std::get_if<std::string>(&arguments[index])) {
                parameters.push_back(const_cast<char*>(value->data()));
            }
        }
        timer_->before_launch(stream_);
        runtime_.launch(static_cast<GpuKernel&>(kernel).function(), launch, stream_,
                        parameters.data());
        timer_->after_launch(stream_);
    }

    std::vector<double> finish(const std::function<void()>& started) override {
        started();
        runtime_.synchronize(stream_);
        return timer_->collect();
    }

    bool contended() override { return contended_(); }
    const Abilities& abilities() const override { return abilities_; }

private:
    const gpu::Runtime& runtime_;
    gpu::Stream stream_;
    std::unique_ptr<LaunchTimer> timer_;
    std::function<bool()> contended_;
    Abilities abilities_;
};

}  // namespace

std::unique_ptr<LaunchTimer> make_event_timer(const gpu::Runtime& runtime) {
    return std::make_unique<EventTimer>(runtime);
}

std::unique_ptr<LaunchTimer> make_no_timer() { return std::make_unique<NoTimer>(); }

std::unique_ptr<Device> open_gpu_device(const gpu::Runtime& runtime, int ordinal,
                                        std::unique_ptr<LaunchTimer> timer,
                                        std::function<bool()> contended,
                                        const MakeAbilities& make_abilities) {
    runtime.use_device(ordinal);
    return std::make_unique<GpuDevice>(runtime, std::move(timer), std::move(contended),
                                       make_abilities);
}

const gpu::Runtime& require_runtime(const gpu::LoadedRuntime& loaded) {
    if (loaded.runtime == nullptr) {
        throw Failure(loaded.problem);
    }
    return *loaded.runtime;
}

std::vector<DeviceInfo> describe_all(const gpu::Runtime& runtime) {
    std::vector<DeviceInfo> devices(runtime.device_count());
    for (std::size_t ordinal = 0; ordinal < devices.size(); ++ordinal) {
        devices[ordinal] = runtime.describe(static_cast<int>(ordinal));
    }
    return devices;
}

}  // namespace warpfit
