#include "search/gaussian_process.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

namespace warpfit {
namespace {

using Eigen::ArrayXf;
using Eigen::ArrayXXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;
using Rows = Eigen::Ref<const MatrixXf>;

/// Keeps the covariance well enough conditioned for single precision.
constexpr float least_noise = 2e-3F;
constexpr float believed_noise = 0.01F;
constexpr float believed_signal = 1.5F;
constexpr float offset_variance = 0.5F;
/// The standard deviation of the prior on the logarithm of a length scale.
constexpr float scale_deviation = 0.9F;
constexpr float signal_deviation = 0.5F;
constexpr int fitting_rounds = 8;

/// What a difference d in one feature adds to a squared distance: 0.3 d + 0.7 d^2, with d at
/// most 1. The linear term makes the model less smooth, as kernel times jump between nearby
/// configs.
template <class Differences>
auto gap(const Differences& differences) {
    return differences.abs().min(1.0F) * (0.3F + 0.7F * differences.abs().min(1.0F));
}

MatrixXf matrix_of(const FeatureRows& rows, Index width) {
    return Eigen::Map<const MatrixXf>(rows.values.data(), width, rows.rows).transpose();
}

/// The covariance function. Its scales are logarithms: one for each feature, then those of the
/// signal and the noise.
struct Kernel {
    ArrayXf believed;
    ArrayXf scales;
    ArrayXf slope_variances;

    Index width() const { return slope_variances.size(); }
    float signal() const { return std::exp(scales[width()]); }
    float noise() const { return least_noise + std::exp(scales[width() + 1]); }

    /// From each of `rows` to one point, times the root of 3.
    ArrayXf distances(const Rows& rows, const VectorXf& point) const {
        ArrayXf squares = ArrayXf::Zero(rows.rows());
        for (Index feature = 0; feature < width(); ++feature) {
            squares +=
                3 * std::exp(scales[feature]) * gap(rows.col(feature).array() - point[feature]);
        }
        return squares.sqrt();
    }

    VectorXf covariances(const Rows& rows, const VectorXf& point) const {
        const ArrayXf distance = distances(rows, point);
        ArrayXf sum = signal() * (1 + distance) * (-distance).exp() + offset_variance;
        for (Index feature = 0; feature < width(); ++feature) {
            if (slope_variances[feature] > 0) {
                sum += slope_variances[feature] * (point[feature] - 0.5F) *
                       (rows.col(feature).array() - 0.5F);
            }
        }
        return sum;
    }

    /// Of the log marginal likelihood, with respect to the scales.
    ArrayXf gradient(const MatrixXf& rows, const VectorXf& targets) const {
        const Index count = rows.rows();
        MatrixXf covariance(count, count);
        for (Index row = 0; row < count; ++row) {
            covariance.col(row).tail(count - row) =
                covariances(rows.bottomRows(count - row), rows.row(row));
            covariance(row, row) += noise();
        }
        MatrixXf inverse = MatrixXf::Identity(count, count);
        Eigen::LLT<MatrixXf>(covariance).solveInPlace(inverse);
        const VectorXf weights = inverse * targets;
        ArrayXf result = ArrayXf::Zero(scales.size());
        for (Index row = 0; row < count; ++row) {
            const ArrayXf surprise = (weights[row] * weights - inverse.col(row)).head(row + 1);
            const ArrayXf distance = distances(rows.topRows(row), rows.row(row));
            const ArrayXf pull = signal() * surprise.head(row) * (-distance).exp();
            for (Index feature = 0; feature < width(); ++feature) {
                const auto apart = rows.col(feature).head(row).array() - rows(row, feature);
                result[feature] -= (pull * gap(apart)).sum();
            }
            result[width()] += (pull * (1 + distance)).sum() + signal() * surprise[row] / 2;
            result[width() + 1] += (noise() - least_noise) * surprise[row] / 2;
        }
        result.head(width()) *= 1.5F * scales.head(width()).exp();
        return result;
    }

    /// Climbs the posterior of the scales by resilient propagation, from where they were.
    void fit(const MatrixXf& rows, const VectorXf& targets) {
        ArrayXf spread = ArrayXf::Constant(scales.size(), scale_deviation);
        spread[width()] = signal_deviation;
        ArrayXf steps = ArrayXf::Constant(scales.size(), 0.4F);
        ArrayXf previous = ArrayXf::Zero(scales.size());
        for (int round = 0; round < fitting_rounds; ++round) {
            const ArrayXf slope = gradient(rows, targets) + (believed - scales) / spread.square();
            for (Index scale = 0; scale < scales.size(); ++scale) {
                steps[scale] *= slope[scale] * previous[scale] < 0 ? 0.5F : 1.1F;
                scales[scale] += steps[scale] * ((slope[scale] > 0) - (slope[scale] < 0));
            }
            scales = scales.max(believed - 4 * spread).min(believed + 4 * spread);
            previous = slope;
        }
    }
};

}  // namespace

// With L the Cholesky factor of the observations' covariance, `whitened` holds L^-1 times their
// covariance with each candidate. The next row of L is then just the next observation's row of it.
struct GaussianProcess::State {
    Kernel kernel;
    Index candidates = 0;
    std::vector<Index> observed;
    MatrixXf features;  ///< A row for each candidate, as in the next three.
    MatrixXf whitened;
    VectorXf means;
    VectorXf variances;
    MatrixXf factor;
    VectorXf innovations;  ///< L^-1 times the targets.

    Index observations() const { return static_cast<Index>(observed.size()); }
    void whiten(MatrixXf& columns) const {
        factor.topLeftCorner(observations(), observations())
            .triangularView<Eigen::Lower>()
            .solveInPlace(columns);
    }
    void update_means(Index first, Index count) {
        means.segment(first, count).noalias() =
            whitened.block(first, 0, count, observations()) * innovations.head(observations());
    }
};

GaussianProcess::GaussianProcess(const std::vector<FeatureBelief>& beliefs)
    : state_(std::make_unique<State>()) {
    Kernel& kernel = state_->kernel;
    const auto width = static_cast<Index>(beliefs.size());
    kernel.believed.resize(width + 2);
    kernel.slope_variances.resize(width);
    for (Index feature = 0; feature < width; ++feature) {
        kernel.believed[feature] = std::log(beliefs[feature].relevance);
        kernel.slope_variances[feature] = beliefs[feature].slope_variance;
    }
    kernel.believed[width] = std::log(believed_signal);
    kernel.believed[width + 1] = std::log(believed_noise);
    kernel.scales = kernel.believed;
}

GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::restart(const FeatureRows& rows, std::span<const float> targets,
                              std::size_t max_candidates, std::size_t max_observations) {
    State& state = *state_;
    if (targets.size() > 2) {
        state.kernel.fit(matrix_of(rows, state.kernel.width()),
                         Eigen::Map<const VectorXf>(targets.data(), targets.size()));
    }
    state.candidates = 0;
    state.observed.clear();
    state.features.resize(max_candidates, state.kernel.width());
    state.whitened.resize(max_candidates, max_observations);
    state.means.resize(max_candidates);
    state.variances.resize(max_candidates);
    state.factor.setZero(max_observations, max_observations);
    state.innovations.setZero(max_observations);
}

void GaussianProcess::add_candidates(const FeatureRows& rows) {
    State& state = *state_;
    const Kernel& kernel = state.kernel;
    const MatrixXf added = matrix_of(rows, kernel.width());
    const Index first = state.candidates;
    const Index count = added.rows();
    state.candidates += count;
    state.features.middleRows(first, count) = added;
    MatrixXf whitened(state.observations(), count);
    for (Index row = 0; row < state.observations(); ++row) {
        whitened.row(row) = kernel.covariances(added, state.features.row(state.observed[row]));
    }
    state.whiten(whitened);
    state.whitened.block(first, 0, count, state.observations()) = whitened.transpose();
    for (Index row = 0; row < count; ++row) {
        const ArrayXf centred = added.row(row).array() - 0.5F;
        state.variances[first + row] = kernel.signal() + offset_variance +
                                       (kernel.slope_variances * centred.square()).sum() -
                                       whitened.col(row).squaredNorm();
    }
    state.update_means(first, count);
}

void GaussianProcess::observe(std::size_t candidate) {
    State& state = *state_;
    const Index row = state.observations();
    const VectorXf shared = state.whitened.row(candidate).head(row);
    const float pivot =
        std::sqrt(std::max(0.0F, state.variances[candidate]) + state.kernel.noise());
    state.factor.row(row).head(row) = shared;
    state.factor(row, row) = pivot;
    VectorXf column = state.kernel.covariances(state.features.topRows(state.candidates),
                                               state.features.row(candidate));
    column.noalias() -= state.whitened.topLeftCorner(state.candidates, row) * shared;
    column /= pivot;
    state.whitened.col(row).head(state.candidates) = column;
    state.variances.head(state.candidates) -= column.cwiseAbs2();
    state.observed.push_back(static_cast<Index>(candidate));
}

void GaussianProcess::set_targets(std::span<const std::optional<float>> targets) {
    State& state = *state_;
    const Index count = state.observations();
    const Index unknown = std::count(targets.begin(), targets.end(), std::nullopt);
    // The first column holds the known targets; each of the others singles out an unknown one.
    MatrixXf columns = MatrixXf::Zero(count, 1 + unknown);
    for (Index row = 0, next = 1; row < count; ++row) {
        columns(row, targets[row] ? 0 : next++) = targets[row].value_or(1);
    }
    state.whiten(columns);
    state.innovations.head(count) = columns.col(0);
    if (unknown > 0) {  // Their likeliest values make the innovations shortest.
        const MatrixXf free = columns.rightCols(unknown);
        MatrixXf values = free.transpose() * columns.col(0);
        Eigen::LLT<MatrixXf>(free.transpose() * free).solveInPlace(values);
        state.innovations.head(count) -= free * values.col(0);
    }
    state.update_means(0, state.candidates);
}

std::span<const float> GaussianProcess::means() const {
    return {state_->means.data(), static_cast<std::size_t>(state_->candidates)};
}

std::span<const float> GaussianProcess::variances() const {
    return {state_->variances.data(), static_cast<std::size_t>(state_->candidates)};
}

}  // namespace warpfit
