#include "core/element_type.hpp"

#include <array>

#include "base/text.hpp"

namespace warpfit {
namespace {

constexpr std::array<std::string_view, 15> names = {
    "bool",   "int8",    "int16",    "int32",   "int64",   "uint8",     "uint16",    "uint32",
    "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"};
constexpr std::array<std::size_t, 15> sizes = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};

}  // namespace

std::string_view to_string(ElementType type) { return names.at(static_cast<int>(type)); }

ElementType parse_element_type(std::string_view name) {
    return parse_name<ElementType>("type", name, names);
}

std::size_t size_of(ElementType type) { return sizes.at(static_cast<int>(type)); }

ElementType component_of(ElementType type) {
    if (type == ElementType::complex64) {
        return ElementType::float32;
    }
    return type == ElementType::complex128 ? ElementType::float64 : type;
}

bool is_integer(ElementType type) { return type <= ElementType::uint64; }

}  // namespace warpfit
