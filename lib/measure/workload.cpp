#include "measure/workload.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <ranges>

#include "base/error.hpp"
#include "measure/host_data.hpp"

namespace warpfit {

Workload::Workload(Device& device, Backend backend, Checker& checker, const Spec& spec,
                   const Size& size)
    : device_(device), backend_(backend), checker_(checker), spec_(spec) {
    for (std::size_t index = 0; index < spec.arguments.size(); ++index) {
        if (std::holds_alternative<ArrayArgument>(spec.arguments[index].what)) {
            const DeviceArray& array =
                arrays_.try_emplace(index, device, checker, spec, index, size).first->second;
            if (is_variable(spec.arguments[index], backend) &&
                array.argument().access != Access::read) {
                written_variables_.push_back(&array);
            }
        }
    }
}

KernelArgument Workload::value_argument(std::size_t index, std::span<const Value> values) {
    const auto& value = std::get<ValueArgument>(spec_.arguments[index].what);
    std::string bytes = value_bytes(spec_, index, values);
    for (const PointerField& pointer : value.pointers) {
        const std::uint64_t address = device_.address_of(arrays_.at(pointer.array).data());
        std::memcpy(&bytes.at(pointer.offset), &address, sizeof address);
    }
    if (value.memory != Memory::constant || backend_ != Backend::opencl) {
        return bytes;
    }
    const Region region{constant_values_.emplace_back(device_.allocate(bytes.size())).get(), 0,
                        bytes.size()};
    device_.upload(region, bytes.data());
    return region;
}

std::vector<KernelArgument> Workload::arguments(const Config& config,
                                                std::span<const Value> values) {
    std::vector<KernelArgument> all(spec_.arguments.size(), LocalMemory{});
    for (auto& [index, array] : arrays_) {
        array.arrange(config, values);
        all[index] = array.data();
    }
    constant_values_.clear();
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (std::holds_alternative<ValueArgument>(spec_.arguments[index].what)) {
            all[index] = value_argument(index, values);
        }
    }
    return all;
}

std::vector<KernelArgument> Workload::bind(Kernel& kernel, const std::vector<KernelArgument>& all) {
    bound_ = &kernel;
    std::vector<KernelArgument> parameters;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (const Argument& argument = spec_.arguments[index]; is_variable(argument, backend_)) {
            kernel.set_variable(argument.name, all[index]);
        } else if (is_parameter(argument, backend_)) {
            parameters.push_back(all[index]);
        }
    }
    return parameters;
}

void Workload::restore() {
    std::ranges::for_each(arrays_ | std::views::values, &DeviceArray::restore);
    for (const DeviceArray* variable : written_variables_) {
        bound_->set_variable(variable->name(), variable->data());
    }
}

void Workload::collect_variables() {
    for (const DeviceArray* variable : written_variables_) {
        bound_->read_variable(variable->name(), variable->data());
    }
}

void Workload::save(std::size_t index, const std::filesystem::path& file) {
    constexpr std::size_t part_bytes = 16 << 20;
    const Region whole = arrays_.at(index).data();
    std::filesystem::create_directories(file.parent_path());
    std::ofstream out(file, std::ios::binary);
    std::string part;
    for (std::size_t done = 0; done < whole.bytes; done += part.size()) {
        part.resize(std::min(part_bytes, whole.bytes - done));
        device_.download(part.data(), {whole.buffer, whole.offset + done, part.size()});
        out << part;
    }
    if (!out.flush()) {
        throw MachineFault(file.string() + " cannot be written; is its disk full?");
    }
}

void Workload::reset() {
    restore();
    std::ranges::for_each(arrays_ | std::views::values, &DeviceArray::poison);
}

bool Workload::has_reference() const {
    return compares_output(spec_) &&
           std::ranges::none_of(arrays_ | std::views::values, &DeviceArray::needs_reference);
}

void Workload::adopt_outputs() {
    std::ranges::for_each(arrays_ | std::views::values, &DeviceArray::adopt);
}

std::vector<std::string> Workload::unchanged_outputs() {
    std::vector<std::string> all;
    std::vector<std::string> only_written;
    bool any_changed = false;
    for (auto& [index, array] : arrays_) {
        if (!is_compared(array.argument())) {
            continue;
        }
        if (array.was_changed()) {
            any_changed = true;
            continue;
        }
        all.push_back(array.name());
        if (array.argument().access == Access::write) {
            only_written.push_back(array.name());
        }
    }
    return any_changed ? only_written : all;
}

std::optional<std::string> Workload::mismatch() {
    std::vector<Comparison> comparisons(arrays_.size());
    std::ranges::transform(arrays_ | std::views::values, comparisons.begin(),
                           &DeviceArray::comparison);
    const std::vector<Findings> findings = checker_.compare(comparisons);
    std::string problems;
    for (std::size_t slot = 0; auto& [index, array] : arrays_) {
        if (const auto problem = array.mismatch(findings[slot++])) {
            problems += (problems.empty() ? "" : "; ") + *problem;
        }
    }
    return problems.empty() ? std::nullopt : std::optional(problems);
}

}  // namespace warpfit
