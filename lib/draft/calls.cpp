#include <algorithm>
#include <cstdlib>
#include <utility>

#include "draft/interpreter.hpp"

namespace warpfit::draft {
namespace {

constexpr std::size_t max_call_depth = 8;

}  // namespace

Term Interpreter::call(const std::string& name, Tokens template_arguments, Tokens list) {
    std::vector<Term> arguments;
    for (const Tokens argument : split_list(list)) {
        arguments.push_back(evaluate(argument));
    }
    // Overloads are told apart by their number of parameters alone.
    const auto function = std::ranges::find_if(outline_.functions, [&](const Function& each) {
        const std::size_t given = arguments.size();
        return each.name == name && given <= each.parameters.size() &&
               (given == each.parameters.size() || !each.parameters[given].initializer.empty()) &&
               std::ranges::find(calls_, &each) == calls_.end();
    });
    if (function != outline_.functions.end() && calls_.size() < max_call_depth &&
        !name.starts_with("atomic") && !name.starts_with("make_")) {
        return call_function(*function, template_arguments, arguments);
    }
    for (Term& argument : arguments) {
        argument = load(std::move(argument));
    }
    if (name.starts_with("make_")) {
        arguments.resize(std::min<std::size_t>(arguments.size(), 4));
        for (std::size_t lane = 0; lane < arguments.size(); ++lane) {
            use_anywhere(arguments[lane]);
            arguments[lane].name = "xyzw"[lane];
        }
        return {.members = std::move(arguments)};
    }
    if (name == "this_grid" || name == "this_thread_block") {
        return {.name = name};
    }
    if (name == "tiled_partition" && !arguments.empty()) {
        const Term threads =
            template_arguments.empty() ? arguments.back() : evaluate(template_arguments);
        return {.name = name, .members = {threads}};
    }
    if (auto result = call_on_memory(name, arguments)) {
        return std::move(*result);
    }
    if (auto result = call_on_numbers(name, arguments)) {
        return std::move(*result);
    }
    for (const Term& argument : arguments) {
        use_anywhere(argument);
    }
    return {};
}

std::optional<Term> Interpreter::call_on_numbers(const std::string& name,
                                                 const std::vector<Term>& arguments) {
    const auto argument = [&](std::size_t at) {
        return number(at < arguments.size() ? arguments[at] : Term());
    };
    constexpr std::pair<std::string_view, std::string_view> work_item_functions[] = {
        {"get_global_id", launch_names::index}, {"get_local_id", launch_names::thread},
        {"get_group_id", launch_names::group},  {"get_local_size", launch_names::block},
        {"get_num_groups", launch_names::grid}, {"get_global_size", launch_names::grid}};
    for (const auto& [function, atoms] : work_item_functions) {
        if (name == function) {
            const auto axis = std::clamp<std::int64_t>(argument(0).constant().value_or(0), 0, 2);
            return Term{.number = launch_value(atoms, axis) *
                                  (name == "get_global_size" ? block_[axis].extent : 1)};
        }
    }
    std::optional<Polynomial> result;
    if (is_one_of(name, "min umin llmin ullmin fmin fminf")) {
        result = minimum(argument(0), argument(1));
    } else if (is_one_of(name, "max umax llmax ullmax fmax fmaxf")) {
        result = maximum(argument(0), argument(1));
    } else if (name == "clamp") {
        result = minimum(maximum(argument(0), argument(1)), argument(2));
    } else if (is_one_of(name, "mul24 __mul24 __umul24")) {
        result = argument(0) * argument(1);
    } else if (name == "mad24") {
        result = arithmetic("+", argument(0) * argument(1), argument(2));
    } else if (name.starts_with("__shfl") || name == "abs") {
        result = argument(name.ends_with("_sync") ? 1 : 0);
    }
    return result ? std::optional(Term{.number = result}) : std::nullopt;
}

std::optional<Term> Interpreter::call_on_memory(const std::string& name,
                                                const std::vector<Term>& arguments) {
    if (arguments.empty()) {
        return std::nullopt;
    }
    const bool stores_vector = name.starts_with("vstore");
    if ((stores_vector || name.starts_with("vload")) && arguments.size() > 1 &&
        arguments.back().pointer) {
        const auto digits = std::min(name.find_first_of("123456789"), name.size());
        const long lanes = std::clamp(std::strtol(name.c_str() + digits, nullptr, 10), 1L, 16L);
        const Polynomial last = (number(arguments[arguments.size() - 2]) + 1) * lanes - 1;
        use(*combine("+", arguments.back(), {.number = last}).pointer,
            {.reads = !stores_vector, .writes = stores_vector});
        return Term();
    }
    if (const bool stores = name == "store_matrix_sync"; (stores || name == "load_matrix_sync") &&
                                                         arguments.size() > 2 &&
                                                         arguments[stores ? 0 : 1].pointer) {
        constexpr std::int64_t last_in_fragment = 31;
        const Polynomial last = (number(arguments[2]) + 1) * last_in_fragment;
        use(*combine("+", arguments[stores ? 0 : 1], {.number = last}).pointer,
            {.reads = !stores, .writes = stores});
        return Term();
    }
    const std::optional<Location>& place = arguments[0].pointer;
    if (place && is_one_of(name, "__ldg __ldca __ldcg __ldcs __ldlu __ldcv")) {
        return load({.element = place});
    }
    if (place && is_one_of(name, "__stwb __stcg __stcs __stwt")) {
        use(*place, {.writes = true});
        return Term();
    }
    if (!name.starts_with("atomic") && !name.starts_with("atom_")) {
        return std::nullopt;
    }
    if (place) {
        use(*place, {.reads = true, .writes = true, .is_atomic = true});
    }
    const Polynomial ticket = new_variable();
    usage_.tickets.insert(ticket.text());
    return Term{.number = ticket};
}

Term Interpreter::call_function(const Function& function, Tokens template_arguments,
                                const std::vector<Term>& arguments) {
    State inside{.ranges = state_.ranges};
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        const Declaration& parameter = function.parameters[at];
        inside.variables[parameter.name] =
            parameter.is_reference ? arguments[at] : load(arguments[at]);
    }
    std::swap(state_, inside);
    TypeScope outer_types =
        std::exchange(types_, types_.instantiate(function.template_parameters, template_arguments));
    auto outer_returned = std::exchange(returned_, {});
    calls_.push_back(&function);
    execute(function.body);
    calls_.pop_back();
    types_ = std::move(outer_types);
    std::swap(state_, inside);

    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (function.parameters[at].is_reference && !arguments[at].variable.empty()) {
            state_.variables[arguments[at].variable] =
                inside.variables[function.parameters[at].name];
        }
    }
    const auto result = std::exchange(returned_, std::move(outer_returned));
    return result ? result->first : Term();
}

// Cooperative groups are taken to have one dimension.
Term Interpreter::group_member(const Term& group, std::string_view name) {
    if (group.name == "tiled_partition" && !group.members.empty()) {
        const Polynomial tile = number(group.members[0]);
        if (name == "thread_rank") {
            return {.number = remainder(launch_value(launch_names::thread, 0), tile)};
        }
        if (is_one_of(name, "meta_group_rank meta_group_size")) {
            const auto whole = name.ends_with("rank") ? launch_names::thread : launch_names::block;
            return {.number = quotient(launch_value(whole, 0), tile)};
        }
        return is_one_of(name, "size num_threads") ? Term{.number = tile} : Term();
    }
    const bool is_grid = group.name == "this_grid";
    if (name == "thread_rank") {
        return {.number = launch_value(is_grid ? launch_names::index : launch_names::thread, 0)};
    }
    if (name == "size" || name == "num_threads") {
        return {.number = launch_value(launch_names::block, 0) *
                          (is_grid ? launch_value(launch_names::grid, 0) : 1)};
    }
    return {.name = std::string(name)};
}

}  // namespace warpfit::draft
