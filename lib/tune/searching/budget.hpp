#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "spec/spec.hpp"

namespace warpfit {

/// How many more configs may be tried at one size. A config that cannot launch is free, unless it
/// took a compile that served no other config.
class Budget {
public:
    /// Past this many, unlaunchable configs count, so that a search among only such configs ends.
    static constexpr std::int64_t max_free = 1000;

    Budget(const Spec& spec, std::optional<std::int64_t> limit)
        : spec_(spec), limit_(limit.value_or(INT64_MAX)) {}

    /// The order of the trials makes no difference.
    void count(const Trial& trial);
    std::int64_t left() const { return limit_ - spent(); }
    /// The trials that there will be in a space of this many configs, if no more are free.
    std::int64_t planned(std::int64_t space_size) const;

private:
    std::int64_t spent() const;

    const Spec& spec_;
    std::int64_t limit_;
    std::int64_t trials_ = 0;
    std::int64_t unlaunchable_ = 0;
    std::int64_t wasted_compiles_ = 0;
    /// For each set of defines that was compiled, whether no config with it could launch.
    std::map<Config, bool> is_wasted_;
};

}  // namespace warpfit
