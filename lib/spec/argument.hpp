#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/element_type.hpp"
#include "expression/expression.hpp"

namespace warpfit {

/// `scratch` is written by the kernel and restored before each run, but never compared.
enum class Access { read, write, read_write, scratch };

enum class Memory {
    global,    ///< A buffer whose address is a kernel parameter.
    constant,  ///< CUDA and HIP: the `__constant__` or `__device__` variable of that name, which
               ///< is no parameter. OpenCL: a `__constant` pointer parameter.
    svm,       ///< OpenCL shared virtual memory; elsewhere the same as `global`.
    local      ///< OpenCL: a `__local` pointer to the launch's `shared_bytes`. Elsewhere left out.
};

/// Uniform in [low, high). Without bounds, [0, 1) for reals and [0, 100) for integers.
struct RandomFill {
    std::optional<Expression> low;
    std::optional<Expression> high;
};
/// Sees the axes and then `i`, the element's index. A plain number is one of these too.
struct FormulaFill {
    Expression formula;
};
/// A .npy file, by its name in SpecFiles::files.
struct FileFill {
    std::string file;
};
using Fill = std::variant<RandomFill, FormulaFill, FileFill>;

/// An element matches if |got - expected| <= absolute + relative * |expected|.
struct Tolerance {
    std::optional<double> absolute;
    std::optional<double> relative;
};

/// An array of structs with `fields` elements each, which a define can turn into one run of
/// elements for each field. Fills and references are always in the order of the array of structs.
struct Layout {
    int fields = 1;
    std::string soa;  ///< The define: 0 for the array of structs, 1 for the struct of arrays.
};

struct ArrayArgument {
    ElementType type = ElementType::float32;
    Expression count;  ///< Sees only the axes, as do random bounds.
    Access access = Access::read;
    Memory memory = Memory::global;
    Fill fill;
    Tolerance tolerance;
    std::optional<std::string> reference;  ///< A .npy file with the expected output.
    std::optional<Layout> layout;
    /// Captured memory lies at this device address, and is no parameter: pointers lead to it.
    std::optional<std::uint64_t> address;
};

inline bool is_output(const ArrayArgument& array) {
    return array.access == Access::write || array.access == Access::read_write;
}

/// One scalar of a value argument.
struct ValueField {
    std::string name;
    ElementType type = ElementType::int32;
    std::size_t offset = 0;  ///< By C's layout rules.
    Expression value;        ///< Parsed against LaunchRules::names(), without `blocks_per_sm`.
};

/// A scalar (one field) or a struct, passed by value.
struct ValueArgument {
    std::vector<ValueField> fields;
    std::size_t bytes = 0;           ///< With trailing padding.
    Memory memory = Memory::global;  ///< `constant` sets a variable instead of a parameter.
    std::string literal;  ///< Without fields: the bytes themselves, of a type that is not known.
};

/// `{"name": "tile", "memory": "local"}`
struct LocalArgument {};

struct Argument {
    std::string name;
    std::variant<ArrayArgument, ValueArgument, LocalArgument> what;
};

}  // namespace warpfit
