#include "measure/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "measure/elements.hpp"
#include "measure/host_data.hpp"
#include "measure/signature.hpp"

namespace warpfit {
namespace {

/// Finite as a real, so that arithmetic on it changes it, and different for each array, so that a
/// copy which overruns both source and target shows. An input's is huge, and spoils what reads it.
std::uint8_t guard_byte(const ArrayArgument& array, std::size_t index) {
    return (array.access == Access::read ? 0x7B : 0xA5) - index % 16;
}

/// Wide enough for sums in another order and for fused multiply-adds.
double usual_relative_tolerance(ElementType type) {
    switch (type) {
        case ElementType::float64:
            return 1e-9;
        case ElementType::float32:
            return 1e-4;
        case ElementType::float16:
            return 4e-3;
        case ElementType::bfloat16:
            return 3e-2;
        default:
            return 0;
    }
}

}  // namespace

Workload::Workload(Device& device, Backend backend, Checker& checker, const Spec& spec,
                   const Size& size, bool use_references)
    : device_(device), backend_(backend), checker_(checker), spec_(spec) {
    for (std::size_t index = 0; index < spec.arguments.size(); ++index) {
        if (!std::holds_alternative<ArrayArgument>(spec.arguments[index].what)) {
            continue;
        }
        Array& array = arrays_.emplace_back(make_array(index, size));
        if (use_references && array.spec->reference) {
            auto expected = device.allocate(array.comparison.bytes);
            device.upload(array.all_of(*expected), reference_data(spec, index)->data());
            set_expected(array, std::move(expected));
        }
    }
}

Workload::Array Workload::make_array(std::size_t index, const Size& size) {
    const auto& spec = std::get<ArrayArgument>(spec_.arguments[index].what);
    const std::size_t bytes = element_count(spec_, index, size) * size_of(spec.type);
    Array array{
        .index = index,
        .spec = &spec,
        .guarded = spec.address
                       ? device_.allocate_at(*spec.address - guard_bytes, bytes + 2 * guard_bytes)
                       : device_.allocate(bytes + 2 * guard_bytes, spec.memory == Memory::svm)};
    array.comparison = {.guarded = array.guarded.get(),
                        .bytes = bytes,
                        .guard = guard_byte(spec, index),
                        .type = component_of(spec.type)};
    if (spec.access != Access::write) {
        array.initial = device_.allocate(bytes);
        device_.upload(array.all_of(*array.initial), initial_data(spec_, index, size).data());
    }
    if (spec.access == Access::read) {
        array.comparison.expected = array.initial.get();
    }
    mend(array);
    return array;
}

void Workload::set_expected(Array& array, std::unique_ptr<Buffer> expected) {
    array.expected = std::move(expected);
    Comparison& comparison = array.comparison;
    comparison.expected = array.expected.get();
    const Tolerance& given = array.spec->tolerance;
    comparison.relative = given.relative.value_or(usual_relative_tolerance(comparison.type));
    // A fixed floor would pass anything in an array of tiny numbers, so it follows their scale.
    comparison.absolute =
        given.absolute ? *given.absolute : comparison.relative * typical_magnitude(array);
}

double Workload::typical_magnitude(const Array& array) {
    constexpr std::size_t windows = 8;
    const ElementType type = array.comparison.type;
    const std::size_t width = size_of(type);
    const std::size_t count = array.comparison.bytes / width;
    std::vector<double> magnitudes;
    for (std::size_t window = 0; window < windows; ++window) {
        const std::size_t first = count * window / windows;
        std::vector<char> bytes(std::min<std::size_t>(512, count * (window + 1) / windows - first) *
                                width);
        if (!bytes.empty()) {
            device_.download(bytes.data(), {array.expected.get(), first * width, bytes.size()});
        }
        for (std::size_t at = 0; at < bytes.size(); at += width) {
            if (const double value = load_real(type, &bytes[at]); std::isnormal(value)) {
                magnitudes.push_back(std::abs(value));
            }
        }
    }
    std::ranges::sort(magnitudes);
    return magnitudes.empty() ? 0 : magnitudes[(magnitudes.size() - 1) / 2];
}

std::unique_ptr<Buffer> Workload::in_other_layout(const Array& array, const Buffer& buffer) {
    const std::size_t width = size_of(array.spec->type);
    const std::size_t count = array.comparison.bytes / width;
    const std::size_t fields = array.spec->layout->fields;
    const std::size_t columns = array.is_soa ? count / fields : fields;
    const std::size_t rows = count / columns;
    std::vector<char> from(array.comparison.bytes);
    std::vector<char> to(from.size());
    device_.download(from.data(), array.all_of(buffer));
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < columns; ++column) {
            std::memcpy(&to[(column * rows + row) * width], &from[(row * columns + column) * width],
                        width);
        }
    }
    auto other = device_.allocate(to.size());
    device_.upload(array.all_of(*other), to.data());
    return other;
}

void Workload::arrange(const Config& config) {
    for (Array& array : arrays_) {
        const auto& layout = array.spec->layout;
        if (!layout || array.is_soa == (config.at(layout->soa) != Scalar(std::int64_t{0}))) {
            continue;
        }
        for (const auto& [present, other] : {std::pair(&array.initial, &array.other_initial),
                                             std::pair(&array.expected, &array.other_expected)}) {
            if (*present && !*other) {
                *other = in_other_layout(array, **present);
            }
            std::swap(*present, *other);
        }
        array.is_soa = !array.is_soa;
        array.comparison.expected =
            (array.spec->access == Access::read ? array.initial : array.expected).get();
        mend(array);
    }
}

std::vector<KernelArgument> Workload::arguments(std::span<const Value> values) {
    std::vector<KernelArgument> all;
    constant_values_.clear();
    auto array = arrays_.begin();
    for (std::size_t index = 0; index < spec_.arguments.size(); ++index) {
        const Argument& argument = spec_.arguments[index];
        KernelArgument bound = LocalMemory{};
        if (std::holds_alternative<ArrayArgument>(argument.what)) {
            bound = (array++)->data();
        } else if (const auto* value = std::get_if<ValueArgument>(&argument.what)) {
            const std::string bytes = value_bytes(spec_, index, values);
            bound = bytes;
            if (value->memory == Memory::constant && backend_ == Backend::opencl) {
                constant_values_.push_back(device_.allocate(bytes.size()));
                bound = Region{constant_values_.back().get(), 0, bytes.size()};
                device_.upload(std::get<Region>(bound), bytes.data());
            }
        }
        all.push_back(std::move(bound));
    }
    return all;
}

std::vector<KernelArgument> Workload::bind(Kernel& kernel,
                                           const std::vector<KernelArgument>& all) const {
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
    for (const Array& array : arrays_) {
        if (array.initial && array.spec->access != Access::read) {
            device_.copy(array.data(), array.all_of(*array.initial));
        }
    }
}

void Workload::reset() {
    restore();
    for (const Array& array : arrays_) {
        if (!array.initial) {
            device_.fill(array.data(), poison_byte(array.comparison.type));
        }
    }
}

void Workload::mend(const Array& array) {
    for (const std::size_t offset : {std::size_t{0}, guard_bytes + array.comparison.bytes}) {
        device_.fill({array.guarded.get(), offset, guard_bytes}, array.comparison.guard);
    }
    if (array.initial) {
        device_.copy(array.data(), array.all_of(*array.initial));
    }
}

bool Workload::has_reference() const {
    return std::ranges::all_of(
        arrays_, [](const Array& array) { return array.expected || !is_output(*array.spec); });
}

void Workload::adopt_outputs() {
    for (Array& array : arrays_) {
        if (is_output(*array.spec) && !array.expected) {
            auto expected = device_.allocate(array.comparison.bytes);
            device_.copy(array.all_of(*expected), array.data());
            set_expected(array, std::move(expected));
        }
    }
}

std::optional<std::string> Workload::mismatch() {
    std::vector<Comparison> comparisons(arrays_.size());
    std::ranges::transform(arrays_, comparisons.begin(), &Array::comparison);
    const std::vector<Findings> findings = checker_.compare(comparisons);
    std::string problems;
    unwritten_.clear();
    for (std::size_t slot = 0; slot < arrays_.size(); ++slot) {
        const Array& array = arrays_[slot];
        if (findings[slot].overrun || findings[slot].mismatch) {
            problems += (problems.empty() ? "" : "; ") + explain(array, findings[slot]);
            mend(array);
        } else if (is_output(*array.spec) && !findings[slot].any_written) {
            unwritten_.push_back(spec_.arguments[array.index].name);
        }
    }
    return problems.empty() ? std::nullopt : std::optional(problems);
}

std::string Workload::explain(const Array& array, const Findings& findings) {
    const std::string& name = spec_.arguments[array.index].name;
    const auto element_width = static_cast<std::int64_t>(size_of(array.spec->type));
    if (const auto byte = findings.overrun) {
        return fmt::format("it writes to {}[{}], outside the array's {} elements", name,
                           (*byte - (*byte < 0 ? element_width - 1 : 0)) / element_width,
                           array.comparison.bytes / element_width);
    }
    const Comparison& comparison = array.comparison;
    const std::size_t width = size_of(comparison.type);
    const std::size_t offset = *findings.mismatch * width;
    const std::string element = fmt::format("{}[{}]", name, offset / element_width);
    if (array.spec->access == Access::read) {
        return fmt::format("it writes to {}, but that argument's access is \"read\"", element);
    }
    if (spec_.captured) {
        return element + " differs from the capture";
    }
    const auto show = [&](const Region& region) -> std::string {
        std::string bytes(width, '\0');
        device_.download(bytes.data(), region);
        if (bytes == std::string(width, static_cast<char>(poison_byte(comparison.type)))) {
            return "unwritten";
        }
        return fmt::format("{:.{}g}", load_real(comparison.type, bytes.data()),
                           width == 8 || is_integer(comparison.type) ? 17 : 8);
    };
    return fmt::format("{} is {}, and should be {} (tolerance: {:.3g} absolute, {:.3g} relative)",
                       element, show({comparison.guarded, guard_bytes + offset, width}),
                       show({comparison.expected, offset, width}), comparison.absolute,
                       comparison.relative);
}

}  // namespace warpfit
