#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "spec/argument_reader.hpp"

namespace warpfit::spec_sections {
namespace {

/// All of CUDA's constant memory. A parameter's limit is lower, and the compiler's to enforce.
constexpr std::size_t max_value_bytes = 65536;
constexpr std::size_t max_alignment = 256;

std::size_t round_up(std::size_t bytes, std::size_t alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

std::size_t read_bounded(const Field& field, std::size_t most) {
    const auto* number = std::get_if<std::int64_t>(&field.scalar());
    if (number == nullptr || *number < 1 || static_cast<std::size_t>(*number) > most) {
        field.refuse(fmt::format("must be a whole number from 1 to {}", most));
    }
    return *number;
}

std::size_t read_alignment(const Field& owner) {
    const Field* field = owner.find("align");
    const std::size_t alignment = field != nullptr ? read_bounded(*field, max_alignment) : 1;
    if (!std::has_single_bit(alignment)) {
        field->refuse("an alignment is a power of two");
    }
    return alignment;
}

/// The values of a fixed array's elements; null if one value is given. A complex one is a list too.
const std::vector<Field>* listed_elements(const Field* value, bool is_complex) {
    if (value == nullptr || !value->is(Field::Kind::list)) {
        return nullptr;
    }
    if (value->items().empty()) {
        value->refuse("a fixed array has at least one element");
    }
    return !is_complex || value->items()[0].is(Field::Kind::list) ? &value->items() : nullptr;
}

}  // namespace

ValueArgument ArgumentReader::read_literal(const Field& field) {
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

/// Places a part by C's rules.
void ArgumentReader::append(Part& whole, Part part, const Field& field) {
    const std::size_t start = round_up(whole.value.bytes, part.alignment);
    for (ValueField& scalar : part.value.fields) {
        scalar.offset += start;
        whole.value.fields.push_back(std::move(scalar));
    }
    for (const PointerField& pointer : part.value.pointers) {
        whole.value.pointers.push_back({start + pointer.offset, pointer.array});
    }
    whole.value.bytes = start + part.value.bytes;
    whole.alignment = std::max(whole.alignment, part.alignment);
    if (whole.value.bytes > max_value_bytes) {
        field.refuse(fmt::format("a value may have {} bytes", max_value_bytes));
    }
}

ArgumentReader::Part ArgumentReader::read_scalar(ElementType type, const Field& value,
                                                 const std::string& name) const {
    // A complex number has the alignment of CUDA's and OpenCL's float2.
    Part scalar{.alignment = size_of(type)};
    if (component_of(type) != type) {
        if (!value.is(Field::Kind::list) || value.items().size() != 2) {
            value.refuse("write a complex value as [re, im]");
        }
        append(scalar, read_scalar(component_of(type), value.items()[0], name + ".re"), value);
        append(scalar, read_scalar(component_of(type), value.items()[1], name + ".im"), value);
        return scalar;
    }
    const Expression formula = value.expression(names_);
    if (is_integer(type)) {
        value.blame([&] { return formula.integer(values_); });
    } else {
        value.blame([&] { return formula.real(values_); });
    }
    scalar.value = {.fields = {{name, type, 0, formula}}, .bytes = size_of(type)};
    return scalar;
}

ArgumentReader::Part ArgumentReader::read_pointer(const Field& field, const std::string& name) {
    field.allow_only({"name", "type", "count", "access", "fill", "compare", "tolerance",
                      "reference", "layout", "length", "align"});
    if (arguments_.size() >= 2 * max_arguments) {
        field.refuse(fmt::format("more than {} arguments and pointers", 2 * max_arguments));
    }
    // OpenCL has addresses only for shared virtual memory; elsewhere that is plain memory.
    ArrayArgument array = read_array(field, Memory::svm);
    array.in_struct = true;
    arguments_.push_back({name, std::move(array), field.place()});
    constexpr std::size_t pointer_bytes = 8;
    return {{.pointers = {{0, arguments_.size() - 1}}, .bytes = pointer_bytes}, pointer_bytes};
}

ArgumentReader::Part ArgumentReader::read_struct(const Field& members, const std::string& name) {
    if (members.items().empty() || members.items().size() > max_arguments) {
        members.refuse(fmt::format("a struct has 1 to {} fields", max_arguments));
    }
    Part whole;
    std::set<std::string> names;
    for (const Field& member : members.items()) {
        if (const Field* memory = member.find("memory")) {
            memory->refuse("only a whole argument says where it lies");
        }
        append(whole, read_value(member, name + "." + read_name(member, names)), member);
    }
    return whole;
}

ArgumentReader::Part ArgumentReader::read_element(const Field& field, const Field* value,
                                                  const std::string& name) {
    if (field.find("count") != nullptr) {
        return read_pointer(field, name);
    }
    if (field.at("type").string() != "struct") {
        field.allow_only({"name", "type", "value", "memory", "length", "align"});
        if (value == nullptr) {
            field.refuse(R"(give "count" for an array, "value" for a scalar, or "fields")");
        }
        return read_scalar(read_type(field.at("type")), *value, name);
    }
    field.allow_only({"name", "type", "fields", "memory", "length", "align"});
    Part whole = read_struct(field.at("fields"), name);
    whole.alignment = std::max(whole.alignment, read_alignment(field));
    whole.value.bytes = round_up(whole.value.bytes, whole.alignment);
    return whole;
}

ArgumentReader::Part ArgumentReader::read_value(const Field& field, const std::string& name) {
    const Field* value = field.find("value");
    const Field* length = field.find("length");
    const std::vector<Field>* listed =
        listed_elements(value, lower_case(field.at("type").string()).starts_with("complex"));
    const std::size_t given = listed != nullptr ? listed->size() : 1;
    const std::size_t count = length != nullptr ? read_bounded(*length, max_value_bytes) : given;
    if (listed != nullptr && count != given) {
        length->refuse(fmt::format("it is {}, but \"value\" lists {} elements", count, given));
    }
    Part whole{.alignment = read_alignment(field)};
    for (std::size_t at = 0; at < count; ++at) {
        const bool is_array = listed != nullptr || length != nullptr;
        append(whole,
               read_element(field, listed != nullptr ? &(*listed)[at] : value,
                            is_array ? fmt::format("{}[{}]", name, at) : name),
               field);
    }
    return whole;
}

}  // namespace warpfit::spec_sections
