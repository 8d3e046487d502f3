#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "draft/compile_commands.hpp"
#include "draft/draft.hpp"
#include "formats/foreign_names.hpp"
#include "protocol/core_json.hpp"
#include "spec/spec.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

class InitCommand : public Command {
public:
    Usage usage() override {
        return {"init",
                "Draft a kernel.json for a kernel in your source",
                "warpfit init src/solver.cu --kernel relax -p build\n"
                "warpfit init ops.cu --kernel 'add<float, 4>' -I include -o tuning/add",
                {{"FILE", &source_, "A .cu, .cuh, .hip or .cl file; it is not changed", "", true},
                 {"--kernel", &kernel_, "The kernel, with its template arguments", "NAME", true},
                 {"-p", &build_, "Take options from this folder's compile_commands.json", "BUILD"},
                 {"-I", &include_folders_, "Also look for headers here", "FOLDER"},
                 {"-D", &defines_, "Also define a macro", "NAME=VALUE"},
                 {"-o,--output", &folder_, "Where to write it (default: the kernel's name)",
                  "FOLDER"}}};
    }

    int run(const Globals& globals) override {
        const std::filesystem::path folder = folder_.empty() ? kernel_name_for(kernel_) : folder_;
        const std::filesystem::path file = folder / "kernel.json";
        refuse_to_overwrite(file);
        draft::ProjectOptions project = build_.empty()
                                            ? draft::ProjectOptions()
                                            : draft::read_compile_commands(build_, source_);
        for (const std::string& include_folder : include_folders_) {
            project.options.push_back("-I" + std::filesystem::absolute(include_folder).string());
        }
        for (const std::string& define : defines_) {
            project.options.push_back("-D" + define);
        }
        const draft::Draft draft = draft::draft_spec({source_, kernel_, project.options, folder});
        write_file(file, draft.text);
        try {
            load_spec(file);
        } catch (const InputError& error) {
            project.notes.push_back(fmt::format("The draft needs an edit: {}", error.what()));
        }
        print(globals, file, draft.guesses, project.notes);
        return 0;
    }

private:
    static void refuse_to_overwrite(const std::filesystem::path& file) {
        const std::filesystem::path folder = file.parent_path();
        std::error_code ignored;
        if (exists(std::filesystem::symlink_status(file, ignored))) {
            throw InputError(file.string() +
                             " exists already; remove it, or give -o another folder");
        }
        if (std::filesystem::exists(folder, ignored) &&
            !std::filesystem::is_directory(folder, ignored)) {
            throw InputError(folder.string() + " is not a folder; give -o another");
        }
    }

    static void print(const Globals& globals, const std::filesystem::path& file,
                      const std::vector<draft::Guess>& guesses,
                      const std::vector<std::string>& notes) {
        Json listed = Json::array();
        std::vector<std::vector<std::string>> rows = {{"field", "guess"}};
        for (const auto& [field, text] : guesses) {
            listed.push_back({{"field", field}, {"guess", text}});
            rows.push_back({field, text});
        }
        if (globals.json) {
            fmt::print("{}\n", dump_json({{"spec", file}, {"guesses", listed}, {"notes", notes}}));
            return;
        }
        fmt::print("Wrote {}. Check these guesses, and then tune it.\n\n{}",
                   printable(file.string()), format_table(rows));
        std::fflush(stdout);
        for (const std::string& note : notes) {
            fmt::print(stderr, "{}\n", printable(note));
        }
    }

    std::string source_;
    std::string kernel_;
    std::string build_;
    std::vector<std::string> include_folders_;
    std::vector<std::string> defines_;
    std::string folder_;
};

const Registration<InitCommand> init_registration;

}  // namespace
}  // namespace warpfit::cli
