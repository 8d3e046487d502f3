#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "draft/declaration.hpp"

namespace warpfit::draft {

struct Function {
    std::string name;
    std::string scope;  ///< Its namespaces, as `outer::inner::`.
    bool is_kernel = false;
    /// The initializer of each is its default.
    std::vector<Declaration> template_parameters;
    std::vector<Declaration> parameters;
    Tokens body;  ///< Without its braces.
};

/// A struct, class, union or enum.
struct TypeDefinition {
    std::vector<Declaration> template_parameters;
    Tokens tokens;  ///< From its first keyword to its closing brace.
};

/// What a preprocessed source declares outside of functions. Types and variables are known by
/// their names without namespaces.
class Outline {
public:
    Outline(std::vector<Token> tokens, Backend language);
    Outline(const Outline&) = delete;

    Backend language;
    std::vector<Function> functions;  ///< Those with a body, in the source's order.
    std::map<std::string, TypeDefinition> definitions;
    /// Structs that hand out dynamic shared memory, as templates must to give it their own type.
    std::set<std::string> shared_memory_wrappers;
    std::map<std::string, Declaration> aliases;
    std::map<std::string, Declaration> variables;
    std::map<std::string, Tokens> enumerators;  ///< Those that are given a value.

private:
    void read_scope(Tokens tokens, const std::string& scope);
    void read_statement(Tokens statement, const std::vector<Declaration>& template_parameters);

    std::vector<Token> tokens_;  ///< All the spans above point into it.
    int depth_ = 0;
};

/// The name that a struct, class, union or enum is given; empty if it has none.
std::string tag_of(Tokens definition);

/// The statements between a struct's braces, without member functions and templates.
std::vector<Tokens> member_statements(Tokens body);

/// The alias that a `typedef` or a `using` statement declares; nothing for other statements.
std::vector<Declaration> read_aliases(Tokens statement);

}  // namespace warpfit::draft
