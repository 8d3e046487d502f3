#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/tolerance.hpp"
#include "spec/argument.hpp"

namespace warpfit {

/// An output that is compared by its sum or after sorting, on the host, so that neither the order
/// nor the number of its elements need be the reference's.
class UnorderedOutput {
public:
    /// Elements that still hold their poison are left out.
    UnorderedOutput(const ArrayArgument& array, std::string_view elements);

    bool any_written() const { return written_ > 0; }
    /// How `got` differs from this reference, as a sentence about the array `name`.
    std::optional<std::string> mismatch(const UnorderedOutput& got, const std::string& name) const;

private:
    const ArrayArgument* array_;
    std::size_t parts_;  ///< Of one element: 2 for a complex one.
    /// The parts of the sum, or of each element in ascending order.
    std::vector<long double> numbers_;
    std::int64_t written_ = 0;
    std::optional<std::int64_t> first_unwritten_;
    Bounds bounds_;
};

}  // namespace warpfit
