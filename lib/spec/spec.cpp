#include "spec/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "spec/capture.hpp"
#include "spec/sections.hpp"

namespace warpfit {
namespace {

std::string read_kernel_name(const Field& field) {
    const std::string& name = field.string();
    const bool plain = std::ranges::all_of(name, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-';
    });
    if (name.empty() || name.size() > 128 || !plain || name[0] == '.' || name[0] == '-') {
        field.refuse(
            "a kernel's name is up to 128 letters, digits and \"_.-\", and starts with "
            "neither a dot nor a dash");
    }
    return name;
}

void hash_sources(Hasher& hasher, const Field& root, FileTree& tree, const Spec& spec) {
    for (const auto& [backend, source] : spec.sources) {
        hasher.add(to_string(backend));
        for (const SourceFile& file : source.files) {
            hasher.add(tree.bytes(file.file)).add(to_string(file.defines));
        }
        for (const std::string& header : source.headers) {
            hasher.add(tree.bytes(header));
        }
        for (const std::string& option : spec_sections::read_options(root, backend, tree).hashed) {
            hasher.add(option);
        }
        if (source.compiler) {
            hasher.add(source.compiler == CompilerKind::offline ? "offline" : "runtime");
        }
    }
    // An entry that all back ends share counts once, and a pipeline's empty one too.
    std::vector<std::string> entries;
    for (const auto& [backend, name] : spec.entry) {
        entries.push_back(name);
    }
    if (std::ranges::adjacent_find(entries, std::not_equal_to()) == entries.end()) {
        entries.resize(1);
    }
    for (const std::string& name : entries) {
        hasher.add(name);
    }
    hasher.add(spec.max_registers.value_or(Expression()).text());
}

void hash_arguments(Hasher& hasher, const Field& root, const FileTree& tree, const Spec& spec) {
    hasher.add(root.at("arguments").hash());
    if (const Field* alternatives = root.find("alternatives")) {
        hasher.add(alternatives->hash());
    }
    for (const Argument& argument : spec.arguments) {
        if (const auto* array = std::get_if<ArrayArgument>(&argument.what)) {
            if (const auto* fill = std::get_if<FileFill>(&array->fill)) {
                hasher.add_hash(tree.hash_of(fill->file));
            }
            if (array->reference) {
                hasher.add_hash(tree.hash_of(*array->reference));
            }
        }
    }
}

void hash_formulas(Hasher& hasher, const LaunchFormulas& formulas) {
    // Trials are stored by these names, so those of a kernel with other names would not fit.
    for (std::vector<std::string> names : {formulas.axes, formulas.parameters, formulas.defines}) {
        std::ranges::sort(names);
        for (const std::string& name : names) {
            hasher.add(name);
        }
        hasher.add("");
    }
    for (const auto* dimensions :
         {&formulas.block, &formulas.grid, &formulas.cluster, &formulas.global}) {
        for (const std::string& formula : *dimensions) {
            hasher.add(formula);
        }
    }
    hasher.add(formulas.shared_bytes).add(formulas.carveout).add(formulas.cooperative);
}

/// OpenCL trims a launch's last work-group only in a program of OpenCL C 2.0 or later, which is
/// never the default.
bool allows_non_uniform_groups(const Source& source) {
    return std::ranges::any_of(source.options, [](const std::string& option) {
        return option.starts_with("-cl-std=") && !option.starts_with("-cl-std=CL1.");
    });
}

Spec read_spec(const std::string& text, FileTree& tree) {
    if (text.size() > max_spec_bytes) {
        throw InputError(
            fmt::format("the spec is larger than the limit of {} bytes", max_spec_bytes));
    }
    const Field root = Field::parse(text);
    root.allow_only({"name",        "description",   "sources",      "entry",       "options",
                     "sizes",       "parameters",    "defines",      "constraints", "default",
                     "block",       "grid",          "shared_bytes", "cluster",     "carveout",
                     "cooperative", "max_registers", "arguments",    "cache",       "private",
                     "global",      "alternatives",  "capture",      "compiler",    "datasets"});
    Spec spec;
    spec.name = read_kernel_name(root.at("name"));
    if (const Field* description = root.find("description")) {
        spec.description = description->string();
    }
    if (const Field* cache = root.find("cache")) {
        const std::string& mode = cache->string();
        spec.cache = cache->blame([&] { return parse_cache_mode(mode); });
    }
    if (const Field* is_private = root.find("private")) {
        spec.private_source = is_private->boolean();
    }
    if (const Field* format = root.find("capture")) {
        if (format->number() != 1 && format->number() != newest_capture_format) {
            format->refuse(
                fmt::format("this warpfit reads captures of formats 1 to {}; use a newer one",
                            newest_capture_format));
        }
        spec.captured = true;
    }
    spec_sections::read_space(root, spec);
    spec_sections::read_default(root, spec);
    spec_sections::read_sources(root, tree, spec);
    spec_sections::read_arguments(root, tree, spec);
    spec_sections::read_datasets(root, tree, spec);
    spec_sections::read_pipeline(root, spec);

    Hasher hasher;
    hash_sources(hasher, root, tree, spec);
    hash_arguments(hasher, root, tree, spec);
    hash_formulas(hasher, spec.rules.formulas());
    spec.hash = hasher.hash();
    if (const auto opencl = spec.sources.find(Backend::opencl);
        root.find("global") != nullptr && opencl != spec.sources.end() &&
        !allows_non_uniform_groups(opencl->second)) {
        LaunchFormulas whole_groups = spec.rules.formulas();
        whole_groups.global = LaunchFormulas().global;
        spec.rules = LaunchRules(std::move(whole_groups));
    }
    return spec;
}

template <class... Place>
Spec read_spec_from(std::string origin, std::string_view raw_text, Place&&... place) {
    try {
        std::string text = normalised_text(raw_text);
        FileTree tree(std::forward<Place>(place)...);
        Spec spec = read_spec(text, tree);
        spec.files = std::move(tree).release(text);
        spec.files.text = std::move(text);
        spec.files.origin = std::move(origin);
        return spec;
    } catch (const EmptySpace& empty) {
        throw EmptySpace(fmt::format("{}: {}", origin, empty.what()), empty.total);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", origin, error.what()));
    }
}

}  // namespace

std::filesystem::path spec_file(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored) ? path / "kernel.json" : path;
}

Spec load_spec(const std::filesystem::path& path) {
    const std::filesystem::path file = spec_file(path);
    return load_spec({file.string(), read_file(file, max_spec_bytes)}, file.parent_path());
}

Spec load_spec(SpecFiles given, const std::filesystem::path& folder) {
    // The first reading finds the files; the second knows them by their final names.
    return parse_spec(
        read_spec_from(std::move(given.origin), given.text, folder, std::move(given.files)).files,
        Trust::local);
}

Spec parse_spec(SpecFiles files, Trust trust) {
    return read_spec_from(std::move(files.origin), files.text, std::move(files.files),
                          std::move(files.linked), trust);
}

bool compares_output(const Spec& spec) {
    return std::ranges::any_of(spec.arguments, [](const Argument& argument) {
        const auto* array = std::get_if<ArrayArgument>(&argument.what);
        return array != nullptr && is_compared(*array);
    });
}

const Dataset* dataset_at(const Spec& spec, const Size& size) {
    const auto found = std::ranges::find(spec.datasets, size, &Dataset::size);
    return found == spec.datasets.end() ? nullptr : &*found;
}

}  // namespace warpfit
