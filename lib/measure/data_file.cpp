#include "measure/data_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/hash.hpp"
#include "measure/host_data.hpp"
#include "measure/npy.hpp"

namespace warpfit {
namespace {

std::optional<std::string> dataset_file(const Spec& spec, std::size_t index, const Size& size) {
    const Dataset* dataset = dataset_at(spec, size);
    return dataset != nullptr && dataset->files.contains(index)
               ? std::optional(dataset->files.at(index))
               : std::nullopt;
}

/// A `reference` describes the spec's own size and inputs, or any size that `fill` files fix.
bool stated_references_apply(const Spec& spec, const Size& size) {
    const auto fixes_size = [](const Argument& argument) {
        const auto* array = std::get_if<ArrayArgument>(&argument.what);
        return array != nullptr && std::holds_alternative<FileFill>(array->fill) &&
               !array->count.uses().empty();
    };
    return size == spec.sizes ||
           (spec.datasets.empty() && std::ranges::any_of(spec.arguments, fixes_size));
}

void check_file(const Spec& spec, std::size_t index, const Size& size, std::string_view role,
                const std::string& name, bool of_any_length) {
    const bool from_dataset = dataset_file(spec, index, size) == name;
    const std::string origin =
        fmt::format("{}: {}", argument_origin(spec, index), from_dataset ? "datasets" : role);
    const ElementType type = array_at(spec, index).type;
    std::int64_t found = 0;
    try {
        found =
            static_cast<std::int64_t>(DataFile(spec, name, type).elements().size() / size_of(type));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", origin, error.what()));
    }
    if (const std::int64_t count = element_count(spec, index, size);
        !of_any_length && found != count) {
        throw InputError(fmt::format("{}: the file has {} elements, but count is {} at {}", origin,
                                     found, count, describe_size(size)));
    }
}

[[noreturn]] void throw_no_dataset(const Spec& spec, std::size_t index, const Size& size) {
    std::vector<std::string> sizes;
    for (const Dataset& dataset : spec.datasets) {
        if (dataset.files.contains(index)) {
            sizes.push_back(describe_size(dataset.size));
        }
    }
    throw InputError(fmt::format("{}: no data set has a file for it at {}; there is one at {}",
                                 argument_origin(spec, index), describe_size(size),
                                 fmt::join(sizes, " and at ")));
}

}  // namespace

DataFile::DataFile(const Spec& spec, const std::string& name, ElementType type) {
    if (const auto link = spec.files.linked.find(name); link != spec.files.linked.end()) {
        elements_ =
            npy_elements(mapped_.emplace(link->second.path).bytes(), type, link->second.path);
    } else if (const auto held = spec.files.files.find(name); held != spec.files.files.end()) {
        elements_ = npy_elements(held->second, type, name);
    } else {
        throw InputError(name + ": the file did not come with the spec");
    }
}

void DataFile::read_through(const std::function<void(std::size_t, std::string_view)>& use) const {
    const auto use_part = [&](std::string_view part) { use(part.data() - elements_.data(), part); };
    mapped_ ? mapped_->read_through(elements_, use_part) : use_part(elements_);
}

std::optional<std::string> fill_file(const Spec& spec, std::size_t index, const Size& size) {
    const ArrayArgument& array = array_at(spec, index);
    if (auto file = dataset_file(spec, index, size); file && array.access != Access::write) {
        return file;
    }
    const auto* fill = std::get_if<FileFill>(&array.fill);
    return fill != nullptr ? std::optional(fill->file) : std::nullopt;
}

std::optional<std::string> reference_file(const Spec& spec, std::size_t index, const Size& size) {
    const ArrayArgument& array = array_at(spec, index);
    if (auto file = dataset_file(spec, index, size); file && array.access == Access::write) {
        return file;
    }
    return stated_references_apply(spec, size) ? array.reference : std::nullopt;
}

void check_files(const Spec& spec, const Size& size) {
    for (std::size_t index = 0; index < spec.arguments.size(); ++index) {
        const auto* array = std::get_if<ArrayArgument>(&spec.arguments[index].what);
        if (array == nullptr) {
            continue;
        }
        if (const auto file = fill_file(spec, index, size)) {
            check_file(spec, index, size, "fill", *file, /*of_any_length=*/false);
        } else if (std::holds_alternative<DatasetFill>(array->fill)) {
            throw_no_dataset(spec, index, size);
        }
        if (const auto file = reference_file(spec, index, size)) {
            check_file(spec, index, size, "reference", *file, array->compare != Compare::elements);
        }
    }
}

void check_linked_files(const Spec& spec) {
    for (const auto& [name, link] : spec.files.linked) {
        if (!link.hash.empty() && file_hash(link.path) != link.hash) {
            throw InputError(
                fmt::format("{}: {} has changed since the spec was registered; register it again",
                            spec.files.origin, link.path));
        }
    }
}

std::string dataset_hash(const Spec& spec, const Size& size) {
    const Dataset* dataset = dataset_at(spec, size);
    if (dataset == nullptr) {
        return "";
    }
    Hasher hasher;
    for (const auto& [index, name] : dataset->files) {
        const auto link = spec.files.linked.find(name);
        hasher.add(spec.arguments[index].name)
            .add_hash(link != spec.files.linked.end() ? file_hash(link->second.path)
                                                      : content_hash(spec.files.files.at(name)));
    }
    return hasher.hash();
}

}  // namespace warpfit
