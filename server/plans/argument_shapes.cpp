#include "plans/argument_shapes.hpp"

#include <algorithm>

namespace warpfit {
namespace {

using Kind = ArgumentShape::Kind;

ArgumentShape shape_of(const ArrayArgument& array, Backend backend) {
    const bool opencl = backend == Backend::opencl;
    const bool variable = !opencl && array.memory == Memory::constant;
    return {.kind = opencl && array.memory == Memory::svm ? Kind::svm : Kind::buffer,
            .type = "a buffer of " + std::string(to_string(array.type)),
            .bytes = static_cast<std::uint32_t>(size_of(array.type)),
            .variable = variable,
            .count = variable ? array.count.text() : ""};
}

Kind kind_of(ElementType type) {
    if (is_integer(type) || type == ElementType::boolean) {
        return Kind::integer;
    }
    return type == ElementType::float32 || type == ElementType::float64 ? Kind::real : Kind::bytes;
}

ArgumentShape shape_of(const ValueArgument& value, const Spec& spec, Backend backend) {
    const bool scalar = is_scalar(value);
    ArgumentShape shape{.kind = scalar ? kind_of(value.fields.front().type) : Kind::bytes,
                        .type = std::string(scalar ? to_string(value.fields[0].type) : "a struct"),
                        .bytes = static_cast<std::uint32_t>(value.bytes),
                        .variable = value.memory == Memory::constant};
    if (backend == Backend::opencl) {
        for (const PointerField& pointer : value.pointers) {
            shape.pointers.push_back(static_cast<std::uint32_t>(pointer.offset));
        }
        if (shape.variable) {
            return {.kind = Kind::buffer,
                    .type = "a buffer of " + shape.type,
                    .bytes = shape.bytes,
                    .pointers = shape.pointers};
        }
    }
    const int first_tunable = static_cast<int>(spec.sizes.size());
    const auto is_tunable = [&](int name) {
        return name >= first_tunable && name < first_tunable + std::ssize(spec.tunables);
    };
    for (const ValueField& field : value.fields) {
        if (std::ranges::any_of(field.value.uses(), is_tunable)) {
            shape.derived.push_back(
                {static_cast<std::uint32_t>(field.offset), field.type, field.value.text()});
        }
    }
    return shape;
}

}  // namespace

std::vector<ArgumentShape> argument_shapes(const Spec& spec, Backend backend) {
    std::vector<ArgumentShape> shapes;
    for (const Argument& argument : spec.arguments) {
        if (const auto* array = std::get_if<ArrayArgument>(&argument.what)) {
            if (array->in_struct) {
                continue;
            }
            shapes.push_back(shape_of(*array, backend));
        } else if (const auto* value = std::get_if<ValueArgument>(&argument.what)) {
            shapes.push_back(shape_of(*value, spec, backend));
        } else if (backend == Backend::opencl) {
            shapes.push_back({.kind = Kind::local});
        } else {
            continue;
        }
        shapes.back().name = argument.name;
    }
    return shapes;
}

}  // namespace warpfit
