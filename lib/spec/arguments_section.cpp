#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "spec/argument_reader.hpp"

namespace warpfit::spec_sections {

ArgumentReader::ArgumentReader(FileTree& tree, const Spec& spec)
    : tree_(tree),
      spec_(spec),
      axes_(spec.rules.formulas().axes),
      names_(spec.rules.names().begin(), spec.rules.names().end() - 1),
      values_(default_values(spec)) {}

ElementType ArgumentReader::read_type(const Field& field) {
    const std::string& name = field.string();
    return field.blame([&] { return parse_element_type(name); });
}

Memory ArgumentReader::read_memory(const Field& owner) {
    constexpr std::string_view memories[] = {"global", "constant", "svm", "local"};
    const Field* field = owner.find("memory");
    return field != nullptr ? read_choice<Memory>(*field, memories) : Memory::global;
}

std::string ArgumentReader::read_name(const Field& owner, std::set<std::string>& earlier) {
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

std::optional<std::uint64_t> ArgumentReader::read_hex(std::string_view digits) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, 16);
    return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

decltype(Argument::what) ArgumentReader::read_argument(const Field& field,
                                                       const std::string& name) {
    const Memory memory = read_memory(field);
    if (memory == Memory::local) {
        field.allow_only({"name", "memory"});
        return LocalArgument{};
    }
    if (const Field* bytes = field.find("bytes")) {
        field.allow_only({"name", "bytes"});
        return read_literal(*bytes);
    }
    if (field.find("count") != nullptr) {
        field.allow_only({"name", "type", "count", "access", "memory", "fill", "compare",
                          "tolerance", "reference", "layout", "address"});
        return read_array(field, memory);
    }
    if (field.find("value") == nullptr && field.find("fields") == nullptr) {
        field.refuse(R"(give "count" for an array, "value" for a scalar, or "fields")");
    }
    if (memory == Memory::svm) {
        field.at("memory").refuse("only an array can be in shared virtual memory");
    }
    ValueArgument value = read_value(field, name).value;
    value.memory = memory;
    return value;
}

std::vector<Argument> ArgumentReader::read(const Field& list) && {
    if (list.items().size() > max_arguments) {
        list.refuse(fmt::format("more than {} arguments", max_arguments));
    }
    arguments_.resize(list.items().size());
    std::set<std::string> names;
    for (std::size_t index = 0; const Field& field : list.items()) {
        field.allow_only({"name", "type", "count", "access", "memory", "fill", "compare",
                          "tolerance", "reference", "layout", "value", "fields", "length", "align",
                          "address", "bytes"});
        Argument argument{.name = read_name(field, names), .place = field.place()};
        argument.what = read_argument(field, argument.name);
        arguments_[index++] = std::move(argument);
    }
    return std::move(arguments_);
}

void read_arguments(const Field& root, FileTree& tree, Spec& spec) {
    const Field& list = root.at("arguments");
    spec.arguments = ArgumentReader(tree, spec).read(list);
    if (std::ranges::none_of(spec.arguments, [](const Argument& argument) {
            const auto* array = std::get_if<ArrayArgument>(&argument.what);
            return array != nullptr && is_output(*array);
        })) {
        list.refuse("no array has access write or read_write, so no config could be checked");
    }
}

}  // namespace warpfit::spec_sections
