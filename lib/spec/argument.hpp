#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/device.hpp"
#include "core/element_type.hpp"
#include "expression/expression.hpp"

namespace warpfit {

/// `scratch` is written by the kernel and restored before each run, but never compared.
enum class Access { read, write, read_write, scratch };

/// How an output is compared with its reference. `sum` and `sorted` suit outputs whose order or
/// number of elements follows the config, such as one partial sum for each block.
enum class Compare { elements, sum, sorted, none };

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
/// A .npy file, by its name in SpecFiles.
struct FileFill {
    std::string file;
};
/// Only the spec's data sets have the array's elements.
struct DatasetFill {};
using Fill = std::variant<RandomFill, FormulaFill, FileFill, DatasetFill>;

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
    Expression count;           ///< Parsed against LaunchRules::names().
    bool count_varies = false;  ///< The count uses more than the axes, so it follows the config.
    Access access = Access::read;
    Memory memory = Memory::global;
    Fill fill;
    bool states_fill = false;  ///< The spec gives `fill`, for the sizes that have no data set.
    Compare compare = Compare::elements;
    Tolerance tolerance;
    std::optional<std::string> reference;  ///< A .npy file with the expected output.
    std::optional<Layout> layout;
    /// Captured memory lies at this device address, and is no parameter: pointers lead to it.
    std::optional<std::uint64_t> address;
    bool in_struct = false;  ///< A struct's field points to it, so it is no parameter itself.
};

inline bool is_output(const ArrayArgument& array) {
    return array.access == Access::write || array.access == Access::read_write;
}

inline bool is_compared(const ArrayArgument& array) {
    return is_output(array) && array.compare != Compare::none;
}

/// One scalar of a value argument.
struct ValueField {
    std::string name;
    ElementType type = ElementType::int32;
    std::size_t offset = 0;  ///< By C's layout rules.
    Expression value;        ///< Parsed against LaunchRules::names(), without `blocks_per_sm`.
};

/// One pointer of a struct.
struct PointerField {
    std::size_t offset = 0;
    std::size_t array = 0;  ///< The place among the spec's arguments of the array that it leads to.
};

/// A scalar, a fixed array or a struct, passed by value. Nested structs are flattened.
struct ValueArgument {
    std::vector<ValueField> fields;
    std::vector<PointerField> pointers;
    std::size_t bytes = 0;           ///< With trailing padding.
    Memory memory = Memory::global;  ///< `constant` sets a variable instead of a parameter.
    std::string literal;  ///< Without fields: the bytes themselves, of a type that is not known.
};

inline bool is_scalar(const ValueArgument& value) {
    return value.fields.size() == 1 && value.bytes == size_of(value.fields[0].type);
}

/// `{"name": "tile", "memory": "local"}`
struct LocalArgument {};

struct Argument {
    std::string name;  ///< `mesh.row` for an array that a struct's field points to.
    std::variant<ArrayArgument, ValueArgument, LocalArgument> what;
    std::string place;  ///< In the spec, for messages: `arguments[0].fields[2]`.
};

/// Whether the argument is one of the kernel's parameters on this back end.
bool is_parameter(const Argument& argument, Backend backend);
/// Whether it sets a variable of the kernel's module instead.
bool is_variable(const Argument& argument, Backend backend);

}  // namespace warpfit
