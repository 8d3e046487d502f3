#include "measure/signature.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "base/text.hpp"

namespace warpfit {
namespace {

/// A C type as far as it matters here. `number` is empty for structs, vectors and typedefs.
struct Parameter {
    bool is_pointer = false;
    bool is_local = false;
    std::optional<ElementType> number;
};

Parameter read_parameter(std::string_view type) {
    using enum ElementType;
    static const std::map<std::string, ElementType, std::less<>> numbers = {
        {"float", float32}, {"double", float64}, {"char", int8},      {"uchar", int8},
        {"bool", int8},     {"short", int16},    {"ushort", int16},   {"int", int32},
        {"uint", int32},    {"long", int64},     {"longlong", int64}, {"ulong", int64}};
    Parameter parameter{.is_local = type.starts_with("local ")};
    if (type.ends_with('*')) {
        parameter.is_pointer = true;
        type.remove_suffix(1);
    }
    std::string name;
    for (const std::string_view word : split(type, ' ')) {
        if (word != "const" && word != "volatile" && word != "unsigned" && word != "signed") {
            name += word;
        }
    }
    if (const auto found = numbers.find(name); found != numbers.end()) {
        parameter.number = found->second;
    }
    return parameter;
}

bool same_kind(ElementType a, ElementType b) {
    return is_integer(a) == is_integer(b) && size_of(a) == size_of(b);
}

bool fits(const Argument& argument, const Parameter& parameter) {
    if (const auto* value = std::get_if<ValueArgument>(&argument.what)) {
        if (value->memory == Memory::constant || !value->literal.empty()) {
            return true;
        }
        return !parameter.is_pointer &&
               (!parameter.number ||
                (is_scalar(*value) && same_kind(value->fields[0].type, *parameter.number)));
    }
    const auto* array = std::get_if<ArrayArgument>(&argument.what);
    if (array == nullptr) {
        return parameter.is_local;
    }
    if (!parameter.is_pointer) {
        return !parameter.number;  // Perhaps a struct that wraps a pointer.
    }
    // Kernels often read narrow elements as words, and anything as bytes.
    const ElementType element = component_of(array->type);
    return !parameter.is_local && (!parameter.number || size_of(*parameter.number) < 4 ||
                                   size_of(element) < 4 || same_kind(element, *parameter.number));
}

std::string describe(const Argument& argument) {
    if (const auto* array = std::get_if<ArrayArgument>(&argument.what)) {
        return fmt::format("an array of {}", to_string(array->type));
    }
    if (const auto* value = std::get_if<ValueArgument>(&argument.what)) {
        return is_scalar(*value)
                   ? fmt::format("one {}", to_string(value->fields[0].type))
                   : fmt::format("{}{} bytes", value->literal.empty() ? "a struct of " : "",
                                 value->bytes);
    }
    return "local memory";
}

std::size_t parameter_size(const Argument& argument) {
    const auto* value = std::get_if<ValueArgument>(&argument.what);
    return value != nullptr ? value->bytes : sizeof(void*);
}

}  // namespace

std::optional<std::string> signature_mismatch(
    const Spec& spec, Backend backend, const std::optional<std::vector<std::string>>& types,
    const std::optional<std::vector<std::size_t>>& sizes) {
    if (!spec.alternatives.empty()) {
        return std::nullopt;
    }
    std::vector<std::size_t> passed;
    for (std::size_t index = 0; index < spec.arguments.size(); ++index) {
        if (is_parameter(spec.arguments[index], backend)) {
            passed.push_back(index);
        }
    }
    const std::size_t count = types ? types->size() : sizes ? sizes->size() : passed.size();
    if (count != passed.size() || (sizes && sizes->size() != count)) {
        return fmt::format("arguments: {} are passed, but {}{} takes {}", passed.size(),
                           spec.entry.at(backend),
                           types ? fmt::format("({})", fmt::join(*types, ", ")) : "", count);
    }
    for (std::size_t place = 0; place < count; ++place) {
        const Argument& argument = spec.arguments[passed[place]];
        std::string taken;
        if (types && !fits(argument, read_parameter((*types)[place]))) {
            taken = (*types)[place];
        } else if (sizes && (*sizes)[place] != parameter_size(argument)) {
            taken = fmt::format("{} bytes", (*sizes)[place]);
        }
        if (!taken.empty()) {
            return fmt::format("arguments[{}] (\"{}\"): it is {}, but the kernel takes {} there",
                               passed[place], argument.name, describe(argument), taken);
        }
    }
    return std::nullopt;
}

std::optional<std::string> step_mismatch(const Spec& spec, const Step& step,
                                         const std::optional<std::vector<std::size_t>>& sizes) {
    std::vector<std::size_t> passed;
    passed.reserve(step.arguments.size());
    for (const std::size_t index : step.arguments) {
        passed.push_back(index == Step::condition ? sizeof(std::uint64_t)
                                                  : parameter_size(spec.arguments[index]));
    }
    if (!sizes || *sizes == passed) {
        return std::nullopt;
    }
    return fmt::format("it is passed arguments of {} bytes, but takes {}", passed, *sizes);
}

}  // namespace warpfit
