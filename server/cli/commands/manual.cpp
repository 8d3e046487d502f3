#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "command.hpp"

namespace warpfit::cli {
namespace {

std::string replaced(std::string_view text, char letter, std::string_view with) {
    return fmt::format("{}", fmt::join(split(text, letter), with));
}

std::string synopsis(const Option& option) {
    return replaced(option.names, ',', ", ") +
           (option.value_name.empty() ? "" : " " + option.value_name);
}

std::string man_page(const std::vector<Usage>& usages, const std::vector<Option>& common) {
    const auto line = [](std::string_view text) {
        return "\\&" + replaced(replaced(text, '\\', "\\e"), '-', "\\-") + '\n';
    };
    const auto list = [&](const std::vector<Option>& options) {
        std::string text;
        for (const Option& option : options) {
            text += ".TP\n.B\n" + line(synopsis(option)) + line(option.help);
        }
        return text;
    };
    std::string page = fmt::format(
        ".TH WARPFIT 1 \"\" \"warpfit {}\"\n.SH NAME\nwarpfit \\- find and serve the fastest "
        "launch of a GPU kernel\n"
        ".SH SYNOPSIS\n.B warpfit\nCOMMAND [OPTIONS]\n.SH COMMON OPTIONS\n{}.SH COMMANDS\n",
        version(), list(common));
    for (const Usage& usage : usages) {
        page += ".SS " + usage.name + '\n' + line(usage.summary + '.') + ".PP\n.EX\n";
        for (const std::string_view example : split(usage.example, '\n')) {
            page += line(example);
        }
        page += ".EE\n" + list(usage.options);
    }
    return page +
           ".SH EXIT STATUS\n0 if it is done, 1 if the job failed, and 2 for bad usage or input.\n";
}

std::string markdown_page(const std::vector<Usage>& usages, const std::vector<Option>& common) {
    const auto table = [](const std::vector<Option>& options) {
        std::string text = options.empty() ? "" : "\n| Option | |\n|---|---|\n";
        for (const Option& option : options) {
            text += fmt::format("| `{}` | {} |\n", synopsis(option), option.help);
        }
        return text;
    };
    std::string page =
        "# Command line\n\n<!-- Written by `warpfit manual FOLDER` from the commands' own help. "
        "-->\n\n"
        "The exit status is 0 if the job is done, 1 if it failed, and 2 for bad usage or input. "
        "Progress goes\n"
        "to standard error. Every command takes these options:\n" +
        table(common);
    for (const Usage& usage : usages) {
        page += fmt::format("\n## {}\n\n{}.\n\n```sh\n{}\n```\n{}", usage.name, usage.summary,
                            usage.example, table(usage.options));
    }
    return page;
}

std::string bash_completion(const std::vector<Usage>& usages, const std::vector<Option>& common) {
    const auto flags = [](const std::vector<Option>& options) {
        std::string words;
        for (const Option& option : options) {
            words += option.names.starts_with('-') ? " " + replaced(option.names, ',', " ") : "";
        }
        return words;
    };
    std::string names;
    std::string cases;
    for (const Usage& usage : usages) {
        names += " " + usage.name;
        cases += fmt::format("            {}) words+='{}' ;;\n", usage.name, flags(usage.options));
    }
    return fmt::format(R"sh(_warpfit() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} words=
    if [[ $word == -* ]]; then
        words='--help{}'
        case ${{COMP_WORDS[1]}} in
{}        esac
    elif ((COMP_CWORD == 1)); then
        words='{}'
    fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _warpfit warpfit
)sh",
                       flags(common), cases, names);
}

class ManualCommand : public Command {
public:
    Usage usage() override {
        return {"manual",
                "",
                "warpfit manual build/manual",
                {{"FOLDER", &folder_, "For warpfit.1, warpfit.bash and cli.md", "", true}}};
    }

    int run(const Globals&) override {
        std::vector<Usage> usages;
        for (const auto& command : commands()) {
            if (Usage usage = command->usage(); !usage.summary.empty()) {
                usages.push_back(std::move(usage));
            }
        }
        Globals unused;
        const std::vector<Option> common = common_options(unused);
        write_file(folder_ + "/warpfit.1", man_page(usages, common));
        write_file(folder_ + "/warpfit.bash", bash_completion(usages, common));
        write_file(folder_ + "/cli.md", markdown_page(usages, common));
        return 0;
    }

private:
    std::string folder_;
};

const Registration<ManualCommand> manual_registration;

}  // namespace
}  // namespace warpfit::cli
