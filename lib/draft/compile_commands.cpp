#include "draft/compile_commands.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>

#include "base/files.hpp"
#include "base/text.hpp"
#include "draft/tokens.hpp"
#include "spec/sections.hpp"

namespace warpfit::draft {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t max_database_bytes = 256 << 20;
constexpr std::uint64_t max_response_file_bytes = 1 << 20;
constexpr int max_response_files = 32;

/// Their operand is the next word, or follows `=`.
constexpr std::string_view options_with_operand =
    "-I -D -U -isystem -iquote -include -std --std -o -x -MT -MF -MQ -gencode --generate-code "
    "-arch "
    "--gpu-architecture -code --gpu-code -ccbin --compiler-bindir -Xcompiler --compiler-options "
    "-Xptxas --ptxas-options -Xcudafe -Xlinker -Xfatbin -Xclang -mllvm --options-file -optf "
    "--include-path --system-include --pre-include --define-macro --undefine-macro -maxrregcount "
    "--maxrregcount --threads -t --Werror -L -l --sysroot -diag-suppress --diag-suppress";

/// They concern the host, the output, the warnings or the architecture, which a sweep chooses.
constexpr std::string_view irrelevant_options =
    "-c --compile -dc --device-c -o -x -g -pipe -pthread -t --threads -gencode --generate-code "
    "-arch "
    "--gpu-architecture -code --gpu-code --offload-arch --cuda-host-only -ccbin --compiler-bindir "
    "-Xcompiler --compiler-options -Xcudafe -Xlinker -Xfatbin -forward-unknown-to-host-compiler "
    "-fPIC -fPIE -m64 --Werror -L -l -lineinfo --generate-line-info";

/// Splits a command line as a POSIX shell does, without expanding anything.
std::vector<std::string> shell_words(std::string_view line) {
    std::vector<std::string> words;
    bool in_word = false;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) {
            words.emplace_back();
        }
        if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
            quote = quote == 0 ? letter : '\0';
        } else if (letter == '\\' && at + 1 < line.size() &&
                   (quote == 0 ||
                    (quote == '"' && is_one_of(line.substr(at + 1, 1), "\" \\ $ `")))) {
            words.back() += line[++at];
        } else {
            words.back() += letter;
        }
    }
    return words;
}

class CommandReader {
public:
    explicit CommandReader(fs::path directory) : directory_(std::move(directory)) {}

    void read(const std::vector<std::string>& words) {
        for (std::size_t at = 0; at < words.size(); ++at) {
            const std::string& word = words[at];
            const std::string name = word.substr(0, word.find('='));
            if (word.starts_with('@')) {
                add("--options-file", word.substr(1));
            } else if (is_one_of(word, options_with_operand) && at + 1 < words.size()) {
                add(word, words[++at]);
            } else if (is_one_of(word.substr(0, 2), "-I -D -U -L -l") && word != "-lineinfo") {
                add(word.substr(0, 2), word.substr(2));
            } else if (word.starts_with("-isystem") && name != "-isystem") {
                add("-isystem", word.substr(8));
            } else if (word.starts_with('-')) {
                add(name, word.substr(std::min(name.size() + 1, word.size())));
            }
        }
    }

    ProjectOptions result;

private:
    void add(const std::string& name, const std::string& operand) {
        const std::string folder = (directory_ / operand).lexically_normal();
        const std::string whole = operand.empty() ? name : name + "=" + operand;
        if (is_one_of(name, "--options-file -optf")) {
            if (++response_files_ > max_response_files) {
                throw InputError(folder + ": its options files name each other in a circle");
            }
            read(shell_words(without_bom(read_file(folder, max_response_file_bytes))));
        } else if (is_one_of(name, "-I -iquote --include-path")) {
            keep("-I" + folder);
        } else if (is_one_of(name, "-isystem --system-include")) {
            keep("-isystem " + folder);
        } else if (is_one_of(name, "-D --define-macro -U --undefine-macro")) {
            keep((is_one_of(name, "-D --define-macro") ? "-D" : "-U") + operand);
        } else if (is_one_of(name, "-std --std")) {
            keep("-std=" + (operand.starts_with("gnu") ? "c" + operand.substr(3) : operand));
        } else if (is_one_of(name, irrelevant_options) ||
                   is_one_of(name.substr(0, 2), "-M -W -O")) {
            return;
        } else if (spec_sections::is_allowed_option(whole) &&
                   !is_one_of(name, "-G --device-debug")) {
            keep(whole);
        } else {
            result.notes.push_back(fmt::format("The project's option {} was left out.", whole));
        }
    }

    void keep(const std::string& option) {
        if (std::ranges::find(result.options, option) == result.options.end()) {
            result.options.push_back(option);
        }
    }

    fs::path directory_;
    int response_files_ = 0;
};

/// How well a listed file stands for `source`: 0 for not at all.
std::size_t likeness(const fs::path& listed, const fs::path& source) {
    const std::string extension = lower_case(source.extension().string());
    if (listed == source) {
        return SIZE_MAX;
    }
    if (lower_case(listed.extension().string()) != (extension == ".cuh" ? ".cu" : extension)) {
        return 0;
    }
    return 1 + std::distance(listed.begin(), std::ranges::mismatch(listed, source).in1);
}

}  // namespace

ProjectOptions read_compile_commands(const fs::path& build, const fs::path& source) {
    const fs::path file = build.extension() == ".json" ? build : build / "compile_commands.json";
    if (std::error_code ignored; !fs::exists(file, ignored)) {
        throw InputError(
            file.string() +
            " does not exist; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    }
    const std::string text = read_file(file, max_database_bytes);
    check_json_depth(text, file.string());
    try {
        const auto entries = nlohmann::json::parse(text).get<std::vector<nlohmann::json>>();
        const auto directory_of = [&](const nlohmann::json& entry) {
            return fs::absolute(file).parent_path() / entry.at("directory").get<std::string>();
        };
        const fs::path wanted = fs::weakly_canonical(fs::absolute(source));
        const nlohmann::json* best = nullptr;
        std::size_t best_likeness = 0;
        for (const nlohmann::json& entry : entries) {
            const fs::path listed = directory_of(entry) / entry.at("file").get<std::string>();
            std::error_code ignored;
            if (const auto like = likeness(fs::weakly_canonical(listed, ignored), wanted);
                like > best_likeness) {
                best = &entry;
                best_likeness = like;
            }
        }
        if (best == nullptr) {
            return {.notes = {fmt::format("{} lists no file like {}, so no options were taken.",
                                          file.string(), source.string())}};
        }
        CommandReader reader(directory_of(*best));
        reader.read(best->contains("arguments")
                        ? best->at("arguments").get<std::vector<std::string>>()
                        : shell_words(best->at("command").get<std::string>()));
        if (best_likeness != SIZE_MAX) {
            reader.result.notes.push_back(
                fmt::format("{} does not list {}, so the options are those of {}.", file.string(),
                            source.string(), best->at("file").get<std::string>()));
        }
        return std::move(reader.result);
    } catch (const nlohmann::json::exception& error) {
        throw InputError(
            fmt::format("{}: it is no compilation database: {:.200}", file.string(), error.what()));
    }
}

}  // namespace warpfit::draft
