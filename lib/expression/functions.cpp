#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "expression/evaluator.hpp"

namespace warpfit::expression {
namespace {

Object needs_number() { return error("a function needs a number"); }

/// Folds a sequence's items into `result` with `step`, which may return an error.
template <class Step>
Object fold(Evaluator& evaluator, Object items, Object result, Step step) {
    if (!items.is_sequence()) {
        return error("a function needs a list");
    }
    if (!evaluator.spend(items.length())) {
        return Evaluator::too_many_steps();
    }
    for (std::int64_t at = 0; at < items.length() && !result.failed(); ++at) {
        result = step(result, items.at(at));
    }
    return result;
}

template <Relation Better>
Object extreme(Evaluator& evaluator, Object arguments) {
    const Object items = arguments.size == 1 ? arguments.at(0) : arguments;
    if (!items.is_sequence() || items.length() == 0) {
        return error("min() and max() need several values, or a list that is not empty");
    }
    bool first = true;
    return fold(evaluator, items, items.at(0), [&](Object best, Object item) {
        const Object wins =
            std::exchange(first, false) ? whole(0) : evaluator.holds(Better, item, best);
        return wins.failed() ? wins : (wins.truth() ? item : best);
    });
}

Object sum(Evaluator& evaluator, Object arguments) {
    return fold(evaluator, arguments.at(0), whole(0),
                [](Object total, Object item) { return calculate(Arithmetic::add, total, item); });
}

/// all() if `Start`, else any().
template <bool Start>
Object quantify(Evaluator& evaluator, Object arguments) {
    return fold(evaluator, arguments.at(0), whole(Start), [](Object result, Object item) {
        return item.truth() == Start ? result : whole(!Start);
    });
}

Object length(Evaluator&, Object arguments) {
    const Object items = arguments.at(0);
    return items.is_number() ? error("len() needs a list or a string") : whole(items.length());
}

Object list(Evaluator& evaluator, Object arguments) {
    const Object items = arguments.at(0);
    return items.is_sequence() ? evaluator.build(Object::Kind::list, items.length(),
                                                 [&](std::int64_t at) { return items.at(at); })
                               : error("list() needs a list or a range");
}

Object range(Evaluator& evaluator, Object arguments) {
    const Object start = arguments.size > 1 ? arguments.at(0) : whole(0);
    const Object stop = arguments.at(arguments.size > 1 ? 1 : 0);
    const Object step = arguments.size > 2 ? arguments.at(2) : whole(1);
    if (!start.is_integer() || !stop.is_integer() || !step.is_integer() || step.integer == 0) {
        return error("range() needs integers, and a step other than 0");
    }
    const int sign = step.integer > 0 ? 1 : -1;
    const __int128 span = (__int128{stop.integer} - start.integer) * sign;
    const __int128 count = span > 0 ? (span - 1) / (__int128{step.integer} * sign) + 1 : 0;
    if (count > std::numeric_limits<std::int64_t>::max()) {
        return overflow();
    }
    const Object parts[] = {start, step, whole(static_cast<std::int64_t>(count))};
    return evaluator.build(Object::Kind::range, 3, [&](std::int64_t at) { return parts[at]; });
}

Object absolute(Evaluator&, Object arguments) {
    const Object x = arguments.at(0);
    if (!x.is_number()) {
        return needs_number();
    }
    return x.as_real() < 0 ? calculate(Arithmetic::subtract, whole(0), x) : x;
}

Object ceil_div(Evaluator&, Object arguments) {
    const Object below = calculate(Arithmetic::floor_divide, arguments.at(0), arguments.at(1));
    const bool exact =
        below.failed() || !calculate(Arithmetic::modulo, arguments.at(0), arguments.at(1)).truth();
    return exact ? below : calculate(Arithmetic::add, below, whole(1));
}

Object power(Evaluator&, Object arguments) {
    return calculate(Arithmetic::power, arguments.at(0), arguments.at(1));
}

template <class Number>
Object read_number(std::string_view text, Object (*make)(Number)) {
    text = trim(text);
    Number number = 0;
    const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
    return read.ec == std::errc() && read.ptr == text.data() + text.size() ? make(number)
                                                                           : needs_number();
}

template <double (*Rounding)(double)>
Object rounded(Evaluator&, Object arguments) {
    const Object x = arguments.at(0);
    if (!x.is_number()) {
        return needs_number();
    }
    return x.is_integer() ? x : truncate(Rounding(x.real));
}

Object to_integer(Evaluator& evaluator, Object arguments) {
    const Object x = arguments.at(0);
    return x.is_string() ? read_number(x.as_string(), whole)
                         : rounded<::trunc>(evaluator, arguments);
}

Object to_real(Evaluator&, Object arguments) {
    const Object x = arguments.at(0);
    if (x.is_string()) {
        return read_number(x.as_string(), real);
    }
    return x.is_number() ? real(x.as_real()) : needs_number();
}

Object to_boolean(Evaluator&, Object arguments) { return whole(arguments.at(0).truth()); }

template <double (*Mathematical)(double)>
Object real_function(Evaluator&, Object arguments) {
    if (!arguments.at(0).is_number()) {
        return needs_number();
    }
    const double x = arguments.at(0).as_real();
    const double result = Mathematical(x);
    const bool undefined =
        std::isnan(result) ? !std::isnan(x) : std::isinf(result) && std::isfinite(x);
    return undefined ? error("a function's argument is out of its domain") : real(result);
}

constexpr Function table[] = {{"min", 1, max_items, extreme<Relation::less>},
                              {"max", 1, max_items, extreme<Relation::greater>},
                              {"abs", 1, 1, absolute},
                              {"ceil_div", 2, 2, ceil_div},
                              {"pow", 2, 2, power},
                              {"range", 1, 3, range},
                              {"list", 1, 1, list},
                              {"len", 1, 1, length},
                              {"sum", 1, 1, sum},
                              {"all", 1, 1, quantify<true>},
                              {"any", 1, 1, quantify<false>},
                              {"int", 1, 1, to_integer},
                              {"float", 1, 1, to_real},
                              {"bool", 1, 1, to_boolean},
                              {"round", 1, 1, rounded<::nearbyint>},
                              {"floor", 1, 1, rounded<::floor>},
                              {"ceil", 1, 1, rounded<::ceil>},
                              {"sqrt", 1, 1, real_function<::sqrt>},
                              {"log2", 1, 1, real_function<::log2>},
                              {"log", 1, 1, real_function<::log>},
                              {"exp", 1, 1, real_function<::exp>},
                              {"sin", 1, 1, real_function<::sin>},
                              {"cos", 1, 1, real_function<::cos>}};

}  // namespace

std::span<const Function> functions() { return table; }

}  // namespace warpfit::expression
