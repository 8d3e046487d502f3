#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "draft/polynomial.hpp"
#include "draft/types.hpp"

/// What a kernel does with its arguments, as far as its text tells.
namespace warpfit::draft {

/// The names of a launch's atoms, each followed by `x`, `y` or `z`.
namespace launch_names {
constexpr std::string_view thread = "#thread.";    ///< threadIdx
constexpr std::string_view group = "#group.";      ///< blockIdx
constexpr std::string_view index = "#index.";      ///< blockIdx * blockDim + threadIdx
constexpr std::string_view block = "#block.";      ///< blockDim
constexpr std::string_view grid = "#grid.";        ///< gridDim
constexpr std::string_view threads = "#threads.";  ///< One more than the largest `index`.
}  // namespace launch_names

inline std::string on_axis(std::string_view name, std::size_t axis) {
    return std::string(name) + "xyz"[axis];
}

/// The symbol of an integer argument. Its path is `n`, or `mesh.n` for a struct's member.
inline std::string scalar_symbol(const std::string& path) { return "$" + path; }
/// The symbol for one more than the largest value in an array of integers.
inline std::string limit_symbol(std::size_t array) { return "#limit." + std::to_string(array); }

/// The size that stands in for an array's item whose type is not known.
constexpr std::int64_t assumed_item_bytes = 256;
inline std::int64_t item_bytes(const Type& item) {
    return item.bytes > 0 ? item.bytes : item.name == "void" ? 1 : assumed_item_bytes;
}

/// Something that the host gives to the kernel.
struct Input {
    enum class Kind { parameter, local_memory, constant_memory };

    std::string name;
    Type type;
    Kind kind = Kind::parameter;
};

struct Array {
    enum class Kind { global, dynamic_shared, fixed_length };

    std::string path;
    Type item;
    Kind kind = Kind::global;
    std::int64_t bytes = 0;  ///< If its length is fixed.
};

/// One place where the kernel reads or writes an array.
struct Use {
    std::size_t array = 0;
    Polynomial offset;  ///< In bytes.
    /// The bytes that the array needs for it, in symbols. Nothing if the text sets no bound.
    std::optional<Polynomial> end;
    Polynomial repeats = 1;  ///< How often one thread gets there.
    bool reads = false;
    bool writes = false;
    bool is_atomic = false;
};

/// From `a[row * stride + column]`: `column` takes `span` values.
struct Stride {
    Polynomial stride;
    Polynomial span;
};

/// A loop from a value in one array up to a value in another or the same, as over a sparse row.
struct Segment {
    std::size_t begins = 0;
    std::size_t ends = 0;
};

struct Integer {
    std::string path;
    std::int64_t largest = 0;  ///< That its type holds.
};

struct Usage {
    /// The parameters, and then the `__constant__` variables that the kernel names.
    std::vector<Input> inputs;
    std::vector<Integer> integers;  ///< Those among the inputs.
    std::vector<Array> arrays;
    std::vector<Use> uses;

    /// For each axis, the counts that conditions set for `index` and for `group`.
    std::array<std::vector<Polynomial>, 3> thread_bounds;
    std::array<std::vector<Polynomial>, 3> group_bounds;
    std::vector<Polynomial> bounds_within_block;  ///< On threadIdx.x alone.
    std::array<bool, 3> has_grid_stride_loop{};
    std::vector<Polynomial> loop_bounds;
    std::vector<Stride> strides;
    std::vector<Segment> segments;

    std::set<std::string> launch_atoms;  ///< Those that the kernel reads.
    std::set<std::string> macros;        ///< Those that hold a number which the kernel uses.
    /// The variables that were read from an array, and those that an atomic operation returned.
    std::map<std::string, std::size_t> loaded_from;
    std::set<std::string> tickets;
};

/// A block's extent on one axis: a number, or a symbol that the launch decides.
struct BlockExtent {
    Polynomial extent;
    std::string macro;       ///< One whose value is that symbol.
    bool is_absent = false;  ///< The launch has no such axis, so the grid's extent is 1 too.
};

/// Follows the kernel's statements, and those of the functions that it calls, once each.
Usage find_usage(const Outline& outline, const Function& kernel, const TypeScope& types,
                 std::vector<Input> parameters, const std::array<BlockExtent, 3>& block);

}  // namespace warpfit::draft
