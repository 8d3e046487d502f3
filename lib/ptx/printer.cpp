#include "ptx/printer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace warpfit::ptx {
namespace {

std::string joined_operands(const std::vector<Operand>& operands, std::string_view separator) {
    std::string text;
    for (const Operand& operand : operands) {
        text.append(text.empty() ? "" : separator).append(to_text(operand));
    }
    return text;
}

std::string linkage_text(const std::string& linkage) {
    return linkage.empty() ? "" : '.' + linkage + ' ';
}

std::string declaration_text(const Variable& variable) {
    std::string text = fmt::format("{}.{} .{} {}", linkage_text(variable.linkage), variable.space,
                                   fmt::join(variable.qualifiers, " ."), variable.name);
    if (variable.count) {
        text += fmt::format("<{}>", *variable.count);
    }
    for (const std::string& dimension : variable.dimensions) {
        text += '[' + dimension + ']';
    }
    return variable.initializer.empty() ? text : text + " = " + variable.initializer;
}

std::string parameters_text(const std::vector<Variable>& parameters) {
    std::string text;
    for (const Variable& parameter : parameters) {
        text += (text.empty() ? "\n\t" : ",\n\t") + declaration_text(parameter);
    }
    return '(' + text + ')';
}

struct Printer {
    std::string& text;

    void operator()(const Instruction& instruction) const {
        text += '\t';
        if (!instruction.guard.empty()) {
            text.append(instruction.guard_negated ? "@!" : "@").append(instruction.guard) += ' ';
        }
        text.append(instruction.full_name()).append(instruction.operands.empty() ? "" : " ");
        text.append(joined_operands(instruction.operands, ", ")).append(";\n");
    }
    void operator()(const Label& label) const { text += label.name + ":\n"; }
    void operator()(const Variable& variable) const { text += declaration_text(variable) + ";\n"; }
    void operator()(const Directive& directive) const {
        text += fmt::format("{}{}.{} {}\n", directive.label, directive.label.empty() ? "" : ": ",
                            directive.name, directive.text);
    }
    void operator()(const BranchTable& table) const {
        text += fmt::format("{}: .branchtargets {};\n", table.name, fmt::join(table.targets, ", "));
    }
    void operator()(OpenScope) const { text += "{\n"; }
    void operator()(CloseScope) const { text += "}\n"; }

    void operator()(const Function& function) const {
        text += '\n' + linkage_text(function.linkage) + (function.is_kernel ? ".entry " : ".func ");
        text += function.attribute.empty() ? "" : ".attribute" + function.attribute + ' ';
        text += function.results.empty() ? "" : parameters_text(function.results) + ' ';
        text += function.name + parameters_text(function.parameters) + '\n';
        for (const Directive& directive : function.directives) {
            (*this)(directive);
        }
        text += function.is_defined ? "{\n" : ";\n";
        for (const Statement& statement : function.body) {
            std::visit(*this, statement);
        }
        text += function.is_defined ? "}\n" : "";
    }
};

}  // namespace

std::string to_text(const Operand& operand) {
    switch (operand.kind) {
        case Operand::Kind::name:
            return (operand.negated ? "!" : "") + operand.full_name() +
                   (operand.offset == 0 && !operand.adds_zero
                        ? ""
                        : '+' + std::to_string(operand.offset));
        case Operand::Kind::address:
            return '[' + joined_operands(operand.items, ", ") + ']' +
                   (operand.component.empty() ? "" : '.' + operand.component);
        case Operand::Kind::vector:
            return '{' + joined_operands(operand.items, ", ") + '}';
        case Operand::Kind::list:
            return '(' + joined_operands(operand.items, ", ") + ')';
        case Operand::Kind::pair:
            return joined_operands(operand.items, "|");
        default:
            return operand.text;
    }
}

std::string to_text(const Module& module) {
    std::string text;
    for (const auto& item : module.items) {
        std::visit(Printer{text}, item);
    }
    return text;
}

}  // namespace warpfit::ptx
