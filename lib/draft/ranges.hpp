#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "draft/polynomial.hpp"

namespace warpfit::draft {

/// The value of a uniform polynomial at made-up large sizes. It tells which of two bounds is the
/// tighter one before the sizes are chosen.
double typical_value(const Polynomial& uniform);

/// What the conditions around one place in a kernel say about its variables.
class Ranges {
public:
    /// Notes that `fact >= 0`.
    void assume(const Polynomial& fact);

    /// Uniform bounds, ends included.
    std::optional<Polynomial> upper(const Polynomial& value) const;
    std::optional<Polynomial> lower(const Polynomial& value) const;

private:
    enum class Side { low, high };

    std::optional<Polynomial> bound(const Polynomial& value, Side side, int& steps_left) const;
    std::vector<Polynomial> limits_of(const Atom& variable, Side side, int& steps_left) const;

    std::multimap<std::pair<std::string, Side>, Polynomial> assumed_;
};

}  // namespace warpfit::draft
