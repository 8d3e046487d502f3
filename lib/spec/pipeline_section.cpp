#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "spec/sections.hpp"

namespace warpfit {
namespace spec_sections {
namespace {

constexpr std::size_t max_alternatives = 12;
constexpr std::size_t max_steps = 16;
constexpr std::string_view condition_name = "@condition";

const std::vector<Field>& step_fields(const Field& alternative, std::string_view key) {
    static const std::vector<Field> none;
    const Field* list = key == "steps" ? &alternative.at(key) : alternative.find(key);
    if (list != nullptr && (list->items().empty() || list->items().size() > max_steps)) {
        list->refuse(fmt::format("give 1 to {} launches", max_steps));
    }
    return list != nullptr ? list->items() : none;
}

/// `names` holds the axes and the tunables.
LaunchRules step_rules(const Field& step, const LaunchFormulas& names) {
    step.allow_only({"entry", "arguments", "block", "grid", "shared_bytes", "cluster", "carveout",
                     "cooperative"});
    LaunchFormulas formulas{names.axes, names.parameters, names.defines};
    read_launch(step, formulas);
    return step.blame([&] { return LaunchRules(formulas); });
}

/// The formulas of the scalars and structs that a step is passed.
std::vector<std::string> value_texts(const Field& root, const Field& step) {
    std::vector<std::string> texts;
    const auto add = [&](const Field& owner) {
        if (const Field* value = owner.find("value");
            value != nullptr && value->is(Field::Kind::string)) {
            texts.push_back(value->string());
        }
    };
    for (const Field& passed : step.at("arguments").items()) {
        for (const Field& argument : root.at("arguments").items()) {
            if (argument.at("name").string() != passed.string()) {
                continue;
            }
            add(argument);
            if (const Field* fields = argument.find("fields")) {
                std::ranges::for_each(fields->items(), add);
            }
        }
    }
    return texts;
}

std::set<std::string> names_used_by(const Field& root, const Field& alternative,
                                    const LaunchFormulas& names) {
    std::set<std::string> used;
    for (const std::string_view key : {"steps", "then", "else"}) {
        for (const Field& step : step_fields(alternative, key)) {
            const LaunchRules rules = step_rules(step, names);
            std::ranges::copy(rules.used_names(), std::inserter(used, used.end()));
            for (const std::string& text : value_texts(root, step)) {
                const Expression formula =
                    step.blame([&] { return Expression::parse(text, rules.names()); });
                for (const int index : formula.uses()) {
                    used.insert(rules.names()[index]);
                }
            }
        }
    }
    return used;
}

void keep_unused_at_default(const Field& root, const Spec& spec, LaunchFormulas& formulas) {
    std::map<std::string, std::set<std::string>> users;
    const std::vector<Field>& alternatives = root.at("alternatives").members();
    for (const Field& alternative : alternatives) {
        for (const std::string& name : names_used_by(root, alternative, formulas)) {
            users[name].insert('"' + alternative.key() + '"');
        }
    }
    for (const Tunable& tunable : spec.tunables) {
        const auto found = users.find(tunable.name);
        if (tunable.is_define || tunable.values.size() == 1 || found == users.end() ||
            found->second.size() == alternatives.size()) {
            continue;
        }
        const Scalar usual = read_candidate(root.at("default").at(tunable.name), tunable);
        const char* quote = std::holds_alternative<std::string>(usual) ? "\"" : "";
        formulas.constraints.push_back(fmt::format("{0} in [{1}] or {2} == {3}{4}{3}",
                                                   alternative_name, fmt::join(found->second, ", "),
                                                   tunable.name, quote, to_string(usual)));
    }
}

std::size_t find_argument(const Field& field, const Spec& spec) {
    std::vector<std::string> names(spec.arguments.size());
    std::ranges::transform(spec.arguments, names.begin(), &Argument::name);
    const auto found = std::ranges::find(names, field.string());
    if (found == names.end()) {
        field.refuse(fmt::format("there is no argument \"{:.128}\"{}", field.string(),
                                 did_you_mean(field.string(), names)));
    }
    return found - names.begin();
}

std::vector<Step> read_steps(const Field& alternative, std::string_view key, const Spec& spec) {
    const Field* test = alternative.find("if");
    const bool may_decide = key == "steps" && test != nullptr && test->string() == condition_name;
    std::vector<Step> steps;
    for (const Field& field : step_fields(alternative, key)) {
        Step step{read_entry(field.at("entry"), spec), step_rules(field, spec.rules.formulas())};
        for (const Field& name : field.at("arguments").items()) {
            const bool decides = may_decide && name.string() == condition_name;
            step.arguments.push_back(decides ? Step::condition : find_argument(name, spec));
        }
        steps.push_back(std::move(step));
    }
    return steps;
}

Alternative read_alternative(const Field& field, const Spec& spec) {
    Alternative alternative{.steps = read_steps(field, "steps", spec)};
    if (const Field* from_device = field.find("device_launch")) {
        alternative.device_launch = from_device->boolean();
    }
    if (field.find("if") == nullptr && field.find("then") == nullptr &&
        field.find("else") == nullptr) {
        return alternative;
    }
    const Field& test = field.at("if");
    field.at("then");
    Branch& branch = alternative.branch.emplace(Branch{
        .then = read_steps(field, "then", spec), .otherwise = read_steps(field, "else", spec)});
    if (test.string() != condition_name) {
        branch.flag = find_argument(test, spec);
        const auto* array = std::get_if<ArrayArgument>(&spec.arguments[*branch.flag].what);
        if (array == nullptr || !is_integer(array->type)) {
            test.refuse(
                "name an array of integers, whose first element is the flag, or \"@condition\"");
        }
    }
    return alternative;
}

}  // namespace

void add_alternatives(const Field& root, Spec& spec, LaunchFormulas& formulas) {
    const Field& all = root.at("alternatives");
    std::vector<std::string_view> step_keys = {"entry"};
    step_keys.insert(step_keys.end(), launch_fields.begin(), launch_fields.end());
    for (const std::string_view key : step_keys) {
        if (const Field* misplaced = root.find(key)) {
            misplaced->refuse("with alternatives, each step gives its own launch");
        }
    }
    if (all.members().empty() || all.members().size() > max_alternatives) {
        all.refuse(fmt::format("give 1 to {} sequences of launches, by name", max_alternatives));
    }
    if (spec.sizes.contains(alternative_name) ||
        std::ranges::count(spec.tunables, alternative_name, &Tunable::name) > 0) {
        all.refuse(
            fmt::format("the name \"{}\" is needed for the choice among them", alternative_name));
    }
    Tunable choice{.name = alternative_name};
    for (const Field& alternative : all.members()) {
        alternative.allow_only({"steps", "if", "then", "else", "device_launch"});
        if (!Expression::is_name(alternative.key()) || alternative.key().size() > 64) {
            alternative.refuse("a name is up to 64 letters, digits and underscores");
        }
        choice.values.emplace_back(alternative.key());
    }
    spec.tunables.insert(spec.tunables.begin(), choice);
    formulas.parameters.insert(formulas.parameters.begin(), alternative_name);
    keep_unused_at_default(root, spec, formulas);

    const std::vector<std::string*> joint = formulas.launch_texts();
    for (const Field& alternative : all.members()) {
        LaunchFormulas first =
            step_rules(step_fields(alternative, "steps").front(), formulas).formulas();
        const std::vector<std::string*> own = first.launch_texts();
        for (std::size_t at = 0; at < own.size(); ++at) {
            *joint[at] = &alternative == &all.members().front() || *joint[at] == *own[at]
                             ? *own[at]
                             : fmt::format("({}) if {} == \"{}\" else ({})", *own[at],
                                           alternative_name, alternative.key(), *joint[at]);
        }
    }
}

void read_pipeline(const Field& root, Spec& spec) {
    const Field* all = root.find("alternatives");
    if (all == nullptr) {
        return;
    }
    if (std::ranges::any_of(spec.sources, [](const auto& each) { return each.second.prebuilt; })) {
        all->refuse("a pipeline is compiled from source");
    }
    for (const Field& field : all->members()) {
        spec.alternatives.emplace(field.key(), read_alternative(field, spec));
    }
}

}  // namespace spec_sections

std::vector<const Step*> Alternative::all_steps() const {
    std::vector<const Step*> all;
    const auto add = [&](const std::vector<Step>& some) {
        for (const Step& step : some) {
            all.push_back(&step);
        }
    };
    add(steps);
    if (branch) {
        add(branch->then);
        add(branch->otherwise);
    }
    return all;
}

const Alternative* alternative_of(const Spec& spec, const Config& config) {
    return spec.alternatives.empty()
               ? nullptr
               : &spec.alternatives.at(to_string(config.at(alternative_name)));
}

}  // namespace warpfit
