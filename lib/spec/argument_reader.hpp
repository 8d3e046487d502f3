#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "spec/sections.hpp"

namespace warpfit::spec_sections {

/// Reads a spec's `arguments`. Each formula is tried on the default config at the spec's sizes, so
/// that a mistake shows now.
class ArgumentReader {
public:
    static constexpr std::size_t max_arguments = 256;

    ArgumentReader(FileTree& tree, const Spec& spec);

    /// Those of the list, then the arrays that their structs point to.
    std::vector<Argument> read(const Field& list) &&;

private:
    /// A value, laid out from offset 0, before it takes its place in a struct.
    struct Part {
        ValueArgument value;
        std::size_t alignment = 1;
    };

    // arguments_section.cpp
    decltype(Argument::what) read_argument(const Field& field, const std::string& name);
    static std::string read_name(const Field& owner, std::set<std::string>& earlier);
    static ElementType read_type(const Field& field);
    static Memory read_memory(const Field& owner);
    static std::optional<std::uint64_t> read_hex(std::string_view digits);

    // array_arguments.cpp
    ArrayArgument read_array(const Field& field, Memory memory);
    void read_count(const Field& field, ArrayArgument& array) const;
    Expression formula_of_axes(const Field& field) const;
    std::string read_npy(const Field& field);
    RandomFill read_bounds(const Field& field) const;
    Fill read_fill(const Field& field);
    Layout read_layout(const Field& field, std::int64_t count) const;

    // value_arguments.cpp
    static ValueArgument read_literal(const Field& field);
    Part read_value(const Field& field, const std::string& name);
    Part read_element(const Field& field, const Field* value, const std::string& name);
    Part read_scalar(ElementType type, const Field& value, const std::string& name) const;
    Part read_pointer(const Field& field, const std::string& name);
    Part read_struct(const Field& members, const std::string& name);
    static void append(Part& whole, Part part, const Field& field);

    template <class Enum>
    static Enum read_choice(const Field& field, std::span<const std::string_view> names) {
        const std::string& name = field.string();
        return field.blame([&] { return parse_name<Enum>(field.key(), name, names); });
    }

    FileTree& tree_;
    const Spec& spec_;
    std::vector<std::string> axes_;
    std::vector<std::string> names_;  ///< The rules', without `blocks_per_sm`.
    std::vector<Value> values_;
    std::vector<Argument> arguments_;
};

}  // namespace warpfit::spec_sections
