#include "compile/name_collisions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr std::size_t longest_parameter_list = 2048;

/// The names that a template's parameter list declares. `text` follows its opening `<`.
std::vector<std::string_view> declared_names(std::string_view text) {
    const auto in_name = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_';
    };
    std::vector<std::string_view> names;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at < text.size() && depth >= 0; ++at) {
        depth += (text[at] == '<' || text[at] == '(') - (text[at] == '>' || text[at] == ')');
        if (depth < 0 || (depth == 0 && text[at] == ',')) {
            const std::string_view parameter = text.substr(start, at - start);
            const std::string_view head = trim(parameter.substr(0, parameter.find('=')));
            const auto before = std::find_if_not(head.rbegin(), head.rend(), in_name);
            // A lone word is a type, as in `template <int>`.
            if (before != head.rend()) {
                names.push_back(head.substr(head.rend() - before));
            }
            start = at + 1;
        }
    }
    return names;
}

}  // namespace

std::string template_parameter_collisions(const CompileRequest& request) {
    constexpr std::string_view keyword = "template";
    Config unseen = request.defines;
    std::string lines;
    for (const auto& [file, text] : request.files) {
        for (auto at = text.find(keyword); at != std::string::npos;
             at = text.find(keyword, at + 1)) {
            const std::string_view list =
                trim(std::string_view(text).substr(at + keyword.size(), longest_parameter_list));
            if (!list.starts_with('<')) {
                continue;
            }
            for (const std::string_view name : declared_names(list.substr(1))) {
                if (unseen.erase(std::string(name)) > 0) {
                    lines += fmt::format(
                        "{0}:{1}: error: the define \"{2}\" is also the name of a template "
                        "parameter, which the macro replaces; rename the define, say to "
                        "{2}_VALUE, and give that as the template's argument in \"entry\"\n",
                        file, std::count(text.begin(), text.begin() + at, '\n') + 1, name);
                }
            }
        }
    }
    return lines;
}

}  // namespace warpfit
