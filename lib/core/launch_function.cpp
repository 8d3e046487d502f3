#include "core/launch_function.hpp"

#include <utility>

namespace warpfit {

std::optional<Launch> LaunchFunction::assemble(const Numbers& numbers) noexcept {
    if (numbers[carveout] < -1 || numbers[carveout] > 100) {
        return std::nullopt;
    }
    const auto dim = [&](int at) { return Dim3{numbers[at], numbers[at + 1], numbers[at + 2]}; };
    const auto trimmed = [&](int axis) -> std::int64_t {
        const std::int64_t items = numbers[global + axis];
        const std::int64_t width = numbers[block + axis];
        const bool in_last_group =
            items > 0 && width > 0 && (items - 1) / width + 1 == numbers[grid + axis];
        return in_last_group ? (width - items % width) % width : 0;
    };
    return Launch{.grid = dim(grid),
                  .block = dim(block),
                  .shared_bytes = numbers[shared_bytes],
                  .cluster = dim(cluster),
                  .carveout_percent = static_cast<int>(numbers[carveout]),
                  .cooperative = numbers[cooperative] != 0,
                  .trimmed = {trimmed(0), trimmed(1), trimmed(2)}};
}

LaunchFunction::LaunchFunction(std::span<const Expression> constraints,
                               std::span<const Expression> formulas) {
    for (const Expression& constraint : constraints) {
        add_constraint(constraint);
    }
    for (int place = 0; place < places; ++place) {
        add_formula(place, formulas[place]);
    }
}

void LaunchFunction::add_constraint(Expression constraint) {
    if (!constraint.uses().empty() || !constraint.try_truth({}).value_or(false)) {
        constraints_.push_back(std::move(constraint));
    }
}

void LaunchFunction::add_formula(int place, Expression formula) {
    if (const auto number = formula.uses().empty() ? formula.try_integer({}) : std::nullopt) {
        constants_[place] = *number;
    } else {
        constants_[place] = 1;
        varying_.emplace_back(place, std::move(formula));
    }
}

LaunchFunction LaunchFunction::with_values(std::span<const std::optional<Value>> known) const {
    LaunchFunction narrowed;
    narrowed.constants_ = constants_;
    for (const Expression& constraint : constraints_) {
        narrowed.add_constraint(constraint.with_values(known));
    }
    for (const auto& [place, formula] : varying_) {
        narrowed.add_formula(place, formula.with_values(known));
    }
    return narrowed;
}

std::optional<Launch> LaunchFunction::try_launch(std::span<const Value> values) const noexcept {
    for (const Expression& constraint : constraints_) {
        if (!constraint.try_truth(values).value_or(false)) {
            return std::nullopt;
        }
    }
    Numbers numbers = constants_;
    for (const auto& [place, formula] : varying_) {
        const auto number = formula.try_integer(values);
        if (!number) {
            return std::nullopt;
        }
        numbers[place] = *number;
    }
    return assemble(numbers);
}

double LaunchFunction::try_blocks(std::span<const Value> values) const noexcept {
    const auto constant = [&](int axis) { return static_cast<double>(constants_[grid + axis]); };
    double blocks = constant(0) * constant(1) * constant(2);
    for (auto each = varying_.begin(); each != varying_.end() && each->first < block; ++each) {
        blocks *= static_cast<double>(each->second.try_integer(values).value_or(0));
    }
    return blocks;
}

}  // namespace warpfit
