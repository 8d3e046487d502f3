#include "spec/includes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr auto npos = std::string_view::npos;
/// How far the scan looks around a directive, which keeps it linear.
constexpr std::size_t reach = 256;
constexpr std::size_t max_includes_in_file = 1024;

bool is_visible(char letter) { return letter > ' ' && letter < 127; }

bool is_word_letter(char letter) {
    return is_visible(letter) && (std::isalnum(letter) != 0 || letter == '_');
}

[[noreturn]] void refuse(std::string_view text, std::size_t at, std::string_view cause) {
    const std::string_view line = text.substr(at, 80);
    throw InputError(fmt::format("`{}`: {}", printable(line.substr(0, line.find('\n'))), cause));
}

/// A text whose lines that ended in a backslash are joined.
struct Spliced {
    std::string text;
    std::vector<std::size_t> joints;

    bool has_joint(std::size_t from, std::size_t to) const {
        const auto joint = std::ranges::lower_bound(joints, from);
        return joint != joints.end() && *joint <= to;
    }
};

/// Some compilers let `blanks` follow the backslash.
Spliced splice(std::string_view text, std::string_view blanks) {
    Spliced result;
    for (auto at = text.find('\\'); at != npos; at = text.find('\\')) {
        const auto next = text.find_first_not_of(blanks, at + 1);
        const bool joins = next != npos && text[next] == '\n';
        result.text += text.substr(0, joins ? at : at + 1);
        text.remove_prefix(joins ? next + 1 : at + 1);
        if (joins) {
            result.joints.push_back(result.text.size());
        }
    }
    result.text += text;
    return result;
}

bool is_plain(const Spliced& source, std::size_t at, const std::string& name) {
    const std::string_view text = std::string_view(source.text).substr(0, 1 << 20);
    const auto begin = text.rfind('\n', at) + 1;
    const auto end = std::min(text.find('\n', at), text.size());
    const auto opening = text.rfind("/*", at);
    const auto closing = opening == npos ? npos : text.find("*/", opening + 2);
    if (end < at || source.has_joint(begin, end) ||
        (end == text.size() && end < source.text.size()) ||
        (opening != npos && (closing > at || source.has_joint(closing + 1, closing + 1)))) {
        return false;
    }
    std::string_view rest = text.substr(begin, end - begin);
    for (const std::string& part : {std::string("#"), std::string("include"), '"' + name + '"'}) {
        if (!trim(rest).starts_with(part)) {
            return false;
        }
        rest = trim(trim(rest).substr(part.size()));
    }
    return rest.empty() || rest.starts_with("//") ||
           (rest.starts_with("/*") && rest.find("*/", 2) == rest.size() - 2);
}

/// The text from its next token on, if that lies within reach; else from a `/*` or a blank.
std::string_view skip_blanks(std::string_view text) {
    const std::string_view near = text.substr(0, reach);
    std::size_t at = 0;
    while (at < near.size() && near[at] != '\n') {
        const auto end = near.substr(at).starts_with("/*") ? near.find("*/", at + 2) : npos;
        if (end == npos && is_visible(near[at])) {
            break;
        }
        at = end != npos ? end + 2 : at + 1;
    }
    return text.substr(at);
}

std::string_view first_word(std::string_view text) {
    text = text.substr(0, 32);
    return text.substr(0, std::ranges::find_if_not(text, is_word_letter) - text.begin());
}

/// The text before `at` on its line. Empty, so that the caller assumes a directive, if it is longer
/// than `reach` or a comment ends in it.
std::string_view line_before(std::string_view text, std::size_t at) {
    const std::string_view near = text.substr(at - std::min(at, reach), std::min(at, reach));
    const std::string_view line = near.substr(near.rfind('\n') + 1);
    return line.size() == reach || line.find("*/") != npos ? "" : trim(line);
}

Include read_name(std::string_view text, std::size_t at, std::string_view operand) {
    const std::string_view name = skip_blanks(operand).substr(0, 4 * reach);
    const bool quoted = name.starts_with('"');
    const auto end = name.find_first_of(quoted ? "\"\n" : ">\n", 1);
    if ((!quoted && !name.starts_with('<')) || end == npos || name[end] == '\n') {
        refuse(text, at, "write the file's name out, as \"name\" or <name>");
    }
    return {std::string(name.substr(1, end - 1)), quoted};
}

std::optional<Include> directive(std::string_view text, std::size_t at) {
    const std::string_view rest = skip_blanks(text.substr(at + (text[at] == '#' ? 1 : 2)));
    const std::string_view word = first_word(rest);
    const bool reads_file =
        word == "include" || word == "include_next" || word == "import" || word == "embed";
    const bool hidden = rest.starts_with("/*") || rest.starts_with('\\') ||
                        (!rest.empty() && rest[0] != '\n' && !is_visible(rest[0]));
    if (!reads_file && !hidden) {
        return std::nullopt;
    }
    if (const auto before = line_before(text, at);
        !before.empty() && is_visible(before[0]) && before[0] != '\\') {
        return std::nullopt;
    }
    if (hidden) {
        refuse(text, at, "put the directive's name right after the #");
    }
    return read_name(text, at, rest.substr(word.size()));
}

std::optional<Include> probe(std::string_view text, std::size_t at) {
    const std::string_view word = first_word(text.substr(at));
    if (word != "__has_include" && word != "__has_include_next" && word != "__has_embed") {
        return std::nullopt;
    }
    std::string before(line_before(text, at));
    const bool in_comment = before.find("//") < before.find_first_of("\"'<");
    std::erase_if(before, [](char letter) { return letter == ' ' || letter == '\t'; });
    const std::string_view rest = skip_blanks(text.substr(at + word.size()));
    const bool only_named =
        before == "#define" || before == "#ifdef" || before == "#ifndef" ||
        (!rest.starts_with('(') && (before.ends_with("defined") || before.ends_with("defined(")));
    if (in_comment || only_named) {
        return std::nullopt;
    }
    return read_name(text, at, rest.starts_with('(') ? rest.substr(1) : "");
}

void refuse_assembler_includes(std::string_view text) {
    std::string packed = lower_case(text);
    std::erase_if(packed, [](char letter) { return letter == '"' || !is_visible(letter); });
    for (const std::string_view word : {".incbin", ".include\\", ".include#"}) {
        if (packed.find(word) != npos) {
            throw InputError("the assembler's .incbin and .include are not allowed in a kernel");
        }
    }
}

void scan(const Spliced& source, Trust trust, std::vector<Include>& includes) {
    const std::string_view text = source.text;
    if (trust == Trust::uploaded) {
        refuse_assembler_includes(text);
    }
    for (auto at = text.find_first_of("#%_"); at != npos; at = text.find_first_of("#%_", at + 1)) {
        const std::string_view rest = text.substr(at);
        std::optional<Include> include;
        try {
            if (rest.starts_with('#') || rest.starts_with("%:")) {
                include = directive(text, at);
            } else if (rest.starts_with("__has_")) {
                include = probe(text, at);
            }
        } catch (const InputError&) {
            if (trust == Trust::uploaded) {
                throw;
            }
            include.emplace();
        }
        if (include) {
            include->plain = is_plain(source, at, include->name);
            includes.push_back(std::move(*include));
        }
        if (includes.size() > 2 * max_includes_in_file) {
            throw InputError(fmt::format("more than {} includes", max_includes_in_file));
        }
    }
}

/// The project's file that the compiler will find for a name, if there is one.
std::optional<std::string> resolve_local(FileTree& tree, const std::string& includer,
                                         const Include& include, std::vector<std::string> folders) {
    if (include.quoted) {
        folders.emplace(folders.begin(), folder_of(includer));
    }
    if (include.name.starts_with('/')) {
        const bool own = !is_system_path(include.name);
        const auto path = own ? tree.locate(include.name) : std::nullopt;
        return path && tree.find(*path, FileTree::Content::text) != nullptr ? path : std::nullopt;
    }
    for (const std::string& folder : folders) {
        auto path = join_path(folder, include.name);
        if (path && tree.find(*path, FileTree::Content::text) != nullptr) {
            return path;
        }
    }
    return std::nullopt;
}

/// The same for an upload, whose names may lead nowhere but to its files and the toolkit's.
std::optional<std::string> resolve_uploaded(FileTree& tree, const std::string& includer,
                                            const Include& include,
                                            std::vector<std::string> folders) {
    std::string_view descent = include.name;
    while (descent.starts_with("../") || descent.starts_with("./")) {
        descent.remove_prefix(descent.find('/') + 1);
    }
    // A name that the compiler fails to find beside its includer, it tries in the toolkit's
    // folders, from where `..` could lead anywhere.
    const auto parts = split(include.name, '/');
    const bool climbs = std::ranges::find(parts, "..") != parts.end();
    const auto later = split(descent, '/');
    const bool sound = join_path("", descent) && std::ranges::find(later, "..") == later.end();
    if (climbs) {
        folders.clear();
    }
    if (include.quoted && (include.plain || !climbs)) {
        folders.emplace(folders.begin(), folder_of(includer));
    }
    for (const std::string& folder : folders) {
        auto path = join_path(folder, include.name);
        if (sound && path && tree.find(*path, FileTree::Content::text) != nullptr) {
            return path;
        }
    }
    if (climbs || !sound) {
        throw InputError(fmt::format(
            "the include \"{:.128}\" could reach outside the kernel's files; use a relative path "
            "with forward slashes, and \"..\" only as in #include \"../shared.h\", on a line of "
            "its own, for a file that is there",
            printable(include.name)));
    }
    return std::nullopt;
}

/// The quoted text in each line that starts with `head`, as in `#define KERNEL "tiled.cuh"`.
void add_quoted_names(std::string_view text, std::string_view head, std::vector<Include>& names) {
    for (const std::string_view line : split(text, '\n')) {
        if (const auto parts = split(line, '"');
            parts.size() == 3 && trim(line).starts_with(head)) {
            names.push_back({std::string(parts[1]), /*quoted=*/true});
        }
    }
}

/// What a file includes. Where a macro gives a name, it may be any that has been defined so far.
std::vector<Include> includes_of(const FileTree& tree, const std::string& includer,
                                 const std::vector<std::string>& files,
                                 const std::vector<std::string>& options) {
    std::vector<Include> includes = find_includes(tree.bytes(includer), tree.trust());
    if (tree.trust() == Trust::local && std::ranges::count(includes, "", &Include::name) > 0) {
        for (const std::string& file : files) {
            add_quoted_names(tree.bytes(file), "#define", includes);
        }
        for (const std::string& option : options) {
            add_quoted_names(option, "-D", includes);
        }
    }
    return includes;
}

}  // namespace

std::vector<Include> find_includes(std::string_view text, Trust trust) {
    for (const std::string_view trigraph : {"?\?=", "?\?/"}) {
        if (const auto at = text.find(trigraph); at != npos && trust == Trust::uploaded) {
            refuse(text, at, "trigraphs are not allowed");
        }
    }
    std::vector<Include> includes;
    const Spliced strict = splice(text, "");
    scan(strict, trust, includes);
    if (const Spliced lenient = splice(text, " \t\f\v"); lenient.text != strict.text) {
        scan(lenient, trust, includes);
    }
    return includes;
}

std::vector<std::string> gather_headers(FileTree& tree, const std::vector<std::string>& sources,
                                        const std::vector<std::string>& include_folders,
                                        const std::vector<std::string>& options) {
    const auto resolve = tree.trust() == Trust::local ? resolve_local : resolve_uploaded;
    std::vector<std::string> files = sources;
    for (std::size_t next = 0; next < files.size(); ++next) {
        const std::string includer = files[next];
        try {
            for (const Include& include : includes_of(tree, includer, files, options)) {
                const auto header = resolve(tree, includer, include, include_folders);
                if (header && std::ranges::find(files, *header) == files.end()) {
                    files.push_back(*header);
                }
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", tree.shown(includer), error.what()));
        }
    }
    files.erase(files.begin(), files.begin() + std::ssize(sources));
    return files;
}

bool is_system_path(const std::filesystem::path& path) {
    std::error_code ignored;
    for (std::filesystem::path folder = path.lexically_normal(); folder.has_relative_path();
         folder = folder.parent_path()) {
        if (folder == "/usr/include" || folder == "/usr/local/include" || folder == "/usr/lib" ||
            std::filesystem::exists(folder / "cuda_runtime.h", ignored) ||
            std::filesystem::exists(folder / "hip/hip_runtime.h", ignored)) {
            return true;
        }
    }
    return false;
}

}  // namespace warpfit
