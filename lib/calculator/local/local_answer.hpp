#pragma once

#include <optional>
#include <string>

#include "calculator/calculator.hpp"
#include "calculator_local/source.hpp"

/// The part of the calculator that needs this machine's compilers and drivers.
namespace warpfit::calculator {

struct LocalInputs {
    std::vector<std::string> files;  ///< None if the question has numbers.
    SourceOptions source;
    std::optional<std::string> device;  ///< A further target, whose driver is asked too.
};

/// As answer(), and for a source or PTX also builds the launch bounds that it advises.
Answer local_answer(Question question, const LocalInputs& inputs);

}  // namespace warpfit::calculator
