#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "spec/sections.hpp"
#include "spec/space.hpp"

namespace warpfit::spec_sections {
namespace {

using Kind = Field::Kind;

constexpr std::size_t max_axes = 16;
constexpr std::size_t max_tunables = 64;
constexpr std::size_t max_candidates = 65536;
constexpr std::size_t max_constraints = 256;
constexpr double max_combinations = 1e18;

const std::vector<Field>& members_of(const Field& root, std::string_view key) {
    static const std::vector<Field> none;
    const Field* field = root.find(key);
    return field != nullptr ? field->members() : none;
}

void check_names(const Field& root) {
    const std::vector<std::string> reserved = LaunchRules().names();
    std::map<std::string, std::string_view> sections;
    for (const std::string_view section : {"sizes", "parameters", "defines"}) {
        for (const Field& field : members_of(root, section)) {
            const std::string& name = field.key();
            if (!Expression::is_name(name) || name.size() > 64) {
                field.refuse(
                    "a name is up to 64 letters, digits and underscores, starts with no "
                    "digit, and is no keyword of Python");
            }
            if (std::ranges::find(reserved, name) != reserved.end()) {
                field.refuse("this name is reserved for a fact of the device");
            }
            if (const auto [earlier, fresh] = sections.emplace(name, section); !fresh) {
                field.refuse(fmt::format("this name is already used in \"{}\"", earlier->second));
            }
        }
    }
}

void read_sizes(const Field& root, Spec& spec, LaunchFormulas& formulas) {
    for (const Field& axis : members_of(root, "sizes")) {
        const std::int64_t extent = read_extent(axis);
        if (formulas.axes.size() == max_axes) {
            axis.refuse(fmt::format("a kernel may have {} axes", max_axes));
        }
        spec.sizes[axis.key()] = extent;
        formulas.axes.push_back(axis.key());
    }
}

std::vector<Scalar> listed_values(const Field& field, const Size& sizes) {
    if (field.is(Kind::string)) {
        std::vector<std::string> axes;
        std::vector<Value> extents;
        for (const auto& [axis, extent] : sizes) {
            axes.push_back(axis);
            extents.emplace_back(extent);
        }
        const Expression formula = field.expression(axes);
        return field.blame([&] { return formula.list(extents); });
    }
    std::vector<Scalar> values;
    for (const Field& item : field.items()) {
        values.push_back(item.scalar());
    }
    return values;
}

Tunable read_tunable(const Field& field, const Size& sizes, bool is_define) {
    Tunable tunable{.name = field.key(), .is_define = is_define};
    std::set<Scalar> seen;
    const std::vector<Scalar> listed = listed_values(field, sizes);
    // Long lists are ranges, which rise and so repeat nothing.
    const bool rising = std::ranges::adjacent_find(listed, std::greater_equal()) == listed.end();
    for (const Scalar& value : listed) {
        if (const auto* text = std::get_if<std::string>(&value)) {
            check_macro_value(field, *text);
        } else if (const auto* real = std::get_if<double>(&value); real && !std::isfinite(*real)) {
            field.refuse("a candidate is not a finite number");
        }
        if (rising || seen.insert(value).second) {
            tunable.values.push_back(value);
        }
    }
    if (tunable.values.empty() || tunable.values.size() > max_candidates) {
        field.refuse(fmt::format("there must be 1 to {} candidates", max_candidates));
    }
    return tunable;
}

void read_tunables(const Field& root, Spec& spec, LaunchFormulas& formulas) {
    double combinations = 1;
    for (const bool is_define : {false, true}) {
        for (const Field& field : members_of(root, is_define ? "defines" : "parameters")) {
            spec.tunables.push_back(read_tunable(field, spec.sizes, is_define));
            (is_define ? formulas.defines : formulas.parameters).push_back(field.key());
            combinations *= static_cast<double>(spec.tunables.back().values.size());
            if (spec.tunables.size() > max_tunables || combinations > max_combinations) {
                field.refuse(fmt::format(
                    "a kernel may have {} parameters and defines, with 10^18 combinations in all",
                    max_tunables));
            }
        }
    }
}

void read_dimensions(const Field& field, std::array<std::string, 3>& formulas) {
    if (!field.is(Kind::list)) {
        formulas[0] = field.formula();
    } else if (field.items().empty() || field.items().size() > formulas.size()) {
        field.refuse("give 1 to 3 expressions, for x, y and z");
    } else {
        std::ranges::transform(field.items(), formulas.begin(), &Field::formula);
    }
}

void read_constraints(const Field& root, LaunchFormulas& formulas) {
    if (const Field* constraints = root.find("constraints")) {
        if (constraints->items().size() > max_constraints) {
            constraints->refuse(fmt::format("more than {} constraints", max_constraints));
        }
        for (const Field& constraint : constraints->items()) {
            formulas.constraints.push_back(constraint.string());
        }
    }
}

void read_default_config(const Field& field, Spec& spec) {
    std::vector<std::string> names(spec.tunables.size());
    std::ranges::transform(spec.tunables, names.begin(), &Tunable::name);
    field.allow_only(names);
    for (const Tunable& tunable : spec.tunables) {
        const bool implied = tunable.values.size() == 1 && field.find(tunable.name) == nullptr;
        spec.default_config[tunable.name] =
            implied ? tunable.values[0] : read_candidate(field.at(tunable.name), tunable);
    }
}

bool depends_on_device(const Expression& formula, const Spec& spec) {
    return !formula.uses().empty() &&
           formula.uses().back() >= std::ssize(spec.sizes) + std::ssize(spec.tunables);
}

void check_default(const Field& root, const Spec& spec) {
    const std::vector<Value> values = default_values(spec);
    const std::vector<Expression>& constraints = spec.rules.constraints();
    const Field* written = root.find("constraints");
    for (std::size_t at = 0; written != nullptr && at < written->items().size(); ++at) {
        const Expression& constraint = constraints[at];
        const Field& field = written->items()[at];
        if (depends_on_device(constraint, spec) ||
            field.blame([&] { return constraint.truth(values); })) {
            continue;
        }
        const Space space(spec, spec.sizes, typical_device);
        if (space.list(0)) {
            throw EmptySpace(fmt::format("constraints: the space is empty: none of its {} configs "
                                         "meets them all; the default breaks \"{}\"",
                                         space.total(), constraint.text()),
                             space.total());
        }
        root.at("default").refuse(fmt::format("{} breaks the constraint \"{}\"",
                                              to_string(spec.default_config), constraint.text()));
    }
    spec.rules.launch(values);
}

Expression read_max_registers(const Field& field, const Spec& spec) {
    const std::vector<std::string>& defines = spec.rules.formulas().defines;
    Expression formula = field.expression(spec.rules.names());
    for (const int used : formula.uses()) {
        const std::string& name = spec.rules.names()[used];
        if (std::ranges::find(defines, name) == defines.end()) {
            field.refuse(fmt::format("the compiler needs this, so \"{}\" must be a define", name));
        }
    }
    if (field.blame([&] { return formula.integer(default_values(spec)); }) < 0) {
        field.refuse("must be a number of registers, or 0 for no limit");
    }
    return formula;
}

}  // namespace

std::int64_t read_extent(const Field& field) {
    const Expression formula = field.expression({});
    const std::int64_t extent = field.blame([&] { return formula.integer({}); });
    if (extent < 1 || extent > std::int64_t{1} << 62) {
        field.refuse("must be a whole number from 1 to 2^62");
    }
    return extent;
}

Scalar read_candidate(const Field& field, const Tunable& tunable) {
    if (const auto index = find_candidate(tunable, field.scalar())) {
        return tunable.values[*index];
    }
    const auto literal = [](const Scalar& value) {
        const bool is_text = std::holds_alternative<std::string>(value);
        return is_text ? fmt::format("\"{:.64}\"", to_string(value)) : to_string(value);
    };
    std::vector<std::string> shown(std::min<std::size_t>(tunable.values.size(), 12));
    std::ranges::transform(std::span(tunable.values).first(shown.size()), shown.begin(), literal);
    field.refuse(fmt::format("{} is not among the candidates {}{}", literal(field.scalar()),
                             fmt::join(shown, ", "),
                             shown.size() < tunable.values.size() ? ", ..." : ""));
}

std::vector<Value> default_values(const Spec& spec) {
    return spec.rules.bind(spec.sizes, spec.default_config, typical_device);
}

void read_launch(const Field& owner, LaunchFormulas& formulas) {
    read_dimensions(owner.at("block"), formulas.block);
    read_dimensions(owner.at("grid"), formulas.grid);
    if (const Field* cluster = owner.find("cluster")) {
        read_dimensions(*cluster, formulas.cluster);
    }
    if (const Field* global = owner.find("global")) {
        read_dimensions(*global, formulas.global);
    }
    for (const auto& [key, formula] : {std::pair{"shared_bytes", &formulas.shared_bytes},
                                       std::pair{"carveout", &formulas.carveout},
                                       std::pair{"cooperative", &formulas.cooperative}}) {
        if (const Field* field = owner.find(key)) {
            *formula = field->formula();
        }
    }
}

void read_space(const Field& root, Spec& spec) {
    check_names(root);
    LaunchFormulas formulas;
    read_sizes(root, spec, formulas);
    read_tunables(root, spec, formulas);
    read_constraints(root, formulas);
    if (root.find("alternatives") != nullptr) {
        add_alternatives(root, spec, formulas);
    } else {
        read_launch(root, formulas);
    }
    spec.rules = LaunchRules(std::move(formulas));
}

void read_default(const Field& root, Spec& spec) {
    read_default_config(root.at("default"), spec);
    check_default(root, spec);
    if (const Field* field = root.find("max_registers")) {
        spec.max_registers = read_max_registers(*field, spec);
    }
}

}  // namespace warpfit::spec_sections
