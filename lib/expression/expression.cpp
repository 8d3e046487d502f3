#include "expression/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <set>

#include "base/text.hpp"
#include "expression/evaluator.hpp"
#include "expression/folding.hpp"
#include "expression/shortcut.hpp"

namespace warpfit {

using expression::Evaluator;
using expression::Node;
using expression::Object;
using expression::refuse;

struct Expression::Program {
    std::string text;
    Node root;
    std::vector<int> uses;
    expression::Shortcut shortcut{root};
};

namespace {

/// Gives each name its slot: among the enclosing loops' variables, else among the given names.
struct Resolver {
    std::string_view text;
    const std::vector<std::string>& names;
    std::vector<std::string> loops;
    std::set<int> uses;

    void resolve(Node& node) {
        if (node.kind == Node::Kind::name) {
            resolve_name(node);
            return;
        }
        const std::size_t outer_loops = loops.size();
        // A comprehension's item is written first, but sees the variables of all its loops.
        const std::size_t first = node.kind == Node::Kind::comprehension ? 1 : 0;
        for (std::size_t at = 0; at < node.children.size(); ++at) {
            resolve(node.children[(first + at) % node.children.size()]);
        }
        loops.resize(outer_loops);
        if (node.kind == Node::Kind::loop) {
            node.slot = static_cast<int>(loops.size());
            if (node.slot == expression::max_loop_variables) {
                refuse(fmt::format("more than {} nested loops", node.slot), text);
            }
            loops.push_back(node.text);
        }
    }

    void resolve_name(Node& node) {
        if (const auto loop = std::find(loops.rbegin(), loops.rend(), node.text);
            loop != loops.rend()) {
            node.kind = Node::Kind::loop_variable;
            node.slot = static_cast<int>(loops.rend() - loop - 1);
            return;
        }
        // From the back, so that a name added to a list hides an earlier one.
        const auto found = std::find(names.rbegin(), names.rend(), node.text);
        if (found == names.rend()) {
            refuse(fmt::format("unknown name \"{:.128}\"", node.text), text,
                   did_you_mean(node.text, names));
        }
        node.slot = static_cast<int>(names.rend() - found - 1);
        uses.insert(node.slot);
    }
};

Object checked(Object result, std::string_view text) {
    if (result.failed()) {
        refuse(result.text, text);
    }
    return result;
}

Scalar to_scalar(Object object, std::string_view text) {
    if (object.is_sequence()) {
        refuse("a list stands where a number or a string is needed", text);
    }
    if (object.is_string()) {
        return std::string(object.as_string());
    }
    return object.is_integer() ? Scalar(object.integer) : Scalar(object.real);
}

std::optional<std::int64_t> to_integer(Object object) {
    if (object.kind == Object::Kind::real && object.real == std::floor(object.real)) {
        object = expression::truncate(object.real);
    }
    return object.is_integer() ? std::optional(object.integer) : std::nullopt;
}

Object evaluate_quietly(Evaluator& evaluator, const Node& root) noexcept {
    try {
        return evaluator.evaluate(root);
    } catch (const std::bad_alloc&) {
        return expression::error("out of memory");
    }
}

}  // namespace

Value Value::of(const Scalar& scalar) noexcept {
    Value value;
    if (const auto* integer = std::get_if<std::int64_t>(&scalar)) {
        value.integer = *integer;
    } else if (const auto* real = std::get_if<double>(&scalar)) {
        value.kind = Kind::real;
        value.real = *real;
    } else if (const auto* string = std::get_if<std::string>(&scalar)) {
        value.kind = Kind::string;
        value.string = *string;
    }
    return value;
}

Expression::Expression() : program_(std::make_shared<Program>(Program{.text = "0"})) {}

Expression Expression::parse(std::string_view text, const std::vector<std::string>& names) {
    Node root = expression::parse_tree(text);
    Resolver resolver{text, names};
    resolver.resolve(root);
    return Expression(std::make_shared<Program>(
        Program{std::string(text), std::move(root), {resolver.uses.begin(), resolver.uses.end()}}));
}

Expression Expression::with_values(std::span<const std::optional<Value>> known) const {
    std::set<int> uses;
    Node root = expression::fold_constants(program_->root, known, uses);
    return Expression(
        std::make_shared<Program>(Program{text(), std::move(root), {uses.begin(), uses.end()}}));
}

bool Expression::is_name(std::string_view text) {
    constexpr std::string_view letters =
        "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos &&
           letters.find(text[0]) >= 10 && !expression::is_keyword(text);
}

const std::string& Expression::text() const { return program_->text; }

const std::vector<int>& Expression::uses() const { return program_->uses; }

Scalar Expression::evaluate(std::span<const Value> values) const {
    Evaluator evaluator(values);
    return to_scalar(checked(evaluator.evaluate(program_->root), text()), text());
}

std::int64_t Expression::integer(std::span<const Value> values) const {
    if (const auto result = try_integer(values)) {
        return *result;
    }
    const Scalar result = evaluate(values);
    const bool divides = text().find('/') != std::string::npos;
    refuse(fmt::format("the result {:.40} is not a 64-bit integer", to_string(result)), text(),
           divides ? "; divide with // or ceil_div" : "");
}

double Expression::real(std::span<const Value> values) const {
    Evaluator evaluator(values);
    const Object result = checked(evaluator.evaluate(program_->root), text());
    if (!result.is_number()) {
        refuse("the result is not a number", text());
    }
    return result.as_real();
}

bool Expression::truth(std::span<const Value> values) const {
    Evaluator evaluator(values);
    return checked(evaluator.evaluate(program_->root), text()).truth();
}

std::vector<Scalar> Expression::list(std::span<const Value> values) const {
    Evaluator evaluator(values);
    const Object result = checked(evaluator.evaluate(program_->root), text());
    if (!result.is_sequence()) {
        refuse("the result is not a list", text());
    }
    const Object items = checked(evaluator.build(Object::Kind::list, result.length(),
                                                 [&](std::int64_t at) { return result.at(at); }),
                                 text());
    std::vector<Scalar> scalars;
    scalars.reserve(items.size);
    for (const Object& item : std::span(items.items, items.size)) {
        if (item.is_string() && !evaluator.spend(item.size)) {
            checked(Evaluator::too_many_steps(), text());
        }
        scalars.push_back(to_scalar(item, text()));
    }
    return scalars;
}

std::optional<std::int64_t> Expression::try_integer(std::span<const Value> values) const noexcept {
    if (const auto result = program_->shortcut.run(values)) {
        return result;
    }
    Evaluator evaluator(values);
    return to_integer(evaluate_quietly(evaluator, program_->root));
}

std::optional<bool> Expression::try_truth(std::span<const Value> values) const noexcept {
    if (const auto result = program_->shortcut.run(values)) {
        return *result != 0;
    }
    Evaluator evaluator(values);
    const Object result = evaluate_quietly(evaluator, program_->root);
    return result.failed() ? std::nullopt : std::optional(result.truth());
}

}  // namespace warpfit
