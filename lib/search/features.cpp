#include "search/features.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace warpfit {
namespace {

constexpr std::size_t max_products = 8;
constexpr FeatureBelief magnitude{.relevance = 1, .slope_variance = 0.2F};
constexpr FeatureBelief choice{.relevance = 0.5F};
/// For the feature that tells a tunable's values apart without ordering them, since one value can
/// be fast or slow unlike those beside it.
constexpr FeatureBelief individuality{.relevance = 0.1F};
constexpr float oddness_relevance = 0.3F;

template <class Function>
std::vector<float> each(const std::vector<double>& numbers, Function function) {
    std::vector<float> results(numbers.size());
    std::ranges::transform(numbers, results.begin(), function);
    return results;
}

bool is_odd(double number) {
    int exponent = 0;
    return number > 0 && std::frexp(number, &exponent) != 0.5;
}

bool is_extent(const std::vector<double>& numbers) {
    return numbers.size() > 1 && std::ranges::min(numbers) >= 1;
}

/// Places each number between 0 and 1. Extents are placed mostly by their logarithm, and partly by
/// their rank, which keeps close ones apart.
std::vector<float> magnitudes_of(const std::vector<double>& numbers) {
    std::vector<float> magnitudes = ranks_of(numbers);
    const auto [low, high] = std::ranges::minmax(numbers);
    if (is_extent(numbers) && high > low) {
        for (std::size_t value = 0; value < numbers.size(); ++value) {
            const float logarithm = std::log(numbers[value] / low) / std::log(high / low);
            magnitudes[value] = std::lerp(magnitudes[value], logarithm, 0.75F);
        }
    }
    return magnitudes;
}

}  // namespace

std::optional<double> number_of(const Scalar& value) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
        return static_cast<double>(*whole);
    }
    const auto* real = std::get_if<double>(&value);
    return real != nullptr ? std::optional(*real) : std::nullopt;
}

std::vector<double> numbers_of(const Tunable& tunable) {
    std::vector<double> numbers;
    for (const Scalar& value : tunable.values) {
        const auto number = number_of(value);
        if (!number) {
            return {};
        }
        numbers.push_back(*number);
    }
    return numbers;
}

std::vector<float> ranks_of(const std::vector<double>& numbers) {
    std::vector<double> sorted = numbers;
    std::ranges::sort(sorted);
    return each(numbers, [&](double number) {
        return (std::ranges::lower_bound(sorted, number) - sorted.begin()) / (sorted.size() - 1.0);
    });
}

Encoding::Encoding(const std::vector<Tunable>& tunables) {
    for (std::size_t axis = 0; axis < tunables.size(); ++axis) {
        if (tunables[axis].values.size() > 1) {
            add_tunable(axis, tunables[axis]);
        }
    }
    add_products(tunables);
}

void Encoding::add_feature(std::vector<Term> terms, FeatureBelief belief) {
    features_.push_back(std::move(terms));
    beliefs_.push_back(belief);
}

void Encoding::add_tunable(std::size_t axis, const Tunable& tunable) {
    const std::vector<double> numbers = numbers_of(tunable);
    std::vector<float> identity(tunable.values.size());
    std::iota(identity.begin(), identity.end(), 0.0F);
    if (identity.size() == 2 || numbers.empty()) {
        add_feature({{axis, identity}}, choice);
        return;
    }
    add_feature({{axis, magnitudes_of(numbers)}}, magnitude);
    add_feature({{axis, identity}}, individuality);
    const std::size_t odd = std::ranges::count_if(numbers, is_odd);
    if (odd > 0 && odd + 1 < numbers.size()) {
        // Powers of two matter more to a block's width than to a small tile's.
        const float weight = std::min(1.0, std::log2(std::ranges::max(numbers) + 1) / 6);
        add_feature({{axis, each(numbers, is_odd)}}, {.relevance = oddness_relevance * weight});
        oddness_.push_back({axis, each(numbers, [&](double n) { return is_odd(n) * weight; })});
    }
}

// Extents whose names differ in one letter, such as bx and by or TILE_M and TILE_N, usually are the
// sides of one block or tile, and what counts is its area.
void Encoding::add_products(const std::vector<Tunable>& tunables) {
    std::map<std::string, std::vector<Term>> families;
    for (std::size_t axis = 0; axis < tunables.size(); ++axis) {
        const std::vector<double> numbers = numbers_of(tunables[axis]);
        const std::string& name = tunables[axis].name;
        if (!is_extent(numbers) || name.size() < 2) {
            continue;
        }
        const double low = std::ranges::min(numbers);
        const Term logs{axis, each(numbers, [&](double number) { return std::log(number / low); })};
        for (const std::size_t letter : {std::size_t{0}, name.size() - 1}) {
            families[std::string(name).replace(letter, 1, "?")].push_back(logs);
        }
    }
    std::size_t added = 0;
    for (auto& [pattern, terms] : families) {
        float range = 0;
        for (const Term& term : terms) {
            range += std::ranges::max(term.by_value);
        }
        if (terms.size() > 1 && range > 0 && added++ < max_products) {
            for (Term& term : terms) {
                std::ranges::for_each(term.by_value, [&](float& value) { value /= range; });
            }
            add_feature(std::move(terms), magnitude);
        }
    }
}

std::vector<float> Encoding::features(const Point& point) const {
    std::vector<float> row(features_.size());
    for (std::size_t feature = 0; feature < row.size(); ++feature) {
        for (const Term& term : features_[feature]) {
            row[feature] += term.by_value[point[term.axis]];
        }
    }
    return row;
}

float Encoding::oddness(const Point& point) const {
    float sum = 0;
    for (const Term& term : oddness_) {
        sum += term.by_value[point[term.axis]];
    }
    return sum;
}

}  // namespace warpfit
