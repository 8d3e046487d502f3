#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ptx/analysis/program.hpp"

namespace warpfit::ptx {

/// Gives each name that a function declares a new one that is unique in the program. It follows
/// PTX's scopes while the caller walks the body: a label holds in all of its braces, and anything
/// else from its declaration to their end.
class LocalNames {
public:
    LocalNames(const Function& function, Program& program);

    void open_scope();
    void close_scope();
    /// Returns the declaration under its new name.
    Variable declare(Variable variable);
    /// Makes a name stand for a variable that already has its new name.
    void bind(const std::string& name, const std::string& unique);

    /// The new name of a register or variable; nothing if the function does not declare it.
    std::optional<std::string> variable(const std::string& name);
    std::optional<std::string> label(const std::string& name) const;

private:
    struct Scope {
        std::unordered_map<std::string, std::string> labels;
        std::unordered_map<std::string, std::string> variables;
        /// `%r<100>`, by `%r`. Its members get their names when they are first used.
        std::unordered_map<std::string, Variable> ranges;
    };

    std::optional<std::string> member_of_range(Scope& scope, const std::string& name);

    Program& program_;
    std::vector<Scope> scopes_;      ///< In the order in which they open.
    std::vector<std::size_t> open_;  ///< From the outermost to the innermost.
    std::size_t opened_ = 0;
};

}  // namespace warpfit::ptx
