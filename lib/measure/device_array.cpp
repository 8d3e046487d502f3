#include "measure/device_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "measure/data_file.hpp"
#include "measure/elements.hpp"
#include "measure/host_data.hpp"

namespace warpfit {
namespace {

/// The byte that fills an array's guard bands. It makes a finite real, which a kernel's arithmetic
/// would change; it differs between arrays, so that a copy from one band into another shows; and
/// around an input it makes a huge number, which spoils the output of a kernel that reads past the
/// end.
std::uint8_t guard_byte(const ArrayArgument& array, std::size_t index) {
    return (array.access == Access::read ? 0x7B : 0xA5) - index % 16;
}

/// Captured arrays lie where the program had them, so two neighbours share the gap between them.
GuardBands guard_bands(const Spec& spec, std::size_t index, const Size& size) {
    GuardBands bands;
    const std::optional<std::uint64_t> own = array_at(spec, index).address;
    const auto half_gap = [&](std::size_t lower, std::uint64_t upper) -> std::size_t {
        const ArrayArgument& array = array_at(spec, lower);
        const std::uint64_t end =
            *array.address + element_count(spec, lower, size) * size_of(array.type);
        return upper > end ? (upper - end) / 2 : 0;
    };
    for (std::size_t other = 0; own && other < spec.arguments.size(); ++other) {
        const auto* array = std::get_if<ArrayArgument>(&spec.arguments[other].what);
        if (array != nullptr && array->address && *array->address < *own) {
            bands.before = std::min(bands.before, half_gap(other, *own));
        } else if (array != nullptr && array->address > own) {
            bands.after = std::min(bands.after, half_gap(index, *array->address));
        }
    }
    return bands;
}

}  // namespace

DeviceArray::DeviceArray(Device& device, Checker& checker, const Spec& spec, std::size_t index,
                         Size size)
    : device_(device),
      checker_(checker),
      spec_(spec),
      index_(index),
      argument_(array_at(spec, index)),
      size_(std::move(size)),
      comparison_{.guard = guard_byte(argument_, index),
                  .type = component_of(argument_.type),
                  .summed = is_checked_by_checksum(spec, index, size_),
                  .bands = guard_bands(spec, index, size_)} {
    allocate(element_count(spec, index, size_));
    if (comparison_.summed) {
        checksum_ = checker_.compare({comparison_}).front().checksum;
    }
    if (const auto file = reference_file(spec, index, size_)) {
        load_reference(*file);
    }
}

std::string DeviceArray::download(const Region& region) {
    std::string bytes(region.bytes, '\0');
    device_.download(bytes.data(), region);
    return bytes;
}

void DeviceArray::upload_file(const std::string& file, const Region& to) {
    const DataFile data(spec_, file, argument_.type);
    if (data.elements().size() != to.bytes) {
        throw InputError(fmt::format("{}: {} has changed its length during the sweep",
                                     argument_origin(spec_, index_), file));
    }
    data.read_through([&](std::size_t offset, std::string_view part) {
        device_.upload({to.buffer, to.offset + offset, part.size()}, part.data());
    });
}

void DeviceArray::allocate(std::int64_t count) {
    // Releasing memory does not wait, on every back end, for the work that still uses it.
    device_.finish([] {});
    guarded_.reset();
    initial_.reset();
    const std::size_t bytes = count * size_of(argument_.type);
    const auto [before, after] = comparison_.bands;
    guarded_ = argument_.address
                   ? device_.allocate_at(*argument_.address - before, before + bytes + after)
                   : device_.allocate(before + bytes + after, argument_.memory == Memory::svm);
    comparison_.guarded = guarded_.get();
    comparison_.bytes = bytes;
    if (argument_.access != Access::write && !comparison_.summed) {
        initial_ = device_.allocate(bytes);
        if (const auto file = fill_file(spec_, index_, size_)) {
            upload_file(*file, all_of(*initial_));
        } else {
            device_.upload(all_of(*initial_), generated_data(spec_, index_, size_, count).data());
        }
    }
    if (argument_.access == Access::read) {
        comparison_.expected = initial_.get();
    }
    mend();
}

void DeviceArray::load_reference(const std::string& file) {
    if (argument_.compare != Compare::elements) {
        unordered_.emplace(argument_, DataFile(spec_, file, argument_.type).elements());
        return;
    }
    auto expected = device_.allocate(comparison_.bytes);
    upload_file(file, all_of(*expected));
    set_expected(std::move(expected));
}

void DeviceArray::set_expected(std::unique_ptr<Buffer> expected) {
    constexpr std::size_t windows = 8;
    constexpr std::size_t window_elements = 512;
    expected_ = std::move(expected);
    const std::size_t width = size_of(comparison_.type);
    const std::size_t count = comparison_.bytes / width;
    std::vector<long double> sample;
    for (std::size_t window = 0; window < windows; ++window) {
        const std::size_t first = count * window / windows;
        const std::size_t taken = std::min(window_elements, count * (window + 1) / windows - first);
        const std::string bytes =
            taken > 0 ? download({expected_.get(), first * width, taken * width}) : "";
        for (std::size_t at = 0; at < bytes.size(); at += width) {
            sample.push_back(load_real(comparison_.type, &bytes[at]));
        }
    }
    const Bounds bounds = bounds_for(argument_.tolerance, comparison_.type, sample);
    comparison_.expected = expected_.get();
    comparison_.absolute = bounds.absolute;
    comparison_.relative = bounds.relative;
}

std::unique_ptr<Buffer> DeviceArray::in_other_layout(const Buffer& buffer) {
    const std::size_t width = size_of(argument_.type);
    const std::size_t count = comparison_.bytes / width;
    const std::size_t fields = argument_.layout->fields;
    const std::size_t columns = is_soa_ ? count / fields : fields;
    const std::size_t rows = count / columns;
    const std::string from = download(all_of(buffer));
    std::vector<char> to(from.size());
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < columns; ++column) {
            std::memcpy(&to[(column * rows + row) * width], &from[(row * columns + column) * width],
                        width);
        }
    }
    auto other = device_.allocate(to.size());
    device_.upload(all_of(*other), to.data());
    return other;
}

void DeviceArray::arrange(const Config& config, std::span<const Value> values) {
    if (argument_.count_varies) {
        const std::int64_t count = element_count(spec_, index_, size_, values);
        if (count * size_of(argument_.type) != comparison_.bytes) {
            allocate(count);
        }
    }
    const auto& layout = argument_.layout;
    if (!layout || is_soa_ == (config.at(layout->soa) != Scalar(std::int64_t{0}))) {
        return;
    }
    for (const auto& [present, other] :
         {std::pair(&initial_, &other_initial_), std::pair(&expected_, &other_expected_)}) {
        if (*present && !*other) {
            *other = in_other_layout(**present);
        }
        std::swap(*present, *other);
    }
    is_soa_ = !is_soa_;
    comparison_.expected = (argument_.access == Access::read ? initial_ : expected_).get();
    mend();
}

void DeviceArray::restore() {
    if (initial_ && argument_.access != Access::read) {
        device_.copy(data(), all_of(*initial_));
    }
}

void DeviceArray::poison() {
    if (argument_.access == Access::write) {
        device_.fill(data(), poison_byte(comparison_.type));
    }
}

void DeviceArray::mend() {
    const auto [before, after] = comparison_.bands;
    for (const Region& band : {Region{guarded_.get(), 0, before},
                               Region{guarded_.get(), before + comparison_.bytes, after}}) {
        if (band.bytes > 0) {
            device_.fill(band, comparison_.guard);
        }
    }
    if (initial_) {
        device_.copy(data(), all_of(*initial_));
    } else if (comparison_.summed) {
        upload_file(fill_file(spec_, index_, size_).value(), data());
    }
}

void DeviceArray::adopt() {
    if (!needs_reference()) {
        return;
    }
    if (argument_.compare != Compare::elements) {
        unordered_.emplace(argument_, download(data()));
        return;
    }
    auto expected = device_.allocate(comparison_.bytes);
    device_.copy(all_of(*expected), data());
    set_expected(std::move(expected));
}

bool DeviceArray::was_changed() {
    if (!initial_ && !expected_) {
        return UnorderedOutput(argument_, download(data())).any_written();
    }
    Comparison exact = comparison_;
    exact.expected = (initial_ ? initial_ : expected_).get();
    exact.absolute = exact.relative = 0;
    const Findings findings = checker_.compare({exact}).front();
    return findings.mismatch || (!initial_ && findings.any_written);
}

std::optional<std::string> DeviceArray::mismatch(const Findings& findings) {
    if (findings.overrun || findings.mismatch ||
        (comparison_.summed && findings.checksum != checksum_)) {
        std::string problem = explain(findings);
        mend();
        return problem;
    }
    return unordered_ ? unordered_->mismatch({argument_, download(data())}, name()) : std::nullopt;
}

std::string DeviceArray::explain(const Findings& findings) {
    const auto element_width = static_cast<std::int64_t>(size_of(argument_.type));
    if (const auto byte = findings.overrun) {
        return fmt::format("it writes to {}[{}], outside the array's {} elements", name(),
                           (*byte - (*byte < 0 ? element_width - 1 : 0)) / element_width,
                           comparison_.bytes / element_width);
    }
    const std::size_t width = size_of(comparison_.type);
    const std::size_t offset = findings.mismatch.value_or(0) * width;
    const std::string element =
        findings.mismatch ? fmt::format("{}[{}]", name(), offset / element_width) : name();
    if (argument_.access == Access::read) {
        return fmt::format("it writes to {}, but that argument's access is \"read\"", element);
    }
    if (spec_.captured) {
        return element + " differs from the capture";
    }
    const auto show = [&](const Region& region) -> std::string {
        const std::string bytes = download(region);
        if (bytes == std::string(width, static_cast<char>(poison_byte(comparison_.type)))) {
            return "unwritten";
        }
        return format_element(load_real(comparison_.type, bytes.data()), comparison_.type);
    };
    return fmt::format("{} is {}, and should be {} ({})", element,
                       show({guarded_.get(), data().offset + offset, width}),
                       show({expected_.get(), offset, width}),
                       to_string(Bounds{comparison_.absolute, comparison_.relative}));
}

}  // namespace warpfit
