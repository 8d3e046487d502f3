#include "ptx/analysis/local_names.hpp"

#include <fmt/format.h>

namespace warpfit::ptx {

LocalNames::LocalNames(const Function& function, Program& program) : program_(program) {
    open_ = {0};
    scopes_.emplace_back();
    const auto add_label = [&](const std::string& name) {
        if (!scopes_[open_.back()].labels.emplace(name, program.new_name()).second) {
            throw Refusal(fmt::format("it has the label {:.80} twice", name));
        }
    };
    for (const Statement& statement : function.body) {
        if (std::holds_alternative<OpenScope>(statement)) {
            open_.push_back(scopes_.size());
            scopes_.emplace_back();
        } else if (std::holds_alternative<CloseScope>(statement)) {
            open_.pop_back();
        } else if (const auto* label = std::get_if<Label>(&statement)) {
            add_label(label->name);
        } else if (const auto* table = std::get_if<BranchTable>(&statement)) {
            add_label(table->name);
        }
    }
}

void LocalNames::open_scope() { open_.push_back(++opened_); }

void LocalNames::close_scope() { open_.pop_back(); }

Variable LocalNames::declare(Variable variable) {
    Scope& scope = scopes_[open_.back()];
    if (variable.space == "reg" && variable.count) {
        scope.ranges[variable.name] = variable;
        return variable;
    }
    const bool is_private = variable.space == "reg" || variable.space == "param" ||
                            variable.space == "local" || variable.space == "shared";
    if (!is_private || variable.count) {
        throw Refusal(fmt::format("it declares {:.80} in a way that the analysis does not know",
                                  variable.name));
    }
    std::string& unique = scope.variables[variable.name];
    unique = variable.space == "reg" ? program_.new_register({}) : program_.new_name();
    variable.name = unique;
    return program_.declarations[unique] = std::move(variable);
}

void LocalNames::bind(const std::string& name, const std::string& unique) {
    scopes_[open_.back()].variables[name] = unique;
}

std::optional<std::string> LocalNames::member_of_range(Scope& scope, const std::string& name) {
    if (name.size() > 256) {
        return std::nullopt;
    }
    // A range's own name may end in digits too, so every split of the last digits is tried.
    const std::size_t digits = name.size() - (name.find_last_not_of("0123456789") + 1);
    for (std::size_t length = std::min<std::size_t>(digits, 10); length > 0; --length) {
        const std::size_t start = name.size() - length;
        const auto range = scope.ranges.find(name.substr(0, start));
        if (range != scope.ranges.end() && (length == 1 || name[start] != '0') &&
            parse_integer(name.substr(start)) < range->second.count) {
            return scope.variables[name] = program_.new_register(range->second.qualifiers);
        }
    }
    return std::nullopt;
}

std::optional<std::string> LocalNames::variable(const std::string& name) {
    for (std::size_t depth = open_.size(); depth-- > 0;) {
        Scope& scope = scopes_[open_[depth]];
        if (const auto found = scope.variables.find(name); found != scope.variables.end()) {
            return found->second;
        }
        if (auto member = scope.ranges.empty() ? std::nullopt : member_of_range(scope, name)) {
            return member;
        }
    }
    return std::nullopt;
}

std::optional<std::string> LocalNames::label(const std::string& name) const {
    for (std::size_t depth = open_.size(); depth-- > 0;) {
        const Scope& scope = scopes_[open_[depth]];
        if (const auto found = scope.labels.find(name); found != scope.labels.end()) {
            return found->second;
        }
    }
    return std::nullopt;
}

}  // namespace warpfit::ptx
