#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "base/text.hpp"
#include "spec/sections.hpp"

namespace warpfit::spec_sections {
namespace {

using Kind = Field::Kind;

constexpr std::size_t max_arguments = 256;
constexpr std::array<std::string_view, 4> accesses = {"read", "write", "read_write", "scratch"};
constexpr std::array<std::string_view, 4> memories = {"global", "constant", "svm", "local"};

template <class Enum>
Enum read_choice(const Field& field, std::span<const std::string_view> names) {
    const std::string& name = field.string();
    return field.blame([&] { return parse_name<Enum>(field.key(), name, names); });
}

ElementType read_type(const Field& field) {
    const std::string& name = field.string();
    return field.blame([&] { return parse_element_type(name); });
}

std::string read_name(const Field& owner, std::set<std::string>& earlier) {
    const Field& field = owner.at("name");
    constexpr std::string_view letters =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_:0123456789";
    const std::string& name = field.string();
    if (name.empty() || name.size() > 128 || name.find_first_not_of(letters) != std::string::npos) {
        field.refuse("a name is up to 128 letters, digits, underscores and colons");
    }
    if (!earlier.insert(name).second) {
        field.refuse(fmt::format("\"{}\" is given twice", name));
    }
    return name;
}

Tolerance read_tolerance(const Field& field) {
    const auto bound = [](const Field* part) -> std::optional<double> {
        if (part != nullptr && part->number() < 0) {
            part->refuse("a tolerance cannot be negative");
        }
        return part != nullptr ? std::optional(part->number()) : std::nullopt;
    };
    if (!field.is(Kind::object)) {
        return {bound(&field), bound(&field)};
    }
    field.allow_only({"absolute", "relative"});
    return {bound(field.find("absolute")), bound(field.find("relative"))};
}

std::optional<std::uint64_t> read_hex(std::string_view digits) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, 16);
    return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

ValueArgument read_literal(const Field& field) {
    const std::string_view digits = field.string();
    ValueArgument argument{.bytes = digits.size() / 2};
    for (std::size_t at = 0; at < digits.size() || at == 0; at += 2) {
        const auto byte = digits.size() % 2 == 0 ? read_hex(digits.substr(at, 2)) : std::nullopt;
        if (!byte) {
            field.refuse("write two hexadecimal digits for each byte, in the order of memory");
        }
        argument.literal += static_cast<char>(*byte);
    }
    return argument;
}

std::size_t round_up(std::size_t bytes, std::size_t alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

/// Each formula is tried on the default config at the spec's sizes, so that a mistake shows now.
class ArgumentReader {
public:
    ArgumentReader(FileTree& tree, const Spec& spec)
        : tree_(tree),
          spec_(spec),
          axes_(spec.rules.formulas().axes),
          names_(spec.rules.names().begin(), spec.rules.names().end() - 1),
          values_(default_values(spec)) {}

    decltype(Argument::what) read(const Field& field) {
        const Field* place = field.find("memory");
        const Memory memory = place ? read_choice<Memory>(*place, memories) : Memory::global;
        if (memory == Memory::local) {
            field.allow_only({"name", "memory"});
            return LocalArgument{};
        }
        if (const Field* bytes = field.find("bytes")) {
            field.allow_only({"name", "bytes"});
            return read_literal(*bytes);
        }
        if (field.find("count") != nullptr) {
            return read_array(field, memory);
        }
        if (field.find("value") == nullptr && field.find("fields") == nullptr) {
            field.refuse("give \"count\" for an array, \"value\" for a scalar, or \"fields\"");
        }
        if (memory == Memory::svm) {
            place->refuse("only an array can be in shared virtual memory");
        }
        return read_value(field, memory);
    }

private:
    Expression formula_of_axes(const Field& field) const {
        const Expression wide = field.expression(names_);
        if (!wide.uses().empty() && wide.uses().back() >= std::ssize(axes_)) {
            field.refuse(
                fmt::format("all configs share the data, so this may use only the sizes, "
                            "and not \"{}\"",
                            names_[wide.uses().back()]));
        }
        field.blame([&] { return wide.real(values_); });
        return wide;
    }

    std::string read_npy(const Field& field) {
        field.allow_only({"file"});
        const Field& file = field.at("file");
        const std::string& name = file.string();
        std::string path =
            file.blame([&] { return tree_.require(name, FileTree::Content::binary); });
        if (!tree_.bytes(path).starts_with("\x93NUMPY")) {
            file.refuse(fmt::format("{} is not a .npy file; write it with numpy.save", name));
        }
        return path;
    }

    RandomFill read_bounds(const Field& field) const {
        if (field.items().size() != 2) {
            field.refuse("give [low, high]");
        }
        RandomFill fill{formula_of_axes(field.items()[0]), formula_of_axes(field.items()[1])};
        if (!(fill.low->real(values_) < fill.high->real(values_))) {
            field.refuse("low must be less than high, which is never drawn");
        }
        return fill;
    }

    Fill read_fill(const Field& field) {
        if (field.is(Kind::number) || field.is(Kind::boolean)) {
            return FormulaFill{field.expression({})};
        }
        if (field.is(Kind::string) && field.string() == "random") {
            return RandomFill{};
        }
        if (field.is(Kind::object)) {
            field.allow_only({"file", "random", "formula"});
        }
        if (!field.is(Kind::object) || field.members().size() != 1) {
            field.refuse(R"(write "random", a number, {"file": "x.npy"}, {"random": [low, high]} )"
                         R"(or {"formula": "i % 7"})");
        }
        const Field& choice = field.members()[0];
        if (choice.key() != "formula") {
            return choice.key() == "file" ? Fill(FileFill{read_npy(field)}) : read_bounds(choice);
        }
        std::vector<std::string> names = axes_;
        names.emplace_back("i");
        std::vector<Value> first(values_.begin(), values_.begin() + std::ssize(axes_));
        first.emplace_back(0);
        const Expression formula = choice.expression(names);
        choice.blame([&] { return formula.real(first); });
        return FormulaFill{formula};
    }

    Layout read_layout(const Field& field, std::int64_t count) const {
        field.allow_only({"fields", "soa"});
        const Field& fields = field.at("fields");
        const auto* number = std::get_if<std::int64_t>(&fields.scalar());
        if (number == nullptr || *number < 2 || *number > std::int64_t{max_arguments}) {
            fields.refuse(fmt::format("a struct has 2 to {} fields", max_arguments));
        }
        if (count % *number != 0) {
            fields.refuse(fmt::format("count is {}, and must be a multiple of {}", count, *number));
        }
        const Field& soa = field.at("soa");
        const auto define = std::ranges::find(spec_.tunables, soa.string(), &Tunable::name);
        if (define == spec_.tunables.end() || !define->is_define) {
            soa.refuse(fmt::format(
                "the kernel must know the layout, so \"{:.64}\" must be a define{}", soa.string(),
                did_you_mean(soa.string(), spec_.rules.formulas().defines)));
        }
        for (const Scalar& value : define->values) {
            if (value != Scalar(std::int64_t{0}) && value != Scalar(std::int64_t{1})) {
                soa.refuse(fmt::format(
                    "{} is 0 for an array of structs or 1 for a struct of arrays, and cannot be {}",
                    define->name, to_string(value)));
            }
        }
        return {static_cast<int>(*number), define->name};
    }

    ArrayArgument read_array(const Field& field, Memory memory) {
        field.allow_only({"name", "type", "count", "access", "memory", "fill", "tolerance",
                          "reference", "layout", "address"});
        const Field& count = field.at("count");
        ArrayArgument array{.type = read_type(field.at("type")), .memory = memory};
        array.count = formula_of_axes(count);
        if (count.blame([&] { return array.count.integer(values_); }) < 1) {
            count.refuse("an array needs at least one element");
        }
        if (memory != Memory::constant || field.find("access") != nullptr) {
            array.access = read_choice<Access>(field.at("access"), accesses);
        }
        if (memory == Memory::constant && array.access != Access::read) {
            field.at("access").refuse("constant memory can only be read");
        }
        if (const Field* fill = field.find("fill")) {
            array.fill = read_fill(*fill);
        } else if (array.access == Access::scratch) {
            array.fill = FormulaFill{};
        }
        for (const std::string_view key : {"tolerance", "reference"}) {
            if (field.find(key) != nullptr && !is_output(array)) {
                field.at(key).refuse("only an array with access write or read_write is compared");
            }
        }
        if (const Field* tolerance = field.find("tolerance")) {
            array.tolerance = read_tolerance(*tolerance);
        }
        if (const Field* reference = field.find("reference")) {
            array.reference = read_npy(*reference);
        }
        if (const Field* layout = field.find("layout")) {
            array.layout = read_layout(*layout, array.count.integer(values_));
        }
        if (const Field* address = field.find("address")) {
            const std::string_view text = address->string();
            array.address = text.starts_with("0x") ? read_hex(text.substr(2)) : std::nullopt;
            if (!spec_.captured || array.address.value_or(0) < std::uint64_t{1} << 21) {
                address->refuse("only a capture has addresses, such as \"0x7f5a00000000\"");
            }
        }
        return array;
    }

    void append_part(ValueArgument& argument, std::string name, ElementType type,
                     const Field& value) const {
        const Expression formula = value.expression(names_);
        if (is_integer(type)) {
            value.blame([&] { return formula.integer(values_); });
        } else {
            value.blame([&] { return formula.real(values_); });
        }
        argument.fields.push_back({std::move(name), type, argument.bytes, formula});
        argument.bytes += size_of(type);
    }

    /// Returns the scalar's alignment. A complex number has that of CUDA's and OpenCL's float2.
    std::size_t append_scalar(ValueArgument& argument, const Field& field) const {
        const ElementType type = read_type(field.at("type"));
        const std::string& name = field.at("name").string();
        const Field& value = field.at("value");
        argument.bytes = round_up(argument.bytes, size_of(type));
        if (component_of(type) == type) {
            append_part(argument, name, type, value);
        } else if (value.is(Kind::list) && value.items().size() == 2) {
            append_part(argument, name + ".re", component_of(type), value.items()[0]);
            append_part(argument, name + ".im", component_of(type), value.items()[1]);
        } else {
            value.refuse("write a complex value as [re, im]");
        }
        return size_of(type);
    }

    ValueArgument read_value(const Field& field, Memory memory) const {
        ValueArgument argument{.memory = memory};
        if (field.at("type").string() != "struct") {
            field.allow_only({"name", "type", "value", "memory"});
            append_scalar(argument, field);
            return argument;
        }
        field.allow_only({"name", "type", "fields", "memory"});
        const Field& members = field.at("fields");
        if (members.items().empty() || members.items().size() > max_arguments) {
            members.refuse(fmt::format("a struct has 1 to {} fields", max_arguments));
        }
        std::set<std::string> names;
        std::size_t alignment = 1;
        for (const Field& member : members.items()) {
            member.allow_only({"name", "type", "value"});
            read_name(member, names);
            alignment = std::max(alignment, append_scalar(argument, member));
        }
        argument.bytes = round_up(argument.bytes, alignment);
        return argument;
    }

    FileTree& tree_;
    const Spec& spec_;
    std::vector<std::string> axes_;
    std::vector<std::string> names_;
    std::vector<Value> values_;
};

}  // namespace

void read_arguments(const Field& root, FileTree& tree, Spec& spec) {
    const Field& list = root.at("arguments");
    if (list.items().size() > max_arguments) {
        list.refuse(fmt::format("more than {} arguments", max_arguments));
    }
    ArgumentReader reader(tree, spec);
    std::set<std::string> names;
    bool has_output = false;
    for (const Field& field : list.items()) {
        field.allow_only({"name", "type", "count", "access", "memory", "fill", "tolerance",
                          "reference", "layout", "value", "fields", "address", "bytes"});
        spec.arguments.push_back({read_name(field, names), reader.read(field)});
        const auto* array = std::get_if<ArrayArgument>(&spec.arguments.back().what);
        has_output = has_output || (array != nullptr && is_output(*array));
    }
    if (!has_output) {
        list.refuse("no array has access write or read_write, so no config could be checked");
    }
}

}  // namespace warpfit::spec_sections
