#include "draft/interpreter.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpfit::draft {
namespace {

/// Leaves room for the orders of the quotients and such that are made of a variable.
constexpr int order_step = 1000;
/// A smaller constant stride is more likely a struct's length than a row's.
constexpr std::int64_t shortest_constant_row = 16;

Polynomial variable_named(std::string name, int order, std::vector<Polynomial> lows,
                          std::vector<Polynomial> highs) {
    return Polynomial(std::make_shared<Atom>(Atom{.text = std::move(name),
                                                  .order = order,
                                                  .lows = std::move(lows),
                                                  .highs = std::move(highs)}));
}

bool is_launch_position(const std::string& name) {
    return name.starts_with(launch_names::index) || name.starts_with(launch_names::group);
}

}  // namespace

Usage find_usage(const Outline& outline, const Function& kernel, const TypeScope& types,
                 std::vector<Input> parameters, const std::array<BlockExtent, 3>& block) {
    return Interpreter(outline, types, block).run(kernel, std::move(parameters));
}

Interpreter::Interpreter(const Outline& outline, TypeScope types,
                         const std::array<BlockExtent, 3>& block)
    : outline_(outline), types_(std::move(types)), block_(block) {
    using namespace launch_names;
    for (const std::string_view name : {group, thread, index}) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const Polynomial count =
                name == thread ? block[axis].extent
                               : Polynomial::symbol(on_axis(name == group ? grid : threads, axis));
            launch_variables_[on_axis(name, axis)] =
                block[axis].is_absent
                    ? 0
                    : variable_named(on_axis(name, axis), ++variables_made_ * order_step, {0},
                                     {count - 1});
        }
    }
}

Usage Interpreter::run(const Function& kernel, std::vector<Input> parameters) && {
    usage_.inputs = std::move(parameters);
    for (const Input& input : usage_.inputs) {
        state_.variables[input.name] =
            bind(input.name, input.type,
                 input.kind == Input::Kind::local_memory ? Array::Kind::dynamic_shared
                                                         : Array::Kind::global);
    }
    execute(kernel.body);
    return std::move(usage_);
}

Term Interpreter::bind(const std::string& path, const Type& type, Array::Kind kind) {
    Term term;
    if (type.kind == Type::Kind::pointer ||
        (type.kind == Type::Kind::array && kind != Array::Kind::global)) {
        term.pointer = {usage_.arrays.size(), 0, type.target};
        const bool is_fixed = kind == Array::Kind::fixed_length;
        usage_.arrays.push_back(
            {path, *type.target,
             is_fixed && type.kind == Type::Kind::pointer ? Array::Kind::global : kind,
             type.bytes});
    } else if (type.is_integer()) {
        term.number = Polynomial::symbol(scalar_symbol(path));
        const bool has_sign = to_string(type.element).starts_with("int");
        const std::int64_t bits =
            type.element == ElementType::boolean
                ? 1
                : std::min<std::int64_t>(8 * type.bytes - (has_sign ? 1 : 0), 62);
        usage_.integers.push_back({path, (std::int64_t{1} << bits) - 1});
    }
    for (const Member& member : type.members) {
        Term inner = bind(member.name.empty() ? path : path + "." + member.name, member.type,
                          Array::Kind::global);
        inner.name = member.name;
        std::ranges::move(member.name.empty() ? inner.members : std::vector{inner},
                          back_inserter(term.members));
    }
    return term;
}

Term Interpreter::global_variable(const std::string& name) {
    const auto found = outline_.variables.find(name);
    if (found == outline_.variables.end() || !found->second.initializer.empty()) {
        return {};
    }
    const Declaration& declaration = found->second;
    if (!globals_.contains(name)) {
        const Type type = TypeScope(outline_).type_of(declaration);
        if (declaration.has("__shared__") && declaration.has("extern")) {
            globals_[name] = bind(name, type, Array::Kind::dynamic_shared);
        } else if (declaration.has("__constant__") && type.bytes > 0) {
            usage_.inputs.push_back({name, type, Input::Kind::constant_memory});
            globals_[name] = bind(name, type, Array::Kind::fixed_length);
        }
    }
    return globals_[name];
}

Polynomial Interpreter::new_variable(std::vector<Polynomial> lows, std::vector<Polynomial> highs) {
    variables_made_ = std::min(variables_made_ + 1, INT32_MAX / order_step - 1);
    return variable_named(fmt::format("#{}", variables_made_), variables_made_ * order_step,
                          std::move(lows), std::move(highs));
}

Polynomial Interpreter::launch_value(std::string_view name, std::size_t axis) {
    usage_.launch_atoms.insert(on_axis(name, axis));
    if (name == launch_names::block) {
        return block_[axis].extent;
    }
    if (name == launch_names::grid) {
        return block_[axis].is_absent ? 1 : Polynomial::symbol(on_axis(name, axis));
    }
    return launch_variables_.at(on_axis(name, axis));
}

Polynomial Interpreter::with_global_indices(Polynomial sum) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Polynomial& thread = launch_variables_.at(on_axis(launch_names::thread, axis));
        const Polynomial& group = launch_variables_.at(on_axis(launch_names::group, axis));
        const Polynomial factor = sum.coefficient_of(thread);
        if (factor != 0 && sum.coefficient_of(group) == factor * block_[axis].extent) {
            sum = sum + factor * (launch_value(launch_names::index, axis) -
                                  group * block_[axis].extent - thread);
        }
    }
    return sum;
}

Term Interpreter::load(Term term) {
    term.variable.clear();
    if (!term.element) {
        return term;
    }
    Location location = *term.element;
    if (location.type->kind == Type::Kind::array) {
        location.type = location.type->target;
        return {.pointer = location};
    }
    use(location, {.reads = true});
    return loaded_value(location);
}

Term Interpreter::loaded_value(const Location& location) {
    Term term;
    if (usage_.arrays[location.array].kind != Array::Kind::global) {
        return term;
    }
    if (location.type->is_integer()) {
        const auto [load, is_new] =
            loads_.try_emplace(fmt::format("{} {}", location.array, location.offset.text()));
        if (is_new) {
            load->second =
                new_variable({0}, {Polynomial::symbol(limit_symbol(location.array)) - 1});
            usage_.loaded_from[load->second.text()] = location.array;
        }
        term.number = load->second;
    }
    for (const Member& member : location.type->members) {
        term.members.push_back(loaded_value(
            {location.array, location.offset + member.offset, {location.type, &member.type}}));
        term.members.back().name = member.name;
    }
    return term;
}

Polynomial Interpreter::number(Term term) {
    term = load(std::move(term));
    if (term.number && !term.number->is_unwieldy()) {
        return *term.number;
    }
    return term.if_true.empty() && term.if_false.empty() ? new_variable() : new_variable({0}, {1});
}

void Interpreter::use(const Location& location, Use how) {
    how.array = location.array;
    how.offset = location.offset;
    how.end = state_.ranges.upper(location.offset + item_bytes(*location.type));
    how.repeats = repeats_;
    usage_.uses.push_back(std::move(how));
    if (usage_.arrays[location.array].kind == Array::Kind::global) {
        note_strides(location);
    }
}

void Interpreter::use_anywhere(const Term& term) {
    if (const auto& place = term.pointer) {
        const bool is_const = place->type->is_const || usage_.arrays[place->array].item.is_const;
        usage_.uses.push_back({.array = place->array, .reads = true, .writes = !is_const});
    }
    for (const Term& member : term.members) {
        use_anywhere(member);
    }
}

void Interpreter::note_strides(const Location& location) {
    const std::int64_t item = item_bytes(*location.type);
    std::vector<std::pair<Polynomial, Polynomial>> steps;
    for (const auto& atom : location.offset.atoms()) {
        const Polynomial factor = location.offset.coefficient_of(Polynomial(atom));
        if (atom->order > 0 && factor.is_uniform()) {
            steps.emplace_back(Polynomial(atom), factor);
        }
    }
    // What the block alone adds, as for a tile's halo.
    const Polynomial& block = block_[0].extent;
    const Polynomial shift =
        block.constant() ? 0 : block * location.offset.coefficient_of(block).constant_term();
    for (const auto& [row, row_bytes] : steps) {
        Polynomial within_row;
        for (const auto& [column, bytes] : steps) {
            const bool is_within_row =
                row_bytes.constant() ? bytes.constant().has_value() : !bytes.has_name_starting("$");
            if (is_within_row && typical_value(bytes) < typical_value(row_bytes)) {
                within_row = within_row + column * bytes;
            }
        }
        const Polynomial unit = row_bytes.as_atom() != nullptr ? 1 : item;
        const Polynomial stride = quotient(row_bytes, unit);
        const auto end = state_.ranges.upper(within_row + shift + item);
        if (end && within_row != 0 &&
            (stride.as_atom() != nullptr || stride.constant() >= shortest_constant_row)) {
            usage_.strides.push_back({stride, rounded_up_quotient(*end, unit)});
        }
    }
}

void Interpreter::assume(const std::vector<Polynomial>& facts) {
    for (const Polynomial& fact : facts) {
        state_.is_reachable = state_.is_reachable && fact.constant().value_or(0) >= 0;
        note_launch_bound(fact);
        state_.ranges.assume(fact);
    }
}

void Interpreter::note_launch_bound(const Polynomial& fact) {
    const Polynomial bound = fact + launch_variables_.at(on_axis(launch_names::thread, 0));
    if (!fact.is_uniform() && bound.is_uniform()) {
        usage_.bounds_within_block.push_back(bound);
    }
    if (std::ranges::count_if(fact.names(), is_launch_position) != 1) {
        return;
    }
    for (const auto& atom : fact.atoms()) {
        const auto [factor, rest] = fact.divide_terms(Polynomial(atom));
        if (!factor.is_uniform() || typical_value(factor) >= 0) {
            continue;
        }
        if (atom->kind == Atom::Kind::quotient && atom->order > 0) {
            // With a warp for each row: `index / 32 < rows`.
            const Polynomial rows = quotient(rest, factor * -1) + 1;
            note_launch_bound(rows * atom->operands[1] - 1 - atom->operands[0]);
        } else if (const auto most =
                       is_launch_position(atom->text) ? state_.ranges.upper(rest) : std::nullopt) {
            // A tile's halo shifts a bound by some blocks, but the problem's extent has no block.
            const Polynomial extent =
                (*most + 1).substitute({{on_axis(launch_names::block, 0), 0},
                                        {on_axis(launch_names::block, 1), 0},
                                        {on_axis(launch_names::block, 2), 0}});
            const bool is_index = atom->text.starts_with(launch_names::index);
            (is_index ? usage_.thread_bounds : usage_.group_bounds)[atom->text.back() - 'x']
                .push_back(rounded_up_quotient(extent, factor * -1));
        }
    }
}

Term Interpreter::either(Term a, const Ranges& around_a, const Term& b, const Ranges& around_b) {
    const auto hull = [&](const Polynomial& x, const Polynomial& y) {
        if (x == y) {
            return x;
        }
        const auto high = around_a.upper(x);
        const auto other_high = high ? around_b.upper(y) : std::nullopt;
        if (!other_high) {
            return new_variable();
        }
        return new_variable({minimum(around_a.lower(x).value_or(0), around_b.lower(y).value_or(0))},
                            {maximum(*high, *other_high)});
    };
    if (a.pointer && b.pointer && a.pointer->array == b.pointer->array) {
        a.pointer->offset = hull(a.pointer->offset, b.pointer->offset);
    } else if (a.pointer && b.pointer) {
        use_anywhere(b);
    } else if (b.pointer) {
        return b;
    }
    a.number = a.number && b.number ? std::optional(hull(*a.number, *b.number)) : std::nullopt;
    if (a.if_true != b.if_true || a.if_false != b.if_false) {
        a.if_true = a.if_false = {};
    }
    return a;
}

}  // namespace warpfit::draft
