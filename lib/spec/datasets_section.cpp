#include <fmt/format.h>

#include "base/text.hpp"
#include "spec/sections.hpp"

namespace warpfit::spec_sections {
namespace {

constexpr std::size_t max_datasets = 256;

Size read_dataset_size(const Field& field, const Spec& spec) {
    field.allow_only(spec.rules.formulas().axes);
    Size size = spec.sizes;
    for (const Field& axis : field.members()) {
        size[axis.key()] = read_extent(axis);
    }
    return size;
}

/// An array in a struct goes by `mesh.row`, or by `row` where that names no other.
std::size_t find_array(const Field& file, const Spec& spec) {
    std::vector<std::string> names;
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < spec.arguments.size(); ++index) {
        const Argument& argument = spec.arguments[index];
        if (!std::holds_alternative<ArrayArgument>(argument.what)) {
            continue;
        }
        if (argument.name == file.key()) {
            return index;
        }
        if (argument.name.ends_with("." + file.key())) {
            found.push_back(index);
        }
        names.insert(names.end(),
                     {argument.name, argument.name.substr(argument.name.rfind('.') + 1)});
    }
    if (found.empty()) {
        file.refuse("no array has this name" + did_you_mean(file.key(), names));
    }
    if (found.size() > 1) {
        file.refuse(fmt::format(R"(several arrays have this name; write "{}" or "{}")",
                                spec.arguments[found[0]].name, spec.arguments[found[1]].name));
    }
    return found[0];
}

void add_file(const Field& file, FileTree& tree, Spec& spec, Dataset& dataset) {
    const std::size_t index = find_array(file, spec);
    auto& array = std::get<ArrayArgument>(spec.arguments[index].what);
    if (array.access == Access::write ? array.compare == Compare::none : array.count_varies) {
        file.refuse(array.access == Access::write
                        ? "this array is only written and never compared, so it has no use for one"
                        : "this array's count follows the config, so no file can fill it");
    }
    const std::string& name = file.string();
    if (!dataset.files.emplace(index, file.blame([&] { return tree.link_data(name); })).second) {
        file.refuse("this array is given twice");
    }
    if (array.access != Access::write && !array.states_fill) {
        array.fill = DatasetFill{};
    }
}

}  // namespace

void read_datasets(const Field& root, FileTree& tree, Spec& spec) {
    const Field* list = root.find("datasets");
    if (list == nullptr) {
        return;
    }
    if (list->items().size() > max_datasets) {
        list->refuse(fmt::format("more than {} data sets", max_datasets));
    }
    for (const Field& field : list->items()) {
        field.allow_only({"size", "files"});
        Dataset dataset{.size = read_dataset_size(field.at("size"), spec)};
        if (dataset_at(spec, dataset.size) != nullptr) {
            field.at("size").refuse("an earlier data set has the same size");
        }
        for (const Field& file : field.at("files").members()) {
            add_file(file, tree, spec, dataset);
        }
        spec.datasets.push_back(std::move(dataset));
    }
}

}  // namespace warpfit::spec_sections
