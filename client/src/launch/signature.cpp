#include "launch/signature.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "base/error.hpp"

namespace warpfit::client {
namespace {

using Kind = ArgumentShape::Kind;

warpfit_argument_kind passed_as(Kind kind) {
    switch (kind) {
        case Kind::buffer:
        case Kind::svm:
            return WARPFIT_ARGUMENT_POINTER;
        case Kind::integer:
            return WARPFIT_ARGUMENT_INTEGER;
        case Kind::real:
            return WARPFIT_ARGUMENT_REAL;
        default:
            return WARPFIT_ARGUMENT_BYTES;
    }
}

std::string describe(const warpfit_argument& argument) {
    constexpr std::array kinds = {"a value", "a pointer", "an integer", "a real"};
    if (argument.value == nullptr || argument.kind >= kinds.size()) {
        return "an argument with no value or of no known kind";
    }
    return fmt::format("{} of {} bytes", kinds.at(argument.kind), argument.bytes);
}

void write_field(std::string& value, const DerivedField& field, const Expression& formula,
                 std::span<const Value> values) {
    const auto write = [&](auto number) {
        // Narrow integers are the low bytes: every host that runs these GPUs is little-endian.
        const std::size_t bytes = size_of(field.type);
        value.replace(field.offset, bytes, reinterpret_cast<const char*>(&number), bytes);
    };
    if (field.type == ElementType::float32) {
        write(static_cast<float>(formula.real(values)));
    } else if (field.type == ElementType::float64) {
        write(formula.real(values));
    } else if (is_integer(field.type) || field.type == ElementType::boolean) {
        write(formula.integer(values));
    } else {
        throw InputError(fmt::format("launch() cannot derive a {} argument from the config",
                                     to_string(field.type)));
    }
}

}  // namespace

Signature::Signature(const Selector& selector)
    : kernel_(selector.table().kernel),
      rules_(selector.rules()),
      facts_(selector.facts()),
      shapes_(selector.table().arguments) {
    for (const ArgumentShape& shape : shapes_) {
        if (shape.kind != Kind::local) {
            const warpfit_argument_kind kind = passed_as(shape.kind);
            const std::uint32_t bytes =
                kind == WARPFIT_ARGUMENT_POINTER ? sizeof(void*) : shape.bytes;
            passed_.push_back({shape, kind, bytes});
            plain_ = plain_ && !shape.variable && shape.derived.empty();
        }
    }
}

void Signature::check(Arguments arguments) const {
    if (arguments.size() != passed_.size()) {
        std::string names;
        for (const Passed& passed : passed_) {
            names += (names.empty() ? "" : ", ") + passed.shape.name;
        }
        throw InputError(fmt::format("{} takes {} arguments ({}), but got {}", kernel_,
                                     passed_.size(), names, arguments.size()));
    }
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const warpfit_argument& given = arguments[index];
        const Passed& wanted = passed_[index];
        const bool same_kind = given.kind == wanted.kind || given.kind == WARPFIT_ARGUMENT_BYTES ||
                               wanted.kind == WARPFIT_ARGUMENT_BYTES;
        if (given.value == nullptr || given.bytes != wanted.bytes || !same_kind) {
            throw InputError(fmt::format("{}: argument {} ({}) must be {} ({} bytes), but got {}",
                                         kernel_, index + 1, wanted.shape.name, wanted.shape.type,
                                         wanted.bytes, describe(given)));
        }
    }
}

BoundArguments Signature::bind(Arguments arguments, const Size& size, const Config& config) const {
    const std::vector<Value> values = rules_.bind(size, config, facts_);
    BoundArguments bound{.arguments = {arguments.begin(), arguments.end()},
                         .variable_bytes = std::vector<std::size_t>(arguments.size()),
                         .storage = std::vector<std::string>(arguments.size())};
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const ArgumentShape& shape = passed_[index].shape;
        if (!shape.count.empty()) {
            const std::size_t count =
                Expression::parse(shape.count, rules_.names()).integer(values);
            bound.variable_bytes[index] = count * shape.bytes;
        }
        if (!shape.derived.empty()) {
            std::string& value = bound.storage[index];
            value.assign(static_cast<const char*>(arguments[index].value), arguments[index].bytes);
            for (const DerivedField& field : shape.derived) {
                write_field(value, field, Expression::parse(field.formula, rules_.names()), values);
            }
            bound.arguments[index].value = value.data();
        }
    }
    return bound;
}

}  // namespace warpfit::client
