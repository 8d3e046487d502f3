#include "expression/scalar.hpp"

#include <fmt/format.h>

namespace warpfit {

std::string to_string(const Scalar& value) {
    std::string text = std::visit([](const auto& held) { return fmt::to_string(held); }, value);
    if (std::holds_alternative<double>(value) && text.find_first_of(".en") == std::string::npos) {
        text += ".0";
    }
    return text;
}

}  // namespace warpfit
