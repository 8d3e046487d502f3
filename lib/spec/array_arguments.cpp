#include <fmt/format.h>

#include <algorithm>

#include "spec/argument_reader.hpp"

namespace warpfit::spec_sections {
namespace {

using Kind = Field::Kind;

constexpr std::string_view accesses[] = {"read", "write", "read_write", "scratch"};
constexpr std::string_view comparisons[] = {"elements", "sum", "sorted", "none"};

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

}  // namespace

Expression ArgumentReader::formula_of_axes(const Field& field) const {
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

std::string ArgumentReader::read_npy(const Field& field) {
    field.allow_only({"file"});
    const Field& file = field.at("file");
    const std::string& name = file.string();
    return file.blame([&] { return tree_.require_data(name); });
}

RandomFill ArgumentReader::read_bounds(const Field& field) const {
    if (field.items().size() != 2) {
        field.refuse("give [low, high]");
    }
    RandomFill fill{formula_of_axes(field.items()[0]), formula_of_axes(field.items()[1])};
    if (!(fill.low->real(values_) < fill.high->real(values_))) {
        field.refuse("low must be less than high, which is never drawn");
    }
    return fill;
}

Fill ArgumentReader::read_fill(const Field& field) {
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

Layout ArgumentReader::read_layout(const Field& field, std::int64_t count) const {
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
        soa.refuse(fmt::format("the kernel must know the layout, so \"{:.64}\" must be a define{}",
                               soa.string(),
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

void ArgumentReader::read_count(const Field& field, ArrayArgument& array) const {
    const Field& count = field.at("count");
    const std::vector<std::string>& names = spec_.rules.names();
    array.count = count.expression(spec_.entry.empty() ? names_ : names);
    array.count_varies =
        !array.count.uses().empty() && array.count.uses().back() >= std::ssize(axes_);
    const bool shared = array.access == Access::read || field.find("layout") != nullptr ||
                        std::holds_alternative<FileFill>(array.fill);
    if (shared) {
        formula_of_axes(count);
    }
    if (array.count_varies && is_output(array) && array.compare == Compare::elements) {
        count.refuse(fmt::format(
            R"(this output is compared element by element, so its count may use only the sizes, )"
            R"(and not "{}"; or set "compare" to "sum", "sorted" or "none")",
            names[array.count.uses().back()]));
    }
    if (count.blame([&] { return array.count.integer(values_); }) < 1) {
        count.refuse("an array needs at least one element");
    }
}

ArrayArgument ArgumentReader::read_array(const Field& field, Memory memory) {
    ArrayArgument array{.type = read_type(field.at("type")), .memory = memory};
    if (memory != Memory::constant || field.find("access") != nullptr) {
        array.access = read_choice<Access>(field.at("access"), accesses);
    }
    // A capture does not tell `__device__` variables from `__constant__` ones.
    if (memory == Memory::constant && array.access != Access::read && !spec_.captured) {
        field.at("access").refuse("constant memory can only be read");
    }
    if (const Field* fill = field.find("fill")) {
        array.fill = read_fill(*fill);
        array.states_fill = true;
    } else if (array.access == Access::scratch) {
        array.fill = FormulaFill{};
    }
    for (const std::string_view key : {"compare", "tolerance", "reference"}) {
        if (field.find(key) != nullptr && !is_output(array)) {
            field.at(key).refuse("only an array with access write or read_write is compared");
        }
    }
    if (const Field* compare = field.find("compare")) {
        array.compare = read_choice<Compare>(*compare, comparisons);
    }
    read_count(field, array);
    if (const Field* tolerance = field.find("tolerance")) {
        array.tolerance = read_tolerance(*tolerance);
    }
    if (const Field* reference = field.find("reference")) {
        if (array.compare == Compare::none) {
            reference->refuse(R"(with "compare": "none", nothing is compared with it)");
        }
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

}  // namespace warpfit::spec_sections
