#include <algorithm>
#include <utility>

#include "draft/interpreter.hpp"

namespace warpfit::draft {
namespace {

/// For a loop that doubles or halves its counter, or whose bounds are data.
constexpr std::int64_t assumed_trips = 8;

std::size_t bracket_after_keyword(Tokens tokens, std::size_t at) {
    return at + (text_at(tokens, at + 1) == "constexpr" ? 2 : 1);
}

/// One past the last token of the statement that starts at `at`. A label is a statement of its own.
std::size_t end_of_statement(Tokens tokens, std::size_t at, int depth = 0) {
    const std::string_view first = depth < 16 * max_nesting ? text_at(tokens, at) : "";
    if (first == "{") {
        return closing(tokens, at) + 1;
    }
    if (is_one_of(first, "if for while switch")) {
        const std::size_t end = end_of_statement(
            tokens, closing(tokens, bracket_after_keyword(tokens, at)) + 1, depth + 1);
        return first == "if" && text_at(tokens, end) == "else"
                   ? end_of_statement(tokens, end + 1, depth + 1)
                   : end;
    }
    if (first == "do") {
        at = end_of_statement(tokens, at + 1, depth + 1);
    }
    const bool is_label = first == "case" || text_at(tokens, at + 1) == ":";
    return find_outside_brackets(tokens, is_label ? ":" : ";", at) + 1;
}

}  // namespace

/// How a loop changes a variable.
struct Interpreter::Change {
    int direction = 0;  ///< 1 if it only grows, -1 if it only shrinks.
    /// It changes in one place, by `step` in each trip. No tokens stand for 1.
    bool is_linear = false;
    Tokens step;
};

void Interpreter::execute(Tokens statements) {
    const Nesting nesting(depth_);
    blocks_.emplace_back();
    const Ranges at_entry = state_.ranges;
    for (std::size_t at = 0;
         at < statements.size() && !nesting.too_deep() && statements_left_ > 0;) {
        --statements_left_;
        const std::size_t end = end_of_statement(statements, at);
        if (text_at(statements, end - 1) == ":") {
            state_.ranges = at_entry;
            state_.is_reachable = true;
        } else if (state_.is_reachable) {
            execute_one(slice(statements, at, end));
        }
        at = end;
    }
    close_block();
}

void Interpreter::execute_one(Tokens statement) {
    const std::string& first = statement[0].text;
    const std::size_t open = bracket_after_keyword(statement, 0);
    const std::size_t close = closing(statement, open);
    const Tokens head = slice(statement, open + 1, close);
    const Tokens plain = slice(statement, 0, statement.size() - 1);
    if (first == "{") {
        execute(slice(plain, 1));
    } else if (first == "if") {
        const std::size_t end = end_of_statement(statement, close + 1);
        branch(head, slice(statement, close + 1, end), slice(statement, end + 1));
    } else if (first == "for") {
        const std::size_t start_end = find_outside_brackets(head, ";");
        const std::size_t condition_end = find_outside_brackets(head, ";", start_end + 1);
        blocks_.emplace_back();
        if (start_end > 0 && start_end < head.size()) {
            execute_one(slice(head, 0, start_end + 1));
        }
        loop(slice(head, start_end + 1, condition_end), slice(head, condition_end + 1),
             slice(statement, close + 1));
        close_block();
    } else if (first == "while") {
        loop(head, {}, slice(statement, close + 1));
    } else if (first == "do") {
        const std::size_t end = end_of_statement(statement, 1);
        loop(slice(plain, end + 1), {}, slice(statement, 1, end));
    } else if (first == "switch") {
        load(evaluate(head));
        loop({}, {}, slice(statement, close + 1));
    } else if (is_one_of(first, "return break continue goto")) {
        if (first == "return") {
            const Term value = load(evaluate(slice(plain, 1)));
            returned_ = {returned_
                             ? either(value, state_.ranges, returned_->first, returned_->second)
                             : value,
                         state_.ranges};
        }
        state_.is_reachable = false;
    } else if (first == "typedef" || first == "using") {
        for (const Declaration& alias : read_aliases(plain)) {
            types_.declare_type(alias.name, types_.type_of(alias));
        }
    } else if (const auto declared = read_declarations(plain);
               !declared.empty() && !declared[0].name.empty() && first != "asm") {
        for (const Declaration& declaration : declared) {
            declare(declaration);
        }
    } else {
        evaluate(plain);
    }
}

void Interpreter::close_block() {
    for (auto& [name, hidden] : blocks_.back()) {
        if (hidden) {
            state_.variables[name] = std::move(*hidden);
        } else {
            state_.variables.erase(name);
        }
    }
    blocks_.pop_back();
}

void Interpreter::declare(const Declaration& declaration) {
    const Type type = types_.type_of(declaration);
    for (const Tokens length : declaration.lengths) {
        evaluate(length);  // Notes the macros that it uses.
    }
    constexpr std::string_view shared_memory_wrapper = "#shared";
    const auto names_wrapper = [&](Tokens tokens) {
        return std::ranges::any_of(tokens, [&](const Token& token) {
            const auto variable = state_.variables.find(token.text);
            return variable != state_.variables.end()
                       ? variable->second.name == shared_memory_wrapper
                       : outline_.shared_memory_wrappers.contains(token.text);
        });
    };
    Term value;
    if ((declaration.has("__shared__") || declaration.has("__local")) &&
        type.kind == Type::Kind::array) {
        value = bind(
            declaration.name, type,
            declaration.has("extern") ? Array::Kind::dynamic_shared : Array::Kind::fixed_length);
    } else if (names_wrapper(declaration.specifiers)) {
        value.name = shared_memory_wrapper;
    } else if (type.kind == Type::Kind::pointer && names_wrapper(declaration.initializer)) {
        value = bind(declaration.name, type, Array::Kind::dynamic_shared);
    } else if (split_list(declaration.initializer).size() > 1) {
        value = call("make_", {}, declaration.initializer);
    } else if (!declaration.initializer.empty()) {
        value = evaluate(declaration.initializer);
        if (!declaration.is_reference) {
            value = cast(load(std::move(value)), type);
        }
        if (!value.number && type.is_integer() && value.if_true.empty() && !value.element) {
            value.number = number(value);  // A later test of the variable then bounds it.
        }
    }
    if (const auto known = types_.evaluate(declaration.initializer);
        known && (declaration.has("const") || declaration.has("constexpr"))) {
        types_.declare_constant(declaration.name, *known);
    }
    const auto hidden = state_.variables.find(declaration.name);
    blocks_.back().emplace(declaration.name, hidden == state_.variables.end()
                                                 ? std::nullopt
                                                 : std::optional(hidden->second));
    state_.variables[declaration.name] = std::move(value);
}

void Interpreter::branch(Tokens condition, Tokens if_true, Tokens if_false) {
    const Term test = as_condition(evaluate(condition));
    const State before = state_;
    assume(test.if_true);
    execute(if_true);
    const State taken = std::exchange(state_, before);
    assume(test.if_false);
    execute(if_false);
    if (!state_.is_reachable) {
        state_ = taken;
    } else if (taken.is_reachable) {
        for (auto& [name, value] : state_.variables) {
            if (const auto other = taken.variables.find(name); other != taken.variables.end()) {
                value = either(other->second, taken.ranges, value, state_.ranges);
            }
        }
        state_.ranges = before.ranges;
    }
}

std::map<std::string, Interpreter::Change> Interpreter::find_changes(
    std::initializer_list<Tokens> parts) {
    std::map<std::string, Change> changes;
    for (const Tokens tokens : parts) {
        int braces = 0;
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            braces += (tokens[at].text == "{") - (tokens[at].text == "}");
            const std::string_view before = text_at(tokens, at - 1);
            std::string sign(is_one_of(before, "++ --") ? before : text_at(tokens, at + 1));
            const bool is_declared = is_name_at(tokens, at - 1) && before != "else";
            if (!is_name_at(tokens, at) || is_declared || is_one_of(before, ". ->") ||
                (before == "*" && sign != "++" && sign != "--") ||
                !is_one_of(sign, "++ -- = += -= *= /= %= &= |= ^= <<= >>=")) {
                continue;
            }
            std::size_t step = at + 2;
            if (const auto again = binary_operator_at(tokens, at + 3);
                again && sign == "=" && text_at(tokens, at + 2) == tokens[at].text) {
                sign = std::string(again->text) + "=";
                step = at + 3 + again->length;
            }
            const Change change{
                is_one_of(sign, "++ += *= <<=") - is_one_of(sign, "-- -= /= >>="),
                is_one_of(sign, "++ -- += -=") && braces <= 1,
                sign.ends_with('=')
                    ? slice(tokens, step, find_outside_brackets(tokens, ", ; )", step))
                    : Tokens()};
            if (const auto [known, is_new] = changes.emplace(tokens[at].text, change); !is_new) {
                known->second = {known->second.direction == change.direction ? change.direction
                                                                             : 0};
            }
        }
    }
    return changes;
}

void Interpreter::loop(Tokens condition, Tokens step, Tokens body) {
    const Ranges ranges_before = state_.ranges;
    std::map<std::string, Change> changes = find_changes({condition, step, body});
    std::erase_if(changes,
                  [&](const auto& each) { return !state_.variables.contains(each.first); });
    const std::optional<Polynomial> trips = enter_loop(condition, changes);
    const Polynomial trip = trips ? new_variable({0}, {*trips - 1}) : new_variable();
    for (const auto& [name, change] : changes) {
        Term& value = state_.variables.at(name);
        if (value.element || (contains(condition, name) && !value.pointer)) {
            continue;
        }
        const Polynomial stride =
            change.step.empty() || !change.is_linear ? 1 : number(evaluate(change.step));
        const Polynomial moved = change.is_linear ? stride * trip : new_variable();
        Term& same = state_.variables.at(name);
        same = change.direction == 0 && !same.pointer
                   ? Term()
                   : combine(change.direction < 0 ? "-" : "+", same, {.number = moved});
    }
    const std::map<std::string, Term> in_any_trip = state_.variables;
    const Polynomial repeats = repeats_ * trips.value_or(condition.empty() ? 1 : assumed_trips);
    const Polynomial repeats_before =
        std::exchange(repeats_, repeats.is_unwieldy() ? repeats_ : repeats);
    execute(body);
    repeats_ = repeats_before;
    for (const auto& [name, change] : changes) {
        state_.variables[name] = in_any_trip.at(name);
    }
    state_.ranges = ranges_before;
    state_.is_reachable = true;
}

// Gives a range to each variable of the condition that the loop changes. Returns the most trips.
std::optional<Polynomial> Interpreter::enter_loop(Tokens condition,
                                                  const std::map<std::string, Change>& changes) {
    const std::map<std::string, Term> before = state_.variables;
    for (const Polynomial& fact : evaluate(condition).if_true) {
        note_launch_bound(fact);
    }
    state_.variables = before;
    struct Counter {
        Polynomial first;
        Polynomial now;
        Change change;
    };
    std::vector<Counter> counters;
    for (const auto& [name, change] : changes) {
        Term& value = state_.variables.at(name);
        if (contains(condition, name) && !value.pointer && !value.element) {
            const Polynomial first = number(value);
            value = {.number = change.direction > 0   ? new_variable({first})
                               : change.direction < 0 ? new_variable({0}, {first})
                                                      : new_variable()};
            counters.push_back({first, *value.number, change});
        }
    }
    const std::vector<Polynomial> facts = as_condition(evaluate(condition)).if_true;
    assume(facts);

    const auto source_of = [&](const Polynomial& value) -> std::optional<std::size_t> {
        for (const std::string& name : value.names()) {
            if (usage_.loaded_from.contains(name)) {
                return usage_.loaded_from.at(name);
            }
        }
        return std::nullopt;
    };
    std::optional<Polynomial> trips;
    for (const auto& [first, now, change] : counters) {
        const auto last = state_.ranges.upper(now);
        const auto begins = source_of(first);
        if (const auto ends = facts.empty() ? std::nullopt : source_of(facts[0]); begins && ends) {
            usage_.segments.push_back({*begins, *ends});
            return assumed_trips;
        }
        if (!last) {
            continue;
        }
        usage_.loop_bounds.push_back(*last + 1);
        const Polynomial step = change.step.empty() ? 1 : number(evaluate(change.step));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            usage_.has_grid_stride_loop[axis] |= step.mentions(on_axis(launch_names::grid, axis));
        }
        const auto distance = state_.ranges.upper((now - first) * change.direction);
        if (change.is_linear && step.is_uniform() && distance) {
            trips = rounded_up_quotient(*distance + 1, step);
        }
    }
    return trips;
}

}  // namespace warpfit::draft
