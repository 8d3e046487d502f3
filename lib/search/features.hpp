#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "spec/space.hpp"

namespace warpfit {

/// A row of features for each of some points.
struct FeatureRows {
    std::size_t width = 0;
    std::size_t rows = 0;
    std::vector<float> values;

    std::span<const float> operator[](std::size_t row) const {
        return {values.data() + row * width, width};
    }
    void add(std::span<const float> row) {
        width = row.size();
        values.insert(values.end(), row.begin(), row.end());
        ++rows;
    }
};

/// What a model assumes of a feature before it has seen results. Two values of a feature are as
/// far apart as their difference, but at most 1.
struct FeatureBelief {
    float relevance = 1;       ///< The inverse square of the length scale.
    float slope_variance = 0;  ///< Of a linear trend along it.
};

/// Describes a point by numbers, so that points with like numbers tend to run alike.
class Encoding {
public:
    explicit Encoding(const std::vector<Tunable>& tunables);

    const std::vector<FeatureBelief>& beliefs() const { return beliefs_; }
    std::vector<float> features(const Point& point) const;
    /// A weighted count of the point's values that are no powers of two where some are on offer.
    float oddness(const Point& point) const;

private:
    /// A number for each value of one tunable.
    struct Term {
        std::size_t axis = 0;
        std::vector<float> by_value;
    };

    void add_feature(std::vector<Term> terms, FeatureBelief belief);
    void add_tunable(std::size_t axis, const Tunable& tunable);
    void add_products(const std::vector<Tunable>& tunables);

    std::vector<std::vector<Term>> features_;  ///< Each is the sum of its terms.
    std::vector<FeatureBelief> beliefs_;
    std::vector<Term> oddness_;
};

/// The number that a value is, if it is one.
std::optional<double> number_of(const Scalar& value);
/// The values of a tunable, if all are numbers.
std::vector<double> numbers_of(const Tunable& tunable);
/// The place of each of several numbers in their order, from 0 to 1.
std::vector<float> ranks_of(const std::vector<double>& numbers);

}  // namespace warpfit
