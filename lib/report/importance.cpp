#include "report/importance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpfit {
namespace {

constexpr int fitting_rounds = 12;

/// One parameter's term of the model.
struct Term {
    std::string name;
    std::vector<std::uint32_t> codes;  ///< For each timed trial.
    std::vector<ValueOutcome> outcomes;
    std::vector<double> offsets;  ///< For each value, on the logarithm of time.
};

Term term_of(const ConfigColumn& column, const std::vector<TrialRow>& rows) {
    Term term{.name = column.name, .offsets = std::vector<double>(column.values.size())};
    for (const Scalar& value : column.values) {
        term.outcomes.push_back({value, HUGE_VAL});
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (rows[i].timed()) {
            ValueOutcome& outcome = term.outcomes[term.codes.emplace_back(column.codes[i])];
            outcome.best_us = std::min(outcome.best_us, rows[i].timing.time_us);
            ++outcome.trials;
        }
    }
    return term;
}

std::vector<double> centred_log_times(const std::vector<TrialRow>& rows) {
    std::vector<double> logs;
    for (const TrialRow& row : rows) {
        if (row.timed()) {
            logs.push_back(std::log(row.timing.time_us));
        }
    }
    const double mean = std::reduce(logs.begin(), logs.end()) / std::max(1.0, 1.0 * logs.size());
    for (double& each : logs) {
        each -= mean;
    }
    return logs;
}

/// One step of backfitting: the term takes up what the residuals still say about its values.
void refit(Term& term, std::vector<double>& residuals) {
    std::vector<double> steps(term.offsets.size());
    for (std::size_t i = 0; i < residuals.size(); ++i) {
        steps[term.codes[i]] += residuals[i];
    }
    for (std::size_t value = 0; value < steps.size(); ++value) {
        steps[value] /= std::max(1.0, 1.0 * term.outcomes[value].trials);
        term.offsets[value] += steps[value];
    }
    for (std::size_t i = 0; i < residuals.size(); ++i) {
        residuals[i] -= steps[term.codes[i]];
    }
}

double sum_of_squares(const std::vector<double>& values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

double sum_of_squares(const Term& term) {
    double sum = 0;
    for (std::size_t value = 0; value < term.offsets.size(); ++value) {
        sum += term.offsets[value] * term.offsets[value] * term.outcomes[value].trials;
    }
    return sum;
}

double degrees_of_freedom(const Term& term) {
    return std::ranges::count_if(term.outcomes, [](const auto& each) { return each.trials > 0; }) -
           1.0;
}

}  // namespace

std::vector<Effect> importance(const TrialTable& table) {
    std::vector<double> residuals = centred_log_times(table.rows);
    const double total = sum_of_squares(residuals);
    double spare_freedom = residuals.size() - 1.0;
    std::vector<Term> terms;
    for (const ConfigColumn& column : table.config) {
        if (Term term = term_of(column, table.rows); degrees_of_freedom(term) > 0) {
            spare_freedom -= degrees_of_freedom(term);
            terms.push_back(std::move(term));
        }
    }
    for (int round = 0; round < fitting_rounds; ++round) {
        for (Term& term : terms) {
            refit(term, residuals);
        }
    }

    const double unexplained = sum_of_squares(residuals);
    const double noise = unexplained / std::max(1.0, spare_freedom);
    double claimed = 0;
    for (const Term& term : terms) {
        claimed += sum_of_squares(term);
    }
    std::vector<Effect> effects;
    for (Term& term : terms) {
        // A parameter with many values also fits more noise, so that part is subtracted. Correlated
        // terms explain the same variance twice, so the shares are scaled to what the whole model
        // explains.
        const double own = sum_of_squares(term) - degrees_of_freedom(term) * noise;
        const double share = own > 1e-12 ? own / claimed * (1 - unexplained / total) : 0;
        std::erase_if(term.outcomes, [](const auto& each) { return each.trials == 0; });
        effects.push_back({term.name, share, std::move(term.outcomes)});
    }
    std::ranges::stable_sort(effects, std::greater{}, &Effect::share);
    return effects;
}

}  // namespace warpfit
