#pragma once

#include <fmt/format.h>

#include <bit>

#include "driver/entry.hpp"
#include "driver/runtime.hpp"

namespace warpfit::gpu {

/// The calls in which HIP mirrors CUDA's driver API. `Api` has each vendor's function under one
/// name, with its types and constants.
template <class Api>
class MirroredRuntime : public Runtime {
public:
    explicit MirroredRuntime(const Api& api) : api_(api) {}

    int device_count() const override {
        int count = 0;
        call(api_.device_count, &count);
        return count;
    }

    Module load_module(const std::string& image) const override {
        typename Api::Module module = nullptr;
        call(api_.load_module, &module, image.c_str());
        return reinterpret_cast<Module>(module);
    }

    void unload_module(Module module) const noexcept override {
        static_cast<void>(api_.unload_module.pointer(native(module)));
    }

    Function function(Module module, const std::string& symbol) const override {
        typename Api::Function function = nullptr;
        call(api_.get_function, &function, native(module), symbol.c_str());
        return reinterpret_cast<Function>(function);
    }

    Variable variable(Module module, const std::string& symbol) const override {
        typename Api::Pointer pointer{};
        std::size_t bytes = 0;
        call(api_.get_global, &pointer, &bytes, native(module), symbol.c_str());
        return {std::bit_cast<Address>(pointer), bytes};
    }

    KernelResources resources(Function function, KernelResources known) const override {
        if (known.registers == 0 || Api::counts_registers_as_we_do) {
            known.registers = attribute(function, Api::registers);
        }
        known.static_shared = attribute(function, Api::static_shared);
        known.local_bytes = attribute(function, Api::local_bytes);
        known.max_threads = attribute(function, Api::max_threads);
        return known;
    }

    int blocks_per_sm(Function function, const Launch& launch) const override {
        int blocks = 0;
        call(api_.active_blocks, &blocks, native(function), static_cast<int>(launch.block.volume()),
             static_cast<std::size_t>(launch.shared_bytes));
        return blocks;
    }

    Address allocate(std::size_t bytes) const override {
        typename Api::Pointer pointer{};
        call(api_.allocate, &pointer, bytes);
        return std::bit_cast<Address>(pointer);
    }

    void release(Address address) const noexcept override {
        static_cast<void>(api_.release.pointer(native(address)));
    }

    void upload(Address to, const void* from, std::size_t bytes, Stream stream) const override {
        call(api_.upload, native(to), from, bytes, native(stream));
    }

    void download(void* to, Address from, std::size_t bytes, Stream stream) const override {
        call(api_.download, to, native(from), bytes, native(stream));
    }

    void copy(Address to, Address from, std::size_t bytes, Stream stream) const override {
        call(api_.copy, native(to), native(from), bytes, native(stream));
    }

    void fill(Address to, std::uint8_t byte, std::size_t bytes, Stream stream) const override {
        call(api_.fill, native(to), byte, bytes, native(stream));
    }

    Stream create_stream() const override {
        typename Api::Stream stream = nullptr;
        call(api_.create_stream, &stream, 0U);
        return reinterpret_cast<Stream>(stream);
    }

    void synchronize(Stream stream) const override { call(api_.synchronize, native(stream)); }

    bool is_capturing(Stream stream) const override {
        typename Api::CaptureStatus status{};
        call(api_.is_capturing, native(stream), &status);
        return status != typename Api::CaptureStatus{};
    }

    Event create_event() const override {
        typename Api::Event event = nullptr;
        call(api_.create_event, &event, 0U);
        return reinterpret_cast<Event>(event);
    }

    void record(Event event, Stream stream) const override {
        call(api_.record, native(event), native(stream));
    }

    double elapsed_us(Event start, Event end) const override {
        float milliseconds = 0;
        call(api_.elapsed, &milliseconds, native(start), native(end));
        return 1000.0 * milliseconds;
    }

protected:
    const Api& api() const { return api_; }

    template <class Entry, class... Arguments>
    void call(const Entry& entry, Arguments... arguments) const {
        if (const auto result = entry.pointer(arguments...); result != Api::success) {
            throw Failure(fmt::format("{}: {}", entry.name, api_.explain(result)));
        }
    }

    int attribute(Function function, typename Api::FunctionAttribute which) const {
        int value = 0;
        call(api_.function_attribute, &value, which, native(function));
        return value;
    }

    /// A launch through the entry point that both vendors have, which takes no attributes.
    template <class Entry, class... Extra>
    void launch_with(const Entry& entry, Function function, const Launch& launch, Stream stream,
                     void** parameters, Extra... extra) const {
        const auto narrow = [](std::int64_t value) { return static_cast<unsigned>(value); };
        call(entry, native(function), narrow(launch.grid.x), narrow(launch.grid.y),
             narrow(launch.grid.z), narrow(launch.block.x), narrow(launch.block.y),
             narrow(launch.block.z), narrow(launch.shared_bytes), native(stream), parameters,
             extra...);
    }

    static auto native(Module handle) { return reinterpret_cast<typename Api::Module>(handle); }
    static auto native(Function handle) { return reinterpret_cast<typename Api::Function>(handle); }
    static auto native(Stream handle) { return reinterpret_cast<typename Api::Stream>(handle); }
    static auto native(Event handle) { return reinterpret_cast<typename Api::Event>(handle); }
    static auto native(Address address) { return std::bit_cast<typename Api::Pointer>(address); }

private:
    Api api_;
};

/// Runs `load`, which returns a runtime or throws the reason why there is none.
template <class Load>
LoadedRuntime try_loading(Load load) {
    try {
        return {.runtime = load()};
    } catch (const Failure& failure) {
        return {.problem = failure.what()};
    }
}

}  // namespace warpfit::gpu
