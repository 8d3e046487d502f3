#include "draft/preprocessor.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "draft/constants.hpp"

namespace warpfit::draft {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t max_source_bytes = 16 << 20;
constexpr std::int64_t max_tokens = 8'000'000;

struct Macro {
    std::optional<std::vector<std::string>> parameters;
    bool is_variadic = false;
    std::vector<Token> body;
    bool is_expanding = false;
};

struct Condition {
    bool is_active = false;
    bool is_decided = false;  ///< No later branch can be taken.
};

class Preprocessor {
public:
    Preprocessor(const fs::path& source, const std::vector<std::string>& options)
        : source_(source) {
        for (const std::string& option : options) {
            std::string operand = option.substr(std::min<std::size_t>(2, option.size()));
            if (option.starts_with("-I")) {
                folders_.emplace_back(operand);
            } else if (option.starts_with("-U")) {
                macros_.erase(operand);
            } else if (option.starts_with("-D")) {
                const auto equals = operand.find('=');
                define(tokenize(equals == std::string::npos ? operand + " 1"
                                                            : operand.replace(equals, 1, " ")));
            }
        }
        folders_.push_back(source.parent_path());
    }

    std::vector<Token> run() && {
        read(source_);
        return std::move(output_);
    }

private:
    void spend(std::size_t tokens) {
        tokens_left_ -= static_cast<std::int64_t>(tokens);
        if (tokens_left_ < 0) {
            throw InputError(source_.string() + ": with its headers and macros, the source is " +
                             "past 8 million tokens");
        }
    }

    void read(const fs::path& file) {
        const Nesting nesting(depth_);
        if (nesting.too_deep() || read_once_.contains(fs::weakly_canonical(file))) {
            return;
        }
        const std::vector<Token> tokens = tokenize(without_bom(read_file(file, max_source_bytes)));
        spend(tokens.size() + 100);
        std::vector<Condition> conditions{{.is_active = true}};
        for (auto line = tokens.begin(); line != tokens.end();) {
            const auto end = std::find_if(line + 1, tokens.end(), std::mem_fn(&Token::starts_line));
            if (line->text == "#") {
                obey(Tokens(line + 1, end), file, conditions);
            } else if (conditions.back().is_active) {
                unexpanded_.insert(unexpanded_.end(), line, end);
            }
            line = end;
        }
        flush();
    }

    void flush() {
        std::ranges::move(expand(std::exchange(unexpanded_, {})), back_inserter(output_));
    }

    void obey(Tokens line, const fs::path& file, std::vector<Condition>& conditions) {
        const std::string_view directive = text_at(line, 0);
        const Tokens rest = slice(line, 1);
        if (is_one_of(directive, "if ifdef ifndef")) {
            conditions.push_back({.is_decided = !conditions.back().is_active});
        }
        Condition& condition = conditions.back();
        if (is_one_of(directive, "if ifdef ifndef elif else") && conditions.size() > 1) {
            condition.is_active = !condition.is_decided && holds(directive, rest);
            condition.is_decided = condition.is_decided || condition.is_active;
        } else if (directive == "endif" && conditions.size() > 1) {
            conditions.pop_back();
        } else if (!condition.is_active || rest.empty()) {
            return;
        } else if (directive == "pragma" && rest[0].text == "once") {
            read_once_.insert(fs::weakly_canonical(file));
        } else if (is_one_of(directive, "define undef include")) {
            flush();
            if (directive == "define") {
                define(rest);
            } else if (directive == "undef") {
                macros_.erase(rest[0].text);
            } else {
                include(rest, file);
            }
        }
    }

    bool holds(std::string_view directive, Tokens rest) {
        if (directive != "if" && directive != "elif") {
            return directive == "else" ||
                   macros_.contains(std::string(text_at(rest, 0))) == (directive == "ifdef");
        }
        std::vector<Token> tokens;
        for (std::size_t at = 0; at < rest.size(); ++at) {
            tokens.push_back(rest[at]);
            if (rest[at].text == "defined") {
                const bool in_brackets = text_at(rest, ++at) == "(";
                const bool known = macros_.contains(std::string(text_at(rest, at + in_brackets)));
                tokens.back() = {Token::Kind::number, known ? "1" : "0"};
                at += in_brackets ? 2 : 0;
            }
        }
        const auto value = evaluate_constant(expand(tokens), [](auto&) { return Constant(); });
        return value && value->value != 0;
    }

    void include(Tokens spelling, const fs::path& from) {
        std::string name;
        for (const Token& token : spelling) {
            name += token.text;
        }
        std::vector<fs::path> folders = folders_;
        if (name.starts_with('"')) {
            folders.insert(folders.begin(), from.parent_path());
        }
        for (const fs::path& folder : folders) {
            const fs::path file = folder / name.substr(1, name.size() - 2);
            if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
                return read(file);
            }
        }
    }

    void define(Tokens line) {
        if (!is_name_at(line, 0)) {
            return;
        }
        Macro macro;
        std::size_t body = 1;
        if (text_at(line, 1) == "(" && !line[1].after_space) {
            body = closing(line, 1) + 1;
            macro.parameters.emplace();
            for (const Tokens parameter : split_list(slice(line, 2, body - 1))) {
                macro.is_variadic = contains(parameter, "...");
                macro.parameters->push_back(is_name_at(parameter, 0) ? parameter[0].text
                                                                     : "__VA_ARGS__");
            }
        }
        std::ranges::copy(slice(line, body), back_inserter(macro.body));
        const bool in_brackets = macro.body.size() == 3 && macro.body[0].text == "(";
        if (!macro.parameters && (macro.body.size() == 1 || in_brackets)) {
            macro.body[in_brackets ? 1 : 0].macro = line[0].text;
        }
        macros_[line[0].text] = std::move(macro);
    }

    /// `input` becomes a stack, on which a token without text marks the end of a macro's body.
    std::vector<Token> expand(std::vector<Token> input) {
        const Nesting nesting(depth_);
        std::ranges::reverse(input);
        std::vector<Token> output;
        while (auto token = pop(input)) {
            const auto found = token->kind == Token::Kind::name && !nesting.too_deep()
                                   ? macros_.find(token->text)
                                   : macros_.end();
            if (found == macros_.end() || found->second.is_expanding ||
                (found->second.parameters && !starts_arguments(input))) {
                output.push_back(std::move(*token));
                continue;
            }
            Macro& macro = found->second;
            const std::vector<Token> body =
                macro.parameters ? substitute(macro, take_arguments(input, macro)) : macro.body;
            spend(body.size() + 16);
            macro.is_expanding = true;
            input.push_back({.macro = found->first});
            input.insert(input.end(), body.rbegin(), body.rend());
        }
        return output;
    }

    std::optional<Token> pop(std::vector<Token>& input) {
        while (!input.empty()) {
            Token token = std::move(input.back());
            input.pop_back();
            if (!token.text.empty()) {
                return token;
            }
            macros_.at(token.macro).is_expanding = false;
        }
        return std::nullopt;
    }

    static bool starts_arguments(const std::vector<Token>& input) {
        const auto next = std::find_if(input.rbegin(), input.rend(),
                                       [](const Token& token) { return !token.text.empty(); });
        return next != input.rend() && next->text == "(";
    }

    std::vector<std::vector<Token>> take_arguments(std::vector<Token>& input, const Macro& macro) {
        std::vector<std::vector<Token>> arguments(1);
        pop(input);
        int depth = 0;
        for (auto token = pop(input); token && (depth > 0 || token->text != ")");
             token = pop(input)) {
            depth += (token->text == "(") - (token->text == ")");
            const bool takes_rest =
                macro.is_variadic && arguments.size() == macro.parameters->size();
            if (depth == 0 && token->text == "," && !takes_rest) {
                arguments.emplace_back();
            } else {
                arguments.back().push_back(std::move(*token));
            }
        }
        arguments.resize(macro.parameters->size());
        return arguments;
    }

    std::vector<Token> substitute(const Macro& macro,
                                  const std::vector<std::vector<Token>>& arguments) {
        std::vector<Token> result;
        for (std::size_t at = 0; at < macro.body.size(); ++at) {
            const Token& token = macro.body[at];
            const std::string_view before = text_at(macro.body, at - 1);
            std::vector<Token> part{token};
            const auto parameter = std::ranges::find(*macro.parameters, token.text);
            if (token.text == "#" || token.text == "##") {
                continue;
            }
            if (before == "#") {
                part = {{Token::Kind::quoted, "\"\""}};
            } else if (parameter != macro.parameters->end()) {
                const auto& argument = arguments[parameter - macro.parameters->begin()];
                const bool is_pasted = before == "##" || text_at(macro.body, at + 1) == "##";
                part = is_pasted ? argument : expand(argument);
            }
            spend(part.size());
            if (before == "##" && !part.empty() && !result.empty()) {
                const auto pasted = tokenize(result.back().text + part[0].text);
                spend(part[0].text.size());
                result.pop_back();
                part.insert(part.erase(part.begin()), pasted.begin(), pasted.end());
            }
            std::ranges::move(part, back_inserter(result));
        }
        return result;
    }

    fs::path source_;
    std::vector<fs::path> folders_;
    std::map<std::string, Macro> macros_;
    std::set<fs::path> read_once_;
    std::vector<Token> unexpanded_;
    std::vector<Token> output_;
    std::int64_t tokens_left_ = max_tokens;
    int depth_ = 0;
};

}  // namespace

std::vector<Token> preprocess(const fs::path& source, const std::vector<std::string>& options) {
    return Preprocessor(source, options).run();
}

}  // namespace warpfit::draft
