#include "driver/cuda/release.hpp"

#include <fmt/format.h>

#include <charconv>
#include <climits>

namespace warpfit::cuda {
namespace {

/// The architectures that not every release since 12.0 knows.
constexpr struct {
    int lowest;
    int highest;
    Release first;
    int last_major = INT_MAX;
} lifetimes[] = {{50, 72, {12, 0}, 12},    // Maxwell, Pascal and Volta
                 {88, 88, {13, 0}},        //
                 {100, 100, {12, 8}},      //
                 {101, 101, {12, 8}, 12},  // CUDA 13 calls it sm_110.
                 {103, 103, {12, 9}},      //
                 {110, 110, {13, 0}},      //
                 {120, 120, {12, 8}},      //
                 {121, 121, {12, 9}}};

/// The number at the start of what follows `label`; 0 if there is none.
int number_after(std::string_view& text, std::string_view label) {
    const std::size_t at = text.find(label);
    text.remove_prefix(at == text.npos ? text.size() : at + label.size());
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

}  // namespace

std::string to_string(Release release) {
    return fmt::format("CUDA {}.{}", release.major, release.minor);
}

std::optional<Release> release_named_in(std::string_view text) {
    const int major = number_after(text, "Cuda compilation tools, release ");
    return major > 0 ? std::optional(Release{major, number_after(text, ".")}) : std::nullopt;
}

bool serves(Release toolkit, std::string_view architecture) {
    const int number = number_after(architecture, "sm_");
    for (const auto& [lowest, highest, first, last_major] : lifetimes) {
        if (lowest <= number && number <= highest) {
            return first <= toolkit && toolkit.major <= last_major;
        }
    }
    return true;
}

}  // namespace warpfit::cuda
