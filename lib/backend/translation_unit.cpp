#include "backend/translation_unit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr std::size_t max_bytes = std::size_t{64} << 20;

bool in_identifier(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string_view leading_word(std::string_view text) {
    return text.substr(0, std::ranges::find_if_not(text, in_identifier) - text.begin());
}

/// The line with its comments blanked. `in_comment` carries a block comment from line to line.
std::string without_comments(std::string_view line, bool& in_comment) {
    std::string code;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const std::string_view pair = line.substr(at, 2);
        if (in_comment ? pair == "*/" : quote == 0 && pair == "/*") {
            in_comment = !in_comment;
            code += ' ';
            ++at;
        } else if (in_comment) {
            continue;
        } else if (quote == 0 && pair == "//") {
            break;
        } else if (quote != 0 && line[at] == '\\') {
            code += line.substr(at++, 2);
        } else {
            if (quote == 0 ? line[at] == '"' || line[at] == '\'' : line[at] == quote) {
                quote = quote == 0 ? line[at] : '\0';
            }
            code += line[at];
        }
    }
    return code;
}

struct Directive {
    std::string_view name;
    std::string_view rest;
};

Directive directive_of(std::string_view code) {
    code = trim(code);
    if (!code.starts_with('#')) {
        return {};
    }
    code = trim(code.substr(1));
    const std::string_view name = leading_word(code);
    return {name, trim(code.substr(name.size()))};
}

class SourceWriter {
public:
    enum class Headers { pasted, named };

    SourceWriter(const CompileRequest& request, Headers headers, std::string_view ignored)
        : request_(request),
          pasting_(headers == Headers::pasted),
          ignored_(ignored),
          define_all_(definitions_of(request.defines)),
          at_top_(pasting_) {
        for (const auto& [name, value] : request.defines) {
            undefine_all_ += fmt::format("#undef {}\n", name);
        }
        for (const std::string& option : request.options) {
            if (option.starts_with("-I")) {
                folders_.emplace_back(option.substr(2));
            } else {
                unit_.options.push_back(option);
            }
        }
        folders_.push_back(std::filesystem::path(request.file).parent_path());
    }

    TranslationUnit write(const std::string& file) && {
        unit_.body = pasting_ ? define_all_ : "";
        append_file(file);
        return std::move(unit_);
    }

private:
    void append_file(const std::string& file) {
        const std::string& text = request_.files.at(file);
        if (unit_.body.size() + text.size() > max_bytes) {
            throw InputError(request_.file + ": with its headers, the source is past 64 MiB");
        }
        open_files_.push_back(file);
        const std::string once = "WARPFIT_ONCE_" + content_hash(file);
        unit_.body += pasting_ ? fmt::format("#ifndef {}\n", once) : "";
        mark_line(file, 1);
        bool in_comment = false;
        bool renumbered = false;
        bool in_replaced_define = false;
        int number = 0;
        for (const std::string_view line : split(text, '\n')) {
            const bool began_in_comment = in_comment;
            const std::string code = without_comments(line, in_comment);
            const Directive directive = directive_of(code);
            ++number;
            if (directive.name == "include" && directive.rest.size() > 2) {
                unit_.body += began_in_comment ? "*/\n" : "";
                append_include(file, number, directive.rest);
                mark_line(file, number + 1);
                unit_.body += in_comment ? "/*" : "";
                renumbered = true;
                continue;
            }
            at_top_ = at_top_ && trim(code).empty();
            if (directive.name == "define" && !began_in_comment &&
                request_.defines.contains(std::string(leading_word(directive.rest)))) {
                unit_.body += fmt::format("#ifndef {}\n", leading_word(directive.rest));
                in_replaced_define = renumbered = true;
            }
            const bool is_once = pasting_ && directive.name == "pragma" && directive.rest == "once";
            unit_.body +=
                is_once ? "#define " + once + (in_comment ? " /*" : "") : std::string(line);
            unit_.body += '\n';
            if (in_replaced_define && !line.ends_with('\\')) {
                unit_.body += in_comment ? "*/\n#endif\n" : "#endif\n";
                mark_line(file, number + 1);
                unit_.body += in_comment ? "/*" : "";
                in_replaced_define = false;
            }
            // A #line in a skipped branch is skipped too, so each branch needs its own.
            const bool ends_branch = directive.name.starts_with("el") || directive.name == "endif";
            if (renumbered && ends_branch && !in_comment && !line.ends_with('\\')) {
                mark_line(file, number + 1);
            }
        }
        unit_.body += pasting_ ? "#endif\n" : "";
        open_files_.pop_back();
    }

    void append_include(const std::string& from, int number, std::string_view spelling) {
        const std::string_view name = spelling.substr(1, spelling.size() - 2);
        const bool by_macro = spelling.front() != '"' && spelling.front() != '<';
        const auto own = by_macro ? std::nullopt : resolve(from, name, spelling.front() == '"');
        if (own && pasting_) {
            // Only include guards would end a cycle, and they would leave nothing of the file.
            if (std::ranges::find(open_files_, *own) == open_files_.end()) {
                append_file(*own);
            }
        } else if (own || by_macro) {
            const auto folder = std::filesystem::path("/" + from).parent_path();
            mark_line(from, number);
            unit_.body +=
                own ? fmt::format(
                          "#include \"{}\"\n",
                          std::filesystem::path("/" + *own).lexically_relative(folder).string())
                    : fmt::format("#include {}\n", spelling);
        } else if (!ignored_.empty() && name.starts_with(ignored_)) {
            return;
        } else if (at_top_ && open_files_.size() == 1) {
            unit_.preamble += fmt::format("#line {} {:?}\n#include {}\n", number, from, spelling);
        } else {
            unit_.body += undefine_all_;
            mark_line(from, number);
            unit_.body += fmt::format("#include {}\n{}", spelling, define_all_);
        }
    }

    std::optional<std::string> resolve(const std::string& from, std::string_view name,
                                       bool quoted) const {
        std::vector<std::filesystem::path> folders = folders_;
        if (quoted) {
            folders.insert(folders.begin(), std::filesystem::path(from).parent_path());
        }
        for (const auto& folder : folders) {
            if (std::string file = (folder / name).lexically_normal().relative_path();
                request_.files.contains(file)) {
                return file;
            }
        }
        return std::nullopt;
    }

    void mark_line(const std::string& file, int number) {
        unit_.body += fmt::format("#line {} {:?}\n", number, file);
    }

    const CompileRequest& request_;
    bool pasting_;
    std::string_view ignored_;
    std::string define_all_;
    std::string undefine_all_;
    std::vector<std::filesystem::path> folders_;
    std::vector<std::string> open_files_;
    bool at_top_;
    TranslationUnit unit_;
};

}  // namespace

TranslationUnit translation_unit(const CompileRequest& request, std::string_view ignored) {
    return SourceWriter(request, SourceWriter::Headers::pasted, ignored).write(request.file);
}

std::string definitions_of(const Config& defines) {
    std::string lines;
    for (const auto& [name, value] : defines) {
        lines += fmt::format("#undef {0}\n#define {0} {1}\n", name, to_string(value));
    }
    return lines;
}

std::string prepared_file(const CompileRequest& request, const std::string& file) {
    return SourceWriter(request, SourceWriter::Headers::named, "").write(file).body;
}

std::string substitute_defines(std::string_view entry, const Config& defines) {
    std::string result;
    while (!entry.empty()) {
        const std::string word(
            entry.substr(0, std::max<std::size_t>(1, leading_word(entry).size())));
        const auto define = defines.find(word);
        result += define == defines.end() ? word : to_string(define->second);
        entry.remove_prefix(word.size());
    }
    return result;
}

}  // namespace warpfit
