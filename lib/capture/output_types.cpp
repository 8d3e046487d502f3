#include "capture/output_types.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "base/text.hpp"
#include "binary/binary.hpp"
#include "measure/elements.hpp"

namespace warpfit {
namespace {

/// Integers of up to 2e8 in magnitude, read as reals, are NaN or fall outside these bounds.
bool is_plausible_real(ElementType type, long double value) {
    const long double bound = type == ElementType::float64   ? 1e100L
                              : type == ElementType::float16 ? 1e5L
                                                             : 1e30L;
    return std::abs(value) > 1 / bound && std::abs(value) < bound;
}

/// The types in the parentheses of a demangled name. None for an `extern "C"` kernel.
std::vector<std::string> parameter_types(const std::string& symbol) {
    const std::string name = demangle(symbol);
    std::vector<std::string> types;
    if (!name.ends_with(')')) {
        return types;
    }
    int depth = 0;
    for (std::size_t at = name.size() - 1, end = at; depth >= 0 && at-- > 0;) {
        depth += (name[at] == ')' || name[at] == '>') - (name[at] == '(' || name[at] == '<');
        if (depth < 0 || (depth == 0 && name[at] == ',')) {
            types.emplace(types.begin(), trim(std::string_view(name).substr(at + 1, end - at - 1)));
            end = at;
        }
    }
    return types;
}

/// What a parameter of this type may write: uint8 stands for any integer. Nothing for a pointer to
/// const, to plain bytes or to a struct, and for anything but a pointer.
std::optional<ElementType> written_type(const std::string& declared) {
    static const std::map<std::string, ElementType> types = {
        {"float*", ElementType::float32},   {"double*", ElementType::float64},
        {"__half*", ElementType::float16},  {"__nv_bfloat16*", ElementType::bfloat16},
        {"int*", ElementType::uint8},       {"unsigned int*", ElementType::uint8},
        {"long*", ElementType::uint8},      {"unsigned long*", ElementType::uint8},
        {"long long*", ElementType::uint8}, {"unsigned long long*", ElementType::uint8},
        {"short*", ElementType::uint8},     {"bool*", ElementType::uint8}};
    const auto found = types.find(declared);
    return found != types.end() ? std::optional(found->second) : std::nullopt;
}

bool is_output_of_whole_elements(ElementType type, const Images& images) {
    return images.changed() && images.after.size() % size_of(type) == 0;
}

}  // namespace

bool holds_output_of(ElementType type, const Images& images) {
    if (!is_output_of_whole_elements(type, images)) {
        return false;
    }
    const ElementType real = component_of(type);
    const std::size_t width = size_of(real);
    bool any_plausible = false;
    for (std::size_t at = 0; at < images.after.size(); at += width) {
        if (std::memcmp(&images.before[at], &images.after[at], width) == 0) {
            continue;
        }
        const long double value = load_real(real, &images.after[at]);
        if (is_plausible_real(real, value)) {
            any_plausible = true;
        } else if (value != 0 && !std::isinf(value)) {
            return false;
        }
    }
    return any_plausible;
}

bool holds_output_of(ElementType type, const CapturedLaunch& captured, std::uint64_t address) {
    const Images& images = captured.allocations.at(address);
    const std::vector<std::string> declared = parameter_types(captured.symbol);
    std::vector<ElementType> written;
    for (std::size_t at = 0; at < std::min(declared.size(), captured.parameters.size()); ++at) {
        std::uint64_t pointer = 0;
        captured.parameters[at].copy(reinterpret_cast<char*>(&pointer), sizeof pointer);
        if (const auto pointee = written_type(declared[at]);
            pointee && pointer - address < images.after.size()) {
            written.push_back(*pointee);
        }
    }
    if (written.empty()) {
        return holds_output_of(type, images);
    }
    return is_output_of_whole_elements(type, images) &&
           std::ranges::count(written, component_of(type)) == std::ssize(written);
}

}  // namespace warpfit
