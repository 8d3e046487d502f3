#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "expression/syntax.hpp"
#include "formats/foreign_names.hpp"
#include "formats/t1.hpp"
#include "spec/sections.hpp"

namespace warpfit::t1 {
namespace {

Draft translate_values(const Field& values) {
    Draft list = Draft::array();
    if (values.is(Field::Kind::list)) {
        for (const Field& item : values.items()) {
            list.push_back(item.is(Field::Kind::boolean) ? Draft(item.boolean())
                                                         : draft_of(item.scalar()));
        }
        return list;
    }
    const Expression formula = values.expression({});
    values.blame([&] { return formula.list({}); });
    return formula.text();
}

}  // namespace

Draft draft_of(const Scalar& value) {
    return std::visit([](const auto& held) { return Draft(held); }, value);
}

std::string rewrite(const Field& formula, const std::map<std::string, std::string>& replacements,
                    const std::vector<std::string>& names) {
    std::string text = formula.formula();
    return formula.blame([&] {
        const auto tokens = expression::tokenize(text);
        for (const auto& token : std::views::reverse(tokens)) {
            const auto found = replacements.find(token.text);
            if (token.kind == expression::Token::Kind::name && found != replacements.end() &&
                text.size() <= expression::max_length) {
                text.replace(token.column - 1, token.text.size(), found->second);
            }
        }
        return Expression::parse(text, names).text();
    });
}

std::map<std::string, std::string> problem_size(const Spec& space) {
    return {{"ProblemSize", fmt::format("[{}]", fmt::join(space.rules.formulas().axes, ", "))}};
}

Spec read_space(const Draft& draft) {
    Spec spec;
    spec_sections::read_space(Field::parse(draft.dump()), spec);
    return spec;
}

Draft translate_space(const Field& root) {
    Draft draft = {{"sizes", Draft::object()},
                   {"defines", Draft::object()},
                   {"constraints", Draft::array()},
                   {"block", 1},
                   {"grid", 1}};
    const Field* kernel = root.find("KernelSpecification");
    if (const Field* extents = kernel != nullptr ? kernel->find("ProblemSize") : nullptr) {
        for (const Field& extent :
             extents->is(Field::Kind::list) ? extents->items() : std::vector{*extents}) {
            if (!extent.is(Field::Kind::number)) {
                extent.refuse("warpfit lacks problem sizes that are formulas; write a number");
            }
            draft["sizes"][positional_axis(draft["sizes"].size())] = draft_of(extent.scalar());
        }
    }
    const Field& space = root.at("ConfigurationSpace");
    space.allow_only({"TuningParameters", "Conditions"});
    for (const Field& parameter : space.at("TuningParameters").items()) {
        const std::string& name = parameter.at("Name").string();
        if (draft["defines"].contains(name)) {
            parameter.at("Name").refuse(fmt::format("\"{}\" is given twice", name));
        }
        draft["defines"][name] = translate_values(parameter.at("Values"));
    }
    const Spec unconstrained = read_space(draft);
    if (const Field* conditions = space.find("Conditions")) {
        for (const Field& condition : conditions->items()) {
            draft["constraints"].push_back(rewrite(condition.at("Expression"),
                                                   problem_size(unconstrained),
                                                   unconstrained.rules.names()));
        }
    }
    // The arguments hold the size as constants, so the kernel is right at no other.
    for (const auto& [axis, extent] : unconstrained.sizes) {
        draft["constraints"].push_back(fmt::format("{} == {}", axis, extent));
    }
    return draft;
}

}  // namespace warpfit::t1
