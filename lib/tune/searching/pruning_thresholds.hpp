#pragma once

#include <map>
#include <optional>

#include "spec/spec.hpp"

namespace warpfit {

/// How many sets of defines get a winner of their own.
constexpr std::size_t max_served_define_sets = 16;

/// The number of combinations of a spec's defines, or `cap` if that is less.
std::size_t define_sets(const Spec& spec, std::size_t cap);

/// The time that a config must come near to be worth timing in full. An application that was
/// compiled with fixed defines needs the best launch for those, so where there are few sets of
/// defines, and always for the default's, a config is compared only with those that share its
/// defines.
class PruningThresholds {
public:
    explicit PruningThresholds(const Spec& spec);

    void add(const Trial& trial);
    std::optional<double> of(const Config& config) const;

private:
    const Spec& spec_;
    bool few_sets_;
    Config default_defines_;
    std::optional<double> overall_us_;
    std::map<Config, double> by_defines_us_;
};

}  // namespace warpfit
