#include "draft/ranges.hpp"

#include "draft/usage.hpp"

namespace warpfit::draft {
namespace {

/// Each variable with several bounds multiplies the ways to bound a sum.
constexpr int steps_for_a_bound = 400;

}  // namespace

double typical_value(const Polynomial& uniform) {
    return uniform.evaluate([](const std::string& name) {
        if (name.starts_with(launch_names::block)) {
            return 32.0;
        }
        // The extents of the launch follow from the kernel's own bounds, which must be preferred.
        return name.starts_with(launch_names::threads) || name.starts_with(launch_names::grid)
                   ? 1e30
                   : 1e5;
    });
}

void Ranges::assume(const Polynomial& fact) {
    const auto latest = fact.latest_variable();
    const auto is_bounded_above = [&](const Polynomial::AtomPointer& variable) {
        const Polynomial factor = fact.coefficient_of(Polynomial(variable));
        return variable->order > 0 && factor.is_uniform() && typical_value(factor) < 0;
    };
    for (const auto& variable : fact.atoms()) {
        const auto [factor, rest] = fact.divide_terms(Polynomial(variable));
        if (variable == latest && is_bounded_above(variable)) {
            assumed_.emplace(std::pair(variable->text, Side::high), quotient(rest, factor * -1));
        } else if (variable == latest && factor == 1) {
            assumed_.emplace(std::pair(variable->text, Side::low), rest * -1);
        } else if (is_bounded_above(variable) && !is_bounded_above(latest)) {
            // A bound in terms of later variables could lead in a circle.
            if (const auto most = upper(rest)) {
                assumed_.emplace(std::pair(variable->text, Side::high),
                                 quotient(*most, factor * -1));
            }
        }
    }
}

std::optional<Polynomial> Ranges::upper(const Polynomial& value) const {
    int steps_left = steps_for_a_bound;
    return bound(value, Side::high, steps_left);
}

std::optional<Polynomial> Ranges::lower(const Polynomial& value) const {
    int steps_left = steps_for_a_bound;
    return bound(value, Side::low, steps_left);
}

// Replaces the latest variable first. Its bounds may hold earlier ones, which can then cancel:
// under `4 * i + k < n`, the bound of `4 * i + k` is `n - 1`.
std::optional<Polynomial> Ranges::bound(const Polynomial& value, Side side, int& steps_left) const {
    const auto variable = value.latest_variable();
    if (--steps_left < 0 || value.is_unwieldy()) {
        return std::nullopt;
    }
    if (!variable) {
        return value;
    }
    const auto [factor, rest] = value.divide_terms(Polynomial(variable));
    const Polynomial rising = !factor.is_uniform()        ? factor.positive_terms()
                              : typical_value(factor) > 0 ? factor
                                                          : 0;
    const Polynomial falling = factor - rising;
    const auto limits = [&](const Polynomial& part, Side of_variable) {
        return part == 0 ? std::vector<Polynomial>(1)
                         : limits_of(*variable, of_variable, steps_left);
    };
    const auto for_falling = limits(falling, side == Side::high ? Side::low : Side::high);
    const double sign = side == Side::high ? 1 : -1;
    std::optional<Polynomial> best;
    for (const Polynomial& same : limits(rising, side)) {
        for (const Polynomial& opposite : for_falling) {
            auto found = bound(rest + rising * same + falling * opposite, side, steps_left);
            if (found && (!best || sign * typical_value(*found) < sign * typical_value(*best))) {
                best = std::move(found);
            }
        }
    }
    return best;
}

std::vector<Polynomial> Ranges::limits_of(const Atom& variable, Side side, int& steps_left) const {
    using Kind = Atom::Kind;
    const bool high = side == Side::high;
    std::vector<Polynomial> limits = high ? variable.highs : variable.lows;
    for (auto [at, end] = assumed_.equal_range({variable.text, side}); at != end; ++at) {
        limits.insert(limits.begin(), at->second);
    }
    if (variable.kind == Kind::name) {
        return limits;
    }
    const Polynomial& a = variable.operands[0];
    const Polynomial& b = variable.operands[1];
    if (variable.kind == Kind::remainder) {
        limits.push_back(high ? b - 1 : 0);
    } else if (variable.kind == (high ? Kind::minimum : Kind::maximum)) {
        limits.insert(limits.end(), {a, b});
    } else if (const auto first = bound(a, side, steps_left)) {
        if (variable.kind == Kind::quotient || variable.kind == Kind::rounded_up_quotient) {
            const Polynomial divisor = b.is_uniform() ? b : 1;
            limits.push_back(!high && !b.is_uniform() ? 0
                             : variable.kind == Kind::quotient
                                 ? quotient(*first, divisor)
                                 : rounded_up_quotient(*first, divisor));
        } else if (const auto second = bound(b, side, steps_left)) {
            limits.push_back(high ? maximum(*first, *second) : minimum(*first, *second));
        }
    }
    return limits;
}

}  // namespace warpfit::draft
