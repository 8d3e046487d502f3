#include "draft/outline.hpp"

#include <algorithm>

namespace warpfit::draft {
namespace {

/// Stands for the headers of the language and the toolkits, which are not read.
constexpr std::string_view standard_types = R"(
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef unsigned char uint8_t, uchar; typedef unsigned short uint16_t, ushort;
typedef unsigned uint32_t, uint; typedef unsigned long uint64_t, ulong, size_t, uintptr_t;
typedef long ptrdiff_t, intptr_t, longlong; typedef unsigned long ulonglong;
typedef half __half, _Float16; typedef half2 __half2; typedef uint3 dim3;
typedef bfloat16 __nv_bfloat16, nv_bfloat16, hip_bfloat16, __hip_bfloat16;
typedef bfloat162 __nv_bfloat162, nv_bfloat162;
typedef float2 cuComplex, cuFloatComplex, cufftComplex, hipComplex, hipFloatComplex;
typedef double2 cuDoubleComplex, cufftDoubleComplex, hipDoubleComplex;
template <class T> struct alignas(2 * sizeof(T)) complex { T real, imag; };
template <class A, class B> struct pair { A first; B second; };
template <class T, int N> struct array { T elements[N]; };
template <class T, int N> struct HIP_vector_type { T lanes[N]; };
)";

/// Attributes would otherwise have to be expected between any two words. Only a struct's alignment
/// is kept, and OpenCL's short keywords become the long ones.
std::vector<Token> simplified(std::vector<Token> tokens, Backend language) {
    std::vector<Token> kept = tokenize(standard_types);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        Token& token = tokens[at];
        const bool is_alignment = is_one_of(token.text, "alignas __align__ __builtin_align__");
        if (is_alignment && is_one_of(kept.back().text, "struct class")) {
            kept.push_back({Token::Kind::name, "alignas"});
        } else if (is_alignment || is_one_of(token.text,
                                             "__attribute__ __declspec __launch_bounds__ _Pragma "
                                             "__cluster_dims__ __maxnreg__")) {
            at = closing(tokens, at + 1);
        } else if (token.text == "[" && text_at(tokens, at + 1) == "[") {
            at = closing(tokens, at);
        } else {
            if (language == Backend::opencl &&
                is_one_of(token.text,
                          "kernel global local constant private read_only write_only")) {
                token.text.insert(0, "__");
            }
            kept.push_back(std::move(token));
        }
    }
    return kept;
}

std::vector<Declaration> read_parameters(Tokens list) {
    std::vector<Declaration> parameters;
    for (const Tokens item : split_list(list)) {
        const std::vector<Declaration> declared = read_declarations(item);
        if (item.size() != 1 || item[0].text != "void") {
            parameters.push_back(declared.empty() ? Declaration{item} : declared[0]);
        }
    }
    return parameters;
}

std::vector<Declaration> read_template_parameters(Tokens list) {
    std::vector<Declaration> parameters;
    for (const Tokens item : split_list(list)) {
        const std::size_t equals = find_outside_brackets(item, "=");
        parameters.push_back({.specifiers = slice(item, 0, equals - 1),
                              .name = std::string(text_at(item, equals - 1)),
                              .initializer = slice(item, equals + 1)});
    }
    return parameters;
}

struct Statement {
    std::size_t end = 0;  ///< Of its semicolon, or of the closing brace of a function or namespace.
    std::optional<std::size_t> body;  ///< The opening brace of a function or namespace.
};

Statement statement_at(Tokens tokens, std::size_t at) {
    const std::size_t stop = find_outside_brackets(tokens, "; {", at);
    const Tokens head = slice(tokens, at, stop);
    const bool has_body =
        text_at(tokens, stop) == "{" &&
        (contains(head, "namespace") || contains(head, "operator") ||
         (head.size() == 2 && head[0].text == "extern") ||
         (contains(head, ")") && !contains(head, "alignas") && head.back().text != "]" &&
          find_outside_brackets(head, "=") == head.size()));
    return has_body ? Statement{closing(tokens, stop), stop}
                    : Statement{find_outside_brackets(tokens, ";", stop)};
}

}  // namespace

Outline::Outline(std::vector<Token> tokens, Backend source_language)
    : language(source_language), tokens_(simplified(std::move(tokens), source_language)) {
    read_scope(tokens_, "");
}

void Outline::read_scope(Tokens tokens, const std::string& scope) {
    const Nesting nesting(depth_);
    for (std::size_t at = 0; at < tokens.size() && !nesting.too_deep();) {
        std::vector<Declaration> template_parameters;
        if (const auto end = closing_angle(tokens, at + 1); end && tokens[at].text == "template") {
            template_parameters = read_template_parameters(slice(tokens, at + 2, *end));
            at = *end + 1;
        }
        const Statement statement = statement_at(tokens, at);
        const Tokens head = slice(tokens, at, statement.body.value_or(statement.end));
        at = statement.end + 1;
        if (!statement.body) {
            read_statement(head, template_parameters);
            continue;
        }
        const Tokens body = slice(tokens, *statement.body + 1, statement.end);
        const bool is_kernel = contains(head, "__global__") || contains(head, "__kernel");
        // Macros of the system's headers are not expanded, and one may stand before a kernel's
        // type.
        const std::size_t open =
            find_outside_brackets(head, "(",
                                  is_kernel && contains(head, "void")
                                      ? std::ranges::find(head, "void", &Token::text) - head.begin()
                                      : 0);
        if (open == head.size()) {
            std::string inner = scope;
            for (const Token& word : head[0].text == "namespace" ? slice(head, 1) : Tokens()) {
                inner += word.kind == Token::Kind::name ? word.text + "::" : "";
            }
            read_scope(body, inner);
        } else if (is_name_at(head, open - 1)) {
            functions.push_back(
                {head[open - 1].text, scope, is_kernel, std::move(template_parameters),
                 read_parameters(slice(head, open + 1, closing(head, open))), body});
        }
    }
}

void Outline::read_statement(Tokens statement,
                             const std::vector<Declaration>& template_parameters) {
    for (const Declaration& alias : read_aliases(statement)) {
        aliases.insert_or_assign(alias.name, alias);
    }
    for (const Declaration& declared : read_declarations(statement)) {
        if (!declared.name.empty() && !declared.has("typedef") && !declared.has("using")) {
            variables.insert_or_assign(declared.name, declared);
        }
        const std::size_t open = find_outside_brackets(declared.specifiers, "{");
        if (open == declared.specifiers.size()) {
            continue;
        }
        definitions.try_emplace(tag_of(declared.specifiers), template_parameters,
                                declared.specifiers);
        if (declared.has("extern") && declared.has("__shared__")) {
            shared_memory_wrappers.insert(tag_of(declared.specifiers));
        }
        if (declared.has("enum")) {
            const Tokens list = slice(statement, open + 1, closing(statement, open));
            for (const Tokens item : split_list(list)) {
                enumerators.emplace(text_at(item, 0), slice(item, 2));
            }
        }
    }
}

std::string tag_of(Tokens definition) {
    std::size_t at = 0;
    while (is_qualifier(text_at(definition, at)) ||
           is_one_of(text_at(definition, at), "struct class union enum alignas")) {
        at = definition[at].text == "alignas" ? closing(definition, at + 1) + 1 : at + 1;
    }
    return is_name_at(definition, at) ? definition[at].text : "";
}

std::vector<Tokens> member_statements(Tokens body) {
    std::vector<Tokens> statements;
    for (std::size_t at = 0; at < body.size();) {
        if (is_one_of(body[at].text, "public protected private")) {
            at += 2;
            continue;
        }
        const bool is_template = body[at].text == "template";
        at = is_template ? closing_angle(body, at + 1).value_or(at) + 1 : at;
        const Statement statement = statement_at(body, at);
        const Tokens tokens = slice(body, at, statement.end);
        const std::size_t bracket = find_outside_brackets(tokens, "( = {");
        const bool declares_function = text_at(tokens, bracket) == "(" &&
                                       text_at(tokens, bracket + 1) != "*" &&
                                       text_at(tokens, bracket - 1) != "alignas";
        if (!statement.body && !is_template && !declares_function && !tokens.empty() &&
            !contains(slice(tokens, 0, bracket), "operator") && tokens[0].text != "friend") {
            statements.push_back(tokens);
        }
        at = statement.end + 1;
    }
    return statements;
}

std::vector<Declaration> read_aliases(Tokens statement) {
    if (text_at(statement, 0) == "typedef") {
        return read_declarations(statement);
    }
    if (text_at(statement, 0) != "using" || text_at(statement, 2) != "=") {
        return {};
    }
    std::vector<Declaration> aliases = read_declarations(slice(statement, 3));
    for (Declaration& alias : aliases) {
        alias.name = statement[1].text;
    }
    return aliases;
}

}  // namespace warpfit::draft
