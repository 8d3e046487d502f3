#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "spec/includes.hpp"
#include "spec/sections.hpp"

namespace warpfit::spec_sections {
namespace {

bool is_prebuilt(const std::string& extension) {
    constexpr std::string_view known[] = {".ptx", ".cubin", ".fatbin", ".hsaco",
                                          ".co",  ".spv",   ".bin"};
    return std::ranges::find(known, extension) != std::end(known);
}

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

Source read_source(const Field& field, std::vector<std::string> options, FileTree& tree,
                   const Spec& spec) {
    if (field.is(Field::Kind::list)) {
        return read_prebuilt_set(field, tree, spec);
    }
    Source source{.files = {{require(field, tree)}}, .prebuilt = is_prebuilt(extension_of(field))};
    if (source.prebuilt) {
        require_defines(field, {}, spec);
        source.files[0].defines = spec.rules.defines_of(spec.default_config);
        return source;
    }
    // The compiler looks in the -I folders, then beside the source.
    const std::string beside(folder_of(source.files[0].file));
    if (beside != tree.folder()) {
        options.emplace_back("-I.");
    }
    std::vector<std::string> folders;
    for (std::string& option : options) {
        if (option.starts_with("-I")) {
            folders.push_back(join_path(tree.folder(), option.substr(2)).value());
            option = "-I" + (folders.back().empty() ? "." : folders.back());
        }
    }
    folders.push_back(beside);
    source.options = std::move(options);
    source.headers =
        field.blame([&] { return gather_headers(tree, source.files[0].file, folders); });
    return source;
}

}  // namespace

std::string read_entry(const Field& field) {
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

void read_sources(const Field& root, FileTree& tree, Spec& spec) {
    if (root.find("alternatives") == nullptr) {
        spec.entry = read_entry(root.at("entry"));
    }
    const Field& sources = root.at("sources");
    sources.allow_only({"cuda", "hip", "opencl"});
    if (sources.members().empty()) {
        sources.refuse("name a file for at least one of cuda, hip and opencl");
    }
    for (const Backend backend : {Backend::cuda, Backend::hip, Backend::opencl}) {
        std::vector<std::string> options = read_options(root, backend);
        if (const Field* field = sources.find(to_string(backend))) {
            spec.sources[backend] = read_source(*field, std::move(options), tree, spec);
        }
    }
}

}  // namespace warpfit::spec_sections
