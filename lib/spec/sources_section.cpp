#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "spec/includes.hpp"
#include "spec/sections.hpp"

namespace warpfit::spec_sections {
namespace {

std::string extension_of(const Field& file) {
    return lower_case(std::filesystem::path(file.string()).extension().string());
}

std::string require(const Field& file, FileTree& tree) {
    const std::string extension = extension_of(file);
    const bool binary = is_prebuilt(extension) && extension != ".ptx";
    return file.blame([&] {
        return tree.require(file.string(),
                            binary ? FileTree::Content::binary : FileTree::Content::text);
    });
}

Config read_built_defines(const Field& field, const Spec& spec) {
    field.allow_only(spec.rules.formulas().defines);
    Config defines;
    for (const Field& define : field.members()) {
        const auto tunable = std::ranges::find(spec.tunables, define.key(), &Tunable::name);
        defines[define.key()] = read_candidate(define, *tunable);
    }
    return defines;
}

/// One binary can stand only for one value of each define.
void require_defines(const Field& field, const Config& defines, const Spec& spec) {
    for (const Tunable& tunable : spec.tunables) {
        if (tunable.is_define && tunable.values.size() > 1 && !defines.contains(tunable.name)) {
            field.refuse(fmt::format(
                "a prebuilt file cannot be compiled again, so say which value of \"{0}\" it has: "
                "[{{\"file\": ..., \"defines\": {{\"{0}\": ...}}}}, ...]",
                tunable.name));
        }
    }
}

Source read_prebuilt_set(const Field& list, FileTree& tree, const Spec& spec) {
    Source source{.prebuilt = true};
    std::set<Config> seen;
    for (const Field& item : list.items()) {
        item.allow_only({"file", "defines"});
        const Field& file = item.at("file");
        if (!is_prebuilt(extension_of(file))) {
            file.refuse("a list holds prebuilt files: .ptx .cubin .fatbin .hsaco .co .spv or .bin");
        }
        const Field* given = item.find("defines");
        Config defines = given != nullptr ? read_built_defines(*given, spec) : Config();
        require_defines(item, defines, spec);
        defines.merge(spec.rules.defines_of(spec.default_config));
        if (!seen.insert(defines).second) {
            item.refuse("an earlier file has the same defines");
        }
        source.files.push_back({require(file, tree), defines});
    }
    if (const Config wanted = spec.rules.defines_of(spec.default_config); !seen.contains(wanted)) {
        list.refuse(fmt::format("no file is built for the default, {}", to_string(wanted)));
    }
    return source;
}

Source read_source(const Field& field, Options options, FileTree& tree, const Spec& spec) {
    const bool is_list = field.is(Field::Kind::list);
    if (is_list && (field.items().empty() || !field.items()[0].is(Field::Kind::string))) {
        Source source = read_prebuilt_set(field, tree, spec);
        source.options = std::move(options.words);
        return source;
    }
    Source source{.options = std::move(options.words),
                  .system_folders = std::move(options.system_folders)};
    std::vector<std::string> paths;
    for (const Field& file : is_list ? std::span(field.items()) : std::span(&field, 1)) {
        source.prebuilt = is_prebuilt(extension_of(file));
        if (is_list && (source.prebuilt || field.key() == "opencl")) {
            file.refuse(R"(a list of names holds CUDA or HIP sources that are linked together; )"
                        R"(list prebuilt files as {"file": ..., "defines": ...})");
        }
        source.files.push_back({paths.emplace_back(require(file, tree))});
    }
    if (source.prebuilt) {
        require_defines(field, {}, spec);
        source.files[0].defines = spec.rules.defines_of(spec.default_config);
        return source;
    }
    // The compiler looks in the -I folders, then beside the spec, then beside the source.
    const std::string beside(folder_of(paths[0]));
    if (beside != tree.folder()) {
        options.folders.push_back(tree.folder());
    }
    for (const std::string& folder : options.folders) {
        source.options.push_back("-I" + (folder.empty() ? "." : folder));
    }
    options.folders.push_back(beside);
    source.headers =
        field.blame([&] { return gather_headers(tree, paths, options.folders, source.options); });
    return source;
}

std::optional<CompilerKind> read_compiler(const Field* field) {
    if (field == nullptr) {
        return std::nullopt;
    }
    constexpr std::string_view names[] = {"nvrtc", "hiprtc", "nvcc", "hipcc"};
    const std::string& name = field->string();
    field->blame([&] { return parse_name<int>("compiler", name, names); });
    return compiler_kind_of(lower_case(name));
}

std::string read_function_name(const Field& field) {
    const std::string_view entry = trim(field.string());
    const bool plain = std::ranges::all_of(entry, [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("_:<>, ()+-*/%&.$").find(letter) != std::string_view::npos;
    });
    if (entry.empty() || entry.size() > 1024 || !plain) {
        field.refuse("write the kernel function's name, such as blur or img::blur<float, ROWS>");
    }
    return std::string(entry);
}

}  // namespace

bool is_prebuilt(const std::string& extension) {
    constexpr std::string_view known[] = {".ptx", ".cubin", ".fatbin", ".hsaco",
                                          ".co",  ".spv",   ".bin"};
    return std::ranges::find(known, extension) != std::end(known);
}

const Field* for_backend(const Field* field, Backend backend) {
    if (field == nullptr || !field->is(Field::Kind::object)) {
        return field;
    }
    field->allow_only({"cuda", "hip", "opencl"});
    return field->find(to_string(backend));
}

Entry read_entry(const Field& field, const Spec& spec) {
    Entry entry;
    for (const auto& [backend, source] : spec.sources) {
        const Field* name = for_backend(&field, backend);
        entry[backend] = read_function_name(name != nullptr ? *name : field.at(to_string(backend)));
    }
    return entry;
}

void read_sources(const Field& root, FileTree& tree, Spec& spec) {
    const Field& sources = root.at("sources");
    sources.allow_only({"cuda", "hip", "opencl"});
    if (sources.members().empty()) {
        sources.refuse("name a file for at least one of cuda, hip and opencl");
    }
    for (const Backend backend : {Backend::cuda, Backend::hip, Backend::opencl}) {
        if (const Field* field = sources.find(to_string(backend))) {
            Source& source = spec.sources[backend] =
                read_source(*field, read_options(root, backend, tree), tree, spec);
            const auto compiler = read_compiler(for_backend(root.find("compiler"), backend));
            source.compiler =
                backend == Backend::opencl || source.prebuilt ? std::nullopt : compiler;
        }
    }
    if (root.find("alternatives") == nullptr) {
        spec.entry = read_entry(root.at("entry"), spec);
    }
}

}  // namespace warpfit::spec_sections
