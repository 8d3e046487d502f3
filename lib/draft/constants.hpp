#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "draft/tokens.hpp"

namespace warpfit::draft {

struct Constant {
    double value = 0;
    bool is_real = false;
    std::string macro;  ///< The macro that holds it, if it is nothing but that macro's value.

    std::int64_t whole() const { return static_cast<std::int64_t>(value); }
};

/// The value of a name, or of a member such as `block.x`.
using ConstantLookup = std::function<std::optional<Constant>(const std::string& name)>;

std::optional<Constant> number_of(const Token& token);

/// The value of C arithmetic on numbers and known names, if it is no larger than 2^53.
std::optional<Constant> evaluate_constant(Tokens expression, const ConstantLookup& lookup);

}  // namespace warpfit::draft
