#include "measure/unordered_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "measure/checker.hpp"
#include "measure/elements.hpp"

namespace warpfit {
namespace {

using Parts = std::array<long double, 2>;

/// NaN sorts last.
bool sorts_before(const Parts& a, const Parts& b) {
    return std::ranges::lexicographical_compare(a, b, [](long double left, long double right) {
        return std::isnan(right) ? !std::isnan(left) : left < right;
    });
}

bool holds_poison(const ArrayArgument& array, std::string_view element) {
    // A narrow integer's poison is a likely value too.
    const bool telling =
        array.access == Access::write && (!is_integer(array.type) || element.size() >= 4);
    const auto poison = static_cast<char>(poison_byte(array.type));
    return telling && element.find_first_not_of(poison) == std::string_view::npos;
}

}  // namespace

UnorderedOutput::UnorderedOutput(const ArrayArgument& array, std::string_view elements)
    : array_(&array), parts_(size_of(array.type) / size_of(component_of(array.type))) {
    constexpr std::size_t most_sampled = 4096;
    const ElementType type = component_of(array.type);
    const std::size_t width = size_of(array.type);
    const std::size_t count = elements.size() / width;
    std::vector<Parts> kept(array.compare == Compare::sum ? 1 : 0);
    std::vector<long double> sample;
    for (std::size_t index = 0; index < count; ++index) {
        const std::string_view element = elements.substr(index * width, width);
        if (holds_poison(array, element)) {
            first_unwritten_ = first_unwritten_.value_or(index);
            continue;
        }
        Parts& parts = array.compare == Compare::sum ? kept.front() : kept.emplace_back();
        for (std::size_t part = 0; part < parts_; ++part) {
            const long double number = load_real(type, &element[part * size_of(type)]);
            parts.at(part) += number;
            if (written_ % (count / most_sampled + 1) == 0) {
                sample.push_back(number);
            }
        }
        ++written_;
    }
    std::ranges::sort(kept, sorts_before);
    for (const Parts& parts : kept) {
        numbers_.insert(numbers_.end(), parts.begin(), parts.begin() + parts_);
    }
    bounds_ = bounds_for(array.tolerance, type, sample);
}

std::optional<std::string> UnorderedOutput::mismatch(const UnorderedOutput& got,
                                                     const std::string& name) const {
    // One missing partial sum among thousands could hide within the tolerance.
    if (got.first_unwritten_ && !first_unwritten_) {
        return fmt::format("{}[{}] is unwritten", name, *got.first_unwritten_);
    }
    if (got.numbers_.size() != numbers_.size()) {
        return fmt::format("it writes {} elements of {}, and should write {}", got.written_, name,
                           written_);
    }
    for (std::size_t at = 0; at < numbers_.size(); ++at) {
        if (!bounds_.admit(got.numbers_[at], numbers_[at])) {
            const ElementType type = component_of(array_->type);
            return fmt::format("{} is {}, and should be {} ({})",
                               array_->compare == Compare::sum
                                   ? "the sum of " + name
                                   : fmt::format("after sorting, {}[{}]", name, at / parts_),
                               format_element(got.numbers_[at], type),
                               format_element(numbers_[at], type), to_string(bounds_));
        }
    }
    return std::nullopt;
}

}  // namespace warpfit
