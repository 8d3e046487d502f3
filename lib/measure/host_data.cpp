#include "measure/host_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <future>
#include <thread>

#include "base/error.hpp"
#include "measure/data_file.hpp"
#include "measure/elements.hpp"

namespace warpfit {
namespace {

std::vector<Value> axis_values(const Spec& spec, const Size& size) {
    std::vector<Value> values;
    for (const std::string& axis : spec.rules.formulas().axes) {
        values.emplace_back(size.at(axis));
    }
    return values;
}

/// Runs `work`, and puts the argument and its field before any complaint.
template <class Work>
auto in_field(const Spec& spec, std::size_t index, std::string_view field, Work work) {
    try {
        return work();
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}: {}: {}", argument_origin(spec, index), field, error.what()));
    }
}

/// Calls `work(first, last)` on parts of [0, count), on all cores if there is much to do.
template <class Work>
void in_parallel(std::int64_t count, Work work) {
    const std::int64_t parts =
        std::clamp<std::int64_t>(count >> 17, 1, std::max(1U, std::thread::hardware_concurrency()));
    std::vector<std::future<void>> running;
    for (std::int64_t part = 1; part < parts; ++part) {
        running.push_back(
            std::async(std::launch::async, work, count * part / parts, count * (part + 1) / parts));
    }
    work(0, count / parts);
    for (auto& one : running) {
        one.get();
    }
}

/// The element of SplitMix64's stream at a position, as a fraction of 1 that a float holds too.
double uniform(std::uint64_t position, int bits) {
    std::uint64_t mixed = position * 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return static_cast<double>((mixed ^ (mixed >> 31)) >> (64 - bits)) /
           static_cast<double>(std::uint64_t{1} << bits);
}

void fill_random(const RandomFill& fill, ElementType type, std::span<const Value> axes,
                 std::uint64_t stream, std::vector<char>& data) {
    const bool whole = is_integer(type);
    const double usual_high = type == ElementType::boolean ? 2 : whole ? 100 : 1;
    const double low = fill.low ? fill.low->real(axes) : 0;
    const double high = fill.high ? fill.high->real(axes) : usual_high;
    if (!(low < high)) {
        throw InputError(fmt::format("the range from {} to {} is empty", low, high));
    }
    const std::size_t width = size_of(type);
    const int bits = type == ElementType::float32 ? 24 : 53;
    in_parallel(data.size() / width, [&](std::int64_t first, std::int64_t last) {
        for (std::int64_t i = first; i < last; ++i) {
            const double value = low + (high - low) * uniform((stream << 48) + i, bits);
            store_real(type, whole ? std::floor(value) : value, &data[i * width]);
        }
    });
}

void store_value(ElementType type, const Expression& expression, std::span<const Value> values,
                 void* to) {
    if (!is_integer(type)) {
        store_real(type, expression.real(values), to);
        return;
    }
    const std::int64_t value = expression.integer(values);
    if (!holds(type, value)) {
        throw InputError(fmt::format("{} does not fit in {}", value, to_string(type)));
    }
    store_integer(type, value, to);
}

void fill_formula(const Expression& formula, ElementType type, const std::vector<Value>& axes,
                  std::vector<char>& data) {
    const std::size_t width = size_of(type);
    const bool varies = std::ranges::count(formula.uses(), static_cast<int>(axes.size())) > 0;
    in_parallel(data.size() / width, [&](std::int64_t first, std::int64_t last) {
        std::vector<Value> values = axes;
        values.emplace_back();
        for (std::int64_t i = first; i < last; ++i) {
            values.back().integer = i;
            if (varies || i == first) {
                store_value(component_of(type), formula, values, &data[i * width]);
            } else {
                std::memcpy(&data[i * width], &data[first * width], width);
            }
        }
    });
}

}  // namespace

const ArrayArgument& array_at(const Spec& spec, std::size_t index) {
    return std::get<ArrayArgument>(spec.arguments.at(index).what);
}

std::string argument_origin(const Spec& spec, std::size_t index) {
    const Argument& argument = spec.arguments.at(index);
    return fmt::format("{}: {} (\"{}\")", spec.files.origin, argument.place, argument.name);
}

std::int64_t element_count(const Spec& spec, std::size_t index, const Size& size,
                           std::span<const Value> values) {
    if (values.empty()) {
        return element_count(spec, index, size,
                             spec.rules.bind(size, spec.default_config, typical_device));
    }
    return in_field(spec, index, "count", [&] {
        const std::int64_t count = array_at(spec, index).count.integer(values);
        if (count < 1 || count > std::int64_t{1} << 48) {
            throw InputError(fmt::format("it is {} at {}, and must be from 1 to 2^48", count,
                                         describe_size(size)));
        }
        if (const auto& layout = array_at(spec, index).layout;
            layout && count % layout->fields != 0) {
            throw InputError(
                fmt::format("it is {} at {}, and must be a multiple of the layout's {} fields",
                            count, describe_size(size), layout->fields));
        }
        return count;
    });
}

std::vector<char> generated_data(const Spec& spec, std::size_t index, const Size& size,
                                 std::int64_t count) {
    const ArrayArgument& array = array_at(spec, index);
    std::vector<char> data(count * size_of(array.type));
    in_field(spec, index, "fill", [&] {
        const std::vector<Value> axes = axis_values(spec, size);
        if (const auto* random = std::get_if<RandomFill>(&array.fill)) {
            fill_random(*random, component_of(array.type), axes, index + 1, data);
        } else {
            fill_formula(std::get<FormulaFill>(array.fill).formula, array.type, axes, data);
        }
    });
    return data;
}

std::string value_bytes(const Spec& spec, std::size_t index, std::span<const Value> values) {
    const auto& argument = std::get<ValueArgument>(spec.arguments.at(index).what);
    std::string bytes = argument.literal;
    bytes.resize(argument.bytes);
    for (const ValueField& field : argument.fields) {
        in_field(spec, index, is_scalar(argument) ? "value" : field.name,
                 [&] { store_value(field.type, field.value, values, &bytes.at(field.offset)); });
    }
    return bytes;
}

bool is_checked_by_checksum(const Spec& spec, std::size_t index, const Size& size) {
    constexpr std::uint64_t most_copied_bytes = std::uint64_t{256} << 20;
    const ArrayArgument& array = array_at(spec, index);
    return array.access == Access::read && !array.layout && fill_file(spec, index, size) &&
           element_count(spec, index, size) * size_of(array.type) > most_copied_bytes;
}

std::int64_t check_arguments(const Spec& spec, const Size& size, const DeviceInfo& device) {
    const auto values = spec.rules.bind(size, spec.default_config, facts_of(device));
    std::int64_t needed = 0;
    for (std::size_t index = 0; index < spec.arguments.size(); ++index) {
        const auto& what = spec.arguments[index].what;
        if (std::holds_alternative<ValueArgument>(what)) {
            value_bytes(spec, index, values);
        } else if (const auto* array = std::get_if<ArrayArgument>(&what)) {
            const int others =
                (array->access == Access::read_write ? 2 : 1) * (array->layout ? 2 : 1);
            const int copies = is_checked_by_checksum(spec, index, size) ? 1 : 1 + others;
            needed += copies * element_count(spec, index, size, values) *
                      static_cast<std::int64_t>(size_of(array->type));
        }
    }
    if (needed > device.limits.memory_bytes) {
        throw InputError(fmt::format(
            "{}: at {}, the arguments and the copies that check them need {} MiB; {} has {} MiB",
            spec.files.origin, describe_size(size), needed >> 20, device.id,
            device.limits.memory_bytes >> 20));
    }
    return needed;
}

}  // namespace warpfit
