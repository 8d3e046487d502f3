#include "core/launch_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"

namespace warpfit {
namespace {

struct Field {
    std::string label;
    Expression formula;
};

Field parse_field(std::string label, std::string_view text, const std::vector<std::string>& names) {
    try {
        Expression formula = Expression::parse(text, names);
        if (!label.starts_with("grid") && !formula.uses().empty() &&
            formula.uses().back() == std::ssize(names) - 1) {
            throw InputError("only \"grid\" may use blocks_per_sm, which depends on the block");
        }
        return {std::move(label), std::move(formula)};
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", label, error.what()));
    }
}

template <class Map>
const auto& value_of(const Map& values, const std::string& name, std::string_view what) {
    const auto found = values.find(name);
    if (found == values.end()) {
        throw InputError(fmt::format("the {} has no value for \"{}\"", what, name));
    }
    return found->second;
}

}  // namespace

std::vector<std::string*> LaunchFormulas::launch_texts() {
    std::vector<std::string*> texts;
    for (auto* triple : {&grid, &block, &cluster, &global}) {
        for (std::string& text : *triple) {
            texts.push_back(&text);
        }
    }
    texts.insert(texts.end(), {&shared_bytes, &carveout, &cooperative});
    return texts;
}

struct LaunchRules::Parsed {
    LaunchFormulas formulas;
    std::vector<std::string> names;
    std::vector<Expression> constraints;
    std::vector<Field> fields;  ///< In the order of LaunchFunction::Place.
    LaunchFunction function;
};

LaunchRules::LaunchRules(LaunchFormulas formulas) {
    auto parsed = std::make_shared<Parsed>();
    std::vector<std::string>& names = parsed->names;
    for (const auto* group : {&formulas.axes, &formulas.parameters, &formulas.defines}) {
        names.insert(names.end(), group->begin(), group->end());
    }
    names.insert(names.end(), {"sm_count", "warp_size", "preferred_multiple", "sub_group_size",
                               "blocks_per_sm"});

    for (const std::string& text : formulas.constraints) {
        const std::string label = fmt::format("constraints[{}]", parsed->constraints.size());
        parsed->constraints.push_back(parse_field(label, text, names).formula);
    }
    const auto add_axes = [&](std::string_view name, const std::array<std::string, 3>& texts) {
        for (std::size_t axis = 0; axis < texts.size(); ++axis) {
            const std::string label = fmt::format("{}[{}]", name, axis);
            parsed->fields.push_back(parse_field(label, texts[axis], names));
        }
    };
    add_axes("grid", formulas.grid);
    add_axes("block", formulas.block);
    add_axes("cluster", formulas.cluster);
    add_axes("global", formulas.global);
    parsed->fields.push_back(parse_field("shared_bytes", formulas.shared_bytes, names));
    parsed->fields.push_back(parse_field("carveout", formulas.carveout, names));
    parsed->fields.push_back(parse_field("cooperative", formulas.cooperative, names));

    std::vector<Expression> in_place;
    std::ranges::transform(parsed->fields, std::back_inserter(in_place), &Field::formula);
    parsed->function = LaunchFunction(parsed->constraints, in_place);
    parsed->formulas = std::move(formulas);
    parsed_ = std::move(parsed);
}

const LaunchFormulas& LaunchRules::formulas() const { return parsed_->formulas; }

const std::vector<std::string>& LaunchRules::names() const { return parsed_->names; }

const std::vector<Expression>& LaunchRules::constraints() const { return parsed_->constraints; }

std::vector<std::string> LaunchRules::used_names() const {
    std::set<std::string> used;
    const auto add_uses = [&](const Expression& formula) {
        for (const int index : formula.uses()) {
            used.insert(names()[index]);
        }
    };
    std::ranges::for_each(constraints(), add_uses);
    std::ranges::for_each(parsed_->fields, add_uses, &Field::formula);
    return {used.begin(), used.end()};
}

std::vector<Value> LaunchRules::bind(const Size& size, const Config& config,
                                     const DeviceFacts& facts) const {
    std::vector<Value> values;
    values.reserve(names().size());
    for (const std::string& axis : formulas().axes) {
        values.emplace_back(value_of(size, axis, "size"));
    }
    for (const auto* group : {&formulas().parameters, &formulas().defines}) {
        for (const std::string& name : *group) {
            values.push_back(Value::of(value_of(config, name, "config")));
        }
    }
    const auto or_warp = [&](int size) { return size > 0 ? size : facts.warp_size; };
    values.insert(values.end(), {facts.sm_count, facts.warp_size, or_warp(facts.preferred_multiple),
                                 or_warp(facts.sub_group_size), facts.blocks_per_sm});
    return values;
}

std::optional<std::string> LaunchRules::broken_constraint(std::span<const Value> values) const {
    for (const Expression& constraint : constraints()) {
        if (!constraint.try_truth(values).value_or(false)) {
            return constraint.text();
        }
    }
    return std::nullopt;
}

Launch LaunchRules::launch(std::span<const Value> values) const {
    LaunchFunction::Numbers numbers;
    for (std::size_t place = 0; place < numbers.size(); ++place) {
        const Field& field = parsed_->fields[place];
        try {
            numbers[place] = field.formula.integer(values);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", field.label, error.what()));
        }
    }
    const std::optional<Launch> launch = LaunchFunction::assemble(numbers);
    if (!launch) {
        throw InputError(fmt::format("carveout: {} is not a percentage from 0 to 100, or -1",
                                     numbers[LaunchFunction::carveout]));
    }
    return *launch;
}

const LaunchFunction& LaunchRules::function() const { return parsed_->function; }

Config LaunchRules::defines_of(const Config& config) const {
    Config defines;
    for (const std::string& name : formulas().defines) {
        if (const auto found = config.find(name); found != config.end()) {
            defines.insert(*found);
        }
    }
    return defines;
}

}  // namespace warpfit
