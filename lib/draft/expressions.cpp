#include <algorithm>
#include <utility>

#include "draft/interpreter.hpp"

namespace warpfit::draft {
namespace {

std::vector<Polynomial> joined(std::vector<Polynomial> facts, const std::vector<Polynomial>& more) {
    constexpr std::size_t max_facts = 32;
    facts.insert(facts.end(), more.begin(), more.end());
    facts.resize(std::min(facts.size(), max_facts));
    return facts;
}

Term negated(Term condition) {
    return {.if_true = std::move(condition.if_false), .if_false = std::move(condition.if_true)};
}

Term comparison(std::string_view sign, const Polynomial& a, const Polynomial& b) {
    if (sign == "==" || sign == "!=") {
        Term equal{.if_true = {a - b, b - a}};
        if (a == b) {
            equal.if_false = {-1};
        }
        return sign == "==" ? equal : negated(equal);
    }
    const Polynomial slack = (sign[0] == '<' ? b - a : a - b) - (sign.size() == 1 ? 1 : 0);
    return {.if_true = {slack}, .if_false = {slack * -1 - 1}};
}

Term element_at(const Term& pointer) { return {.element = pointer.pointer}; }

}  // namespace

Tokens Interpreter::Cursor::take_brackets() {
    const std::size_t open = std::exchange(at, closing(tokens, at) + 1);
    return slice(tokens, open + 1, at - 1);
}

Term Interpreter::evaluate(Tokens expression) {
    Cursor cursor{expression};
    Term last = assignment(cursor);
    while (cursor.at < expression.size()) {
        const bool is_list = cursor.text() == ",";
        cursor.at += is_list ? 1 : 0;
        const Term earlier = std::exchange(last, assignment(cursor));
        if (!is_list) {  // It is no expression that can be followed.
            use_anywhere(earlier);
            use_anywhere(load(std::exchange(last, {})));
        }
    }
    return last;
}

Term Interpreter::assignment(Cursor& cursor) {
    const Nesting nesting(depth_);
    Term left = binary(cursor, 1);
    const std::string_view sign = cursor.text();
    if (sign == "?") {
        return choose(as_condition(left), cursor);
    }
    if (!is_one_of(sign, "= += -= *= /= %= &= |= ^= <<= >>=")) {
        return left;
    }
    ++cursor.at;
    return assign(left, sign.substr(0, sign.size() - 1), assignment(cursor));
}

Term Interpreter::choose(const Term& condition, Cursor& cursor) {
    std::array<Term, 2> terms;
    std::array<State, 2> ways;
    for (const std::size_t way : {0, 1}) {
        ++cursor.at;
        const Ranges before = state_.ranges;
        const bool was_reachable = state_.is_reachable;
        assume(way == 0 ? condition.if_true : condition.if_false);
        terms[way] = load(assignment(cursor));
        ways[way].ranges = std::exchange(state_.ranges, before);
        ways[way].is_reachable = std::exchange(state_.is_reachable, was_reachable);
    }
    if (ways[0].is_reachable != ways[1].is_reachable) {
        return terms[ways[0].is_reachable ? 0 : 1];
    }
    return either(terms[0], ways[0].ranges, terms[1], ways[1].ranges);
}

Term Interpreter::binary(Cursor& cursor, int least_precedence) {
    Term left = unary(cursor);
    for (auto sign = binary_operator_at(cursor.tokens, cursor.at);
         sign && sign->precedence >= least_precedence;
         sign = binary_operator_at(cursor.tokens, cursor.at)) {
        cursor.at += sign->length;
        if (sign->text != "&&" && sign->text != "||") {
            left = combine(sign->text, std::move(left), binary(cursor, sign->precedence + 1));
            continue;
        }
        // `a || b` is `!(!a && !b)`.
        const auto as_and = [&](const Term& term) {
            return sign->text == "&&" ? term : negated(term);
        };
        const std::vector<Polynomial> first = as_and(as_condition(left)).if_true;
        const Ranges before = state_.ranges;
        const bool was_reachable = state_.is_reachable;
        assume(first);
        const Term second = as_and(as_condition(binary(cursor, sign->precedence + 1)));
        left = as_and({.if_true = joined(first, second.if_true)});
        state_.ranges = before;
        state_.is_reachable = was_reachable;
    }
    return left;
}

Term Interpreter::unary(Cursor& cursor) {
    const Nesting nesting(depth_);
    if (nesting.too_deep()) {
        cursor.at = cursor.tokens.size();
        return {};
    }
    const std::string_view sign = cursor.text();
    if (sign == "(" && !state_.variables.contains(std::string(cursor.text(1)))) {
        Cursor after = cursor;
        if (const auto type = types_.spelt_type(after.take_brackets())) {
            cursor = after;
            return cast(unary(cursor), *type);
        }
    }
    if (!is_one_of(sign, "+ - ! ~ * & ++ --")) {
        return postfix(cursor, primary(cursor));
    }
    ++cursor.at;
    Term operand = unary(cursor);
    if (sign.size() == 2) {
        return assign(operand, sign.substr(1), {.number = 1});
    }
    switch (sign[0]) {
        case '!':
            return negated(as_condition(operand));
        case '*':
            return element_at(load(operand));
        case '&':
            return operand.element ? Term{.pointer = operand.element}
                                   : Term{.members = std::move(operand.members)};
        case '~':
            return {.number = number(operand) * -1 - 1};
        default:
            return combine(sign, {.number = 0}, operand);
    }
}

Term Interpreter::primary(Cursor& cursor) {
    if (cursor.text() == "(") {
        return evaluate(cursor.take_brackets());
    }
    if (cursor.text() == "{") {
        const Tokens inside = cursor.take_brackets();
        if (contains(inside, ";")) {  // A lambda's body, as likely as not.
            const State before = state_;
            execute(inside);
            state_ = before;
            return {};
        }
        return call("make_", {}, inside);
    }
    if (is_name_at(cursor.tokens, cursor.at) || cursor.text() == "::") {
        return named(cursor);
    }
    return cursor.at++ < cursor.tokens.size() ? literal(number_of(cursor.tokens[cursor.at - 1]))
                                              : Term();
}

Term Interpreter::postfix(Cursor& cursor, Term term) {
    while (is_one_of(cursor.text(), "[ ( . -> ++ --")) {
        const std::string_view sign = cursor.text();
        if (sign == "[") {
            term = element_at(combine("+", term, evaluate(cursor.take_brackets())));
        } else if (sign == "(") {
            // The members that stand for functions, such as thread_rank, hold their results.
            call("", {}, cursor.take_brackets());
        } else if (sign == "." || sign == "->") {
            const bool through_pointer = sign == "->" && term.members.empty();
            const Term whole = through_pointer ? element_at(load(term)) : term;
            term = member(whole, cursor.text(1));
            cursor.at += 2;
            if (cursor.text() == "(" && !term.number && term.members.empty()) {
                use_anywhere(whole);
            }
        } else {
            ++cursor.at;
            Term before = load(term);
            assign(term, sign.substr(1), {.number = 1});
            term = std::move(before);
        }
    }
    return term;
}

Term Interpreter::named(Cursor& cursor) {
    const std::size_t start = cursor.at;
    std::string name;
    Tokens template_arguments;
    do {
        cursor.at += cursor.text() == "::" ? 1 : 0;
        name = cursor.text();
        const auto end = closing_angle(cursor.tokens, ++cursor.at);
        if (end && !state_.variables.contains(name) &&
            is_one_of(text_at(cursor.tokens, *end + 1), "( :: {") && !types_.constant(name)) {
            template_arguments = slice(cursor.tokens, cursor.at + 1, *end);
            cursor.at = *end + 1;
        }
    } while (cursor.text() == "::");

    if (const auto found = state_.variables.find(name); found != state_.variables.end()) {
        Term term = found->second;
        term.variable = name;
        return term;
    }
    if (cursor.text() == "(") {
        const Tokens type =
            name.ends_with("_cast") ? template_arguments : slice(cursor.tokens, start, cursor.at);
        const Tokens inside = cursor.take_brackets();
        if (name == "sizeof") {
            return literal(types_.evaluate(slice(cursor.tokens, start, cursor.at)));
        }
        const auto spelt = types_.spelt_type(type);
        if (spelt && spelt->kind == Type::Kind::record && !name.ends_with("_cast")) {
            return call("make_", {}, inside);
        }
        return spelt ? cast(evaluate(inside), *spelt) : call(name, template_arguments, inside);
    }
    if (is_one_of(name, "threadIdx blockIdx blockDim gridDim")) {
        return {.name = name};
    }
    // HIP's older spelling: hipThreadIdx_x.
    if (name.starts_with("hip") && name.size() > 6 && name[name.size() - 2] == '_') {
        return member({.name = char(std::tolower(name[3])) + name.substr(4, name.size() - 6)},
                      name.substr(name.size() - 1));
    }
    const auto constant = name == "warpSize"
                              ? Constant{.value = 32}
                              : types_.evaluate(slice(cursor.tokens, cursor.at - 1, cursor.at));
    return constant ? literal(constant) : global_variable(name);
}

Term Interpreter::literal(const std::optional<Constant>& constant) {
    if (!constant || constant->is_real) {
        return {};
    }
    usage_.macros.insert(constant->macro);
    const auto block = std::ranges::find(block_, constant->macro, &BlockExtent::macro);
    return {.number = constant->macro.empty() || block == block_.end() ? constant->whole()
                                                                       : block->extent};
}

Term Interpreter::member(Term term, std::string_view name) {
    if (term.element) {
        const Location& whole = *term.element;
        const Member* found = whole.type->find(name);
        return found == nullptr ? term
                                : Term{.element = Location{whole.array,
                                                           whole.offset + found->offset,
                                                           {whole.type, &found->type}}};
    }
    constexpr std::pair<std::string_view, std::string_view> launch_vectors[] = {
        {"threadIdx", launch_names::thread},    {"blockIdx", launch_names::group},
        {"blockDim", launch_names::block},      {"gridDim", launch_names::grid},
        {"thread_index", launch_names::thread}, {"group_index", launch_names::group}};
    for (const auto& [vector, atoms] : launch_vectors) {
        if (term.name == vector && is_one_of(name, "x y z")) {
            return {.number = launch_value(atoms, name[0] - 'x')};
        }
    }
    if (is_one_of(term.name, "this_grid this_thread_block tiled_partition")) {
        return group_member(term, name);
    }
    const auto found = std::ranges::find(term.members, name, &Term::name);
    return found == term.members.end() ? Term() : std::move(*found);
}

Term Interpreter::combine(std::string_view sign, Term left, Term right) {
    left = load(std::move(left));
    right = load(std::move(right));
    if (right.pointer && sign == "+") {
        std::swap(left, right);
    }
    if (left.pointer && !right.pointer && (sign == "+" || sign == "-")) {
        Location& place = *left.pointer;
        place.offset = arithmetic(sign, place.offset, number(right) * item_bytes(*place.type));
        return left;
    }
    if (is_one_of(sign, "< <= > >= == !=")) {
        return comparison(sign, number(left), number(right));
    }
    if (sign == "&" && !left.if_true.empty() && !right.if_true.empty()) {
        return {.if_true = joined(left.if_true, right.if_true)};
    }
    return {.number = arithmetic(sign, number(left), number(right))};
}

Polynomial Interpreter::arithmetic(std::string_view sign, const Polynomial& a,
                                   const Polynomial& b) {
    const std::int64_t bits = b.constant().value_or(-1);
    if (sign == "<<" || sign == ">>") {
        if (bits < 0 || bits > 31) {
            return sign == ">>" ? new_variable({0}, {a}) : new_variable();
        }
        return sign == "<<" ? a * (std::int64_t{1} << bits) : quotient(a, std::int64_t{1} << bits);
    }
    switch (sign[0]) {
        case '+':
            return with_global_indices(a + b);
        case '-':
            return a - b;
        case '*':
            return a * b;
        case '/':
            return quotient(a, b);
        case '%':
            return remainder(a, b);
        case '&':
            // A mask such as `~31` is negative, and bounds nothing.
            return new_variable({0}, b.positive_terms() == 0 ? std::vector{a} : std::vector{a, b});
        default:
            return new_variable({0}, {a + b});
    }
}

Term Interpreter::assign(const Term& target, std::string_view sign, Term value) {
    value = sign.empty() ? load(std::move(value)) : combine(sign, target, std::move(value));
    if (target.element) {
        use(*target.element, {.writes = true});
    }
    if (!target.element && !target.variable.empty()) {
        state_.variables[target.variable] = value;
    } else {
        use_anywhere(value);
    }
    return value;
}

Term Interpreter::as_condition(Term term) {
    term = load(std::move(term));
    return term.number && term.number->constant() ? comparison("!=", *term.number, 0) : term;
}

Term Interpreter::cast(Term term, const Type& type) {
    if (term.element &&
        type.kind == Type::Kind::record) {  // To a reference, or it would not compile.
        term.element->type = std::make_shared<Type>(type);
        return term;
    }
    term = load(std::move(term));
    if (term.pointer && type.kind == Type::Kind::pointer && type.target->bytes > 0) {
        term.pointer->type = type.target;
    } else if (type.kind == Type::Kind::number && !type.is_integer()) {
        term.number.reset();
    } else if (!term.number && type.is_integer() && type.bytes == 1 && term.if_true.empty()) {
        term.number = new_variable({0}, {255});
    }
    return term;
}

}  // namespace warpfit::draft
