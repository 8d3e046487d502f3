#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/files.hpp"
#include "formats/t1.hpp"

namespace warpfit::t1 {
namespace {

constexpr std::int64_t max_data_bytes = std::int64_t{256} << 20;

/// `float4` is four lanes of float32.
struct Type {
    ElementType element;
    int lanes = 1;
};

Type read_type(const Field& field) {
    const std::string& name = field.string();
    for (const auto& [stem, element] :
         {std::pair("half", ElementType::float16), std::pair("float", ElementType::float32),
          std::pair("double", ElementType::float64)}) {
        for (const int lanes : {1, 2, 4, 8, 16}) {
            if (name == stem + (lanes > 1 ? std::to_string(lanes) : "")) {
                return {element, lanes};
            }
        }
    }
    if (name == "custom") {
        field.refuse("warpfit lacks T1's custom types; a kernel.json can describe a struct");
    }
    return {field.blame([&] { return parse_element_type(name); })};
}

std::string text_or(const Field& object, std::string_view key, const std::string& otherwise) {
    const Field* member = object.find(key);
    return member != nullptr ? member->string() : otherwise;
}

std::string npy_header(ElementType type, std::int64_t count) {
    const char kind = type == ElementType::boolean ? 'b' : to_string(type).front();
    const std::string fields =
        fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({},), }}", kind,
                    size_of(type), count);
    return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + fmt::format("{:117}\n", fields);
}

void append_element(std::string& bytes, ElementType type, double value) {
    const auto single = static_cast<float>(value);
    const std::int64_t whole = std::abs(value) < 0x1p63 ? static_cast<std::int64_t>(value) : 0;
    const void* element = is_integer(type)               ? static_cast<const void*>(&whole)
                          : type == ElementType::float32 ? static_cast<const void*>(&single)
                                                         : &value;
    bytes.append(static_cast<const char*>(element), size_of(type));
}

class ArgumentTranslator {
public:
    ArgumentTranslator(const Spec& space, std::filesystem::path folder, Translation& translation)
        : space_(space),
          folder_(std::move(folder)),
          translation_(translation),
          arguments_(translation.spec["arguments"] = Draft::array()) {}

    void add(const Field& field) {
        note_unused(field,
                    {"Name", "Type", "TypeSize", "Size", "MemoryType", "MemType", "AccessType",
                     "Output", "FillType", "FillValue", "DataSource"},
                    translation_);
        Draft argument = {
            {"name", text_or(field, "Name", fmt::format("argument{}", arguments_.size()))}};
        const Type type = read_type(field.at("Type"));
        const std::string& memory = field.at("MemoryType").string();
        if (memory == "Local") {
            make_local(field, type, argument);
        } else if (memory == "Scalar" || (memory == "Symbol" && field.find("Size") == nullptr)) {
            make_value(field, type, argument);
        } else if (memory == "Vector" || memory == "Symbol") {
            make_array(field, type, argument);
        } else {
            field.at("MemoryType").refuse("use Scalar, Vector, Local or Symbol");
        }
        if (memory == "Symbol") {
            argument["memory"] = "constant";
        } else if (field.find("MemType") != nullptr) {
            make_constant(field.at("MemType"), argument);
        }
        arguments_.push_back(std::move(argument));
    }

    void add_reference(const Field& field) {
        note_unused(field,
                    {"Name", "TargetName", "FillType", "FillValue", "DataSource",
                     "ValidationMethod", "ValidationThreshold"},
                    translation_);
        const std::string& name = field.at("TargetName").string();
        const auto target = std::find_if(arguments_.begin(), arguments_.end(), [&](const auto& it) {
            return it["name"] == name && it.contains("count");
        });
        if (target == arguments_.end()) {
            field.at("TargetName").refuse(fmt::format("there is no vector \"{}\"", name));
        }
        (*target)["reference"]["file"] = write_npy(field, *target);
        const std::string method = text_or(field, "ValidationMethod", "SideBySideComparison");
        if (method != "SideBySideComparison" && method != "SideBySideRelativeComparison") {
            translation_.notes.push_back(
                fmt::format("{}: warpfit lacks {}, and applies the threshold to each element",
                            field.place(), method));
        }
        if (const Field* threshold = field.find("ValidationThreshold")) {
            const bool relative = method == "SideBySideRelativeComparison";
            (*target)["tolerance"] = {{"absolute", relative ? 0 : threshold->number()},
                                      {"relative", relative ? threshold->number() : 0}};
        }
    }

private:
    void make_local(const Field& field, Type type, Draft& argument) {
        if (std::exchange(has_local_, true)) {
            field.refuse("warpfit lacks more than one Local argument");
        }
        argument["memory"] = "local";
        translation_.spec["shared_bytes"] =
            fmt::format("({}) + ({}) * {}", translation_.spec["shared_bytes"].get<std::string>(),
                        rewrite(field.at("Size"), problem_size(space_), space_.rules.names()),
                        size_of(type.element) * type.lanes);
    }

    static void make_value(const Field& field, Type type, Draft& argument) {
        if (const std::string fill = text_or(field, "FillType", "Constant"); fill != "Constant") {
            field.at("FillType").refuse(fmt::format("warpfit lacks {} fills of scalars", fill));
        }
        Draft scalar = {{"type", to_string(type.element)},
                        {"value", field.at("FillValue").formula()}};
        if (type.lanes == 1) {
            argument.update(scalar);
            return;
        }
        argument["type"] = "struct";
        for (int lane = 0; lane < type.lanes; ++lane) {
            scalar["name"] = fmt::format("s{}", lane);
            argument["fields"].push_back(scalar);
        }
    }

    /// In a size, a parameter's name stands for the list of its values: `max(filter_width)`.
    std::string count_of(const Field& size, Type type) const {
        auto replacements = problem_size(space_);
        for (const Tunable& tunable : space_.tunables) {
            Draft values = Draft::array();
            std::ranges::transform(tunable.values, std::back_inserter(values), draft_of);
            replacements[tunable.name] = values.dump();
        }
        const std::string count = rewrite(size, replacements, space_.rules.formulas().axes);
        return type.lanes > 1 ? fmt::format("({}) * {}", count, type.lanes) : count;
    }

    void make_array(const Field& field, Type type, Draft& argument) {
        argument["type"] = to_string(type.element);
        argument["count"] = count_of(field.at("Size"), type);
        // Other tuners fill a WriteOnly vector too, and kernels come to rely on that.
        const Field* output = field.find("Output");
        const bool symbol = field.at("MemoryType").string() == "Symbol";
        const bool read_only = text_or(field, "AccessType", "") == "ReadOnly" &&
                               (output == nullptr || output->scalar() == Scalar(0));
        argument["access"] = read_only || symbol ? "read" : "read_write";
        const std::string fill = text_or(field, "FillType", "Constant");
        const Field* value = field.find("FillValue");
        if (fill == "Constant") {
            argument["fill"]["formula"] = value != nullptr ? value->formula() : "0";
        } else if (fill == "Random") {
            const bool bounded = value != nullptr && value->number() > 0;
            argument["fill"]["random"] = {0, bounded ? value->number() : 1};
        } else if (fill == "Generator") {
            argument["fill"]["formula"] = rewrite(field.at("DataSource"), {}, {"i"});
        } else {
            argument["fill"]["file"] = write_npy(field, argument);
        }
    }

    /// Kernel Tuner passes such a vector as an argument, and also copies it to the symbol of its
    /// name. A kernel may read either, so both get the same data.
    void make_constant(const Field& kind, Draft& argument) {
        if (kind.string() != "Constant") {
            kind.refuse(fmt::format("warpfit lacks {:.40} memory", kind.string()));
        }
        if (argument.contains("count")) {
            argument["access"] = "read";
        }
        if (translation_.spec["sources"].contains("opencl")) {
            return;
        }
        if (argument.contains("fill") && argument["fill"].contains("random")) {
            const double high = argument["fill"]["random"][1];
            argument["fill"] = {
                {"formula", fmt::format("(i + 1) * 618034 % 1000003 / 1000003 * {}", high)}};
        }
        arguments_.push_back(argument);
        arguments_.back()["name"] = argument["name"].get<std::string>() + "_argument";
        argument["memory"] = "constant";
    }

    std::string read_raw(const Field& source, std::int64_t size) const {
        const std::filesystem::path file = folder_ / source.string();
        std::string bytes = source.blame([&] { return read_file(file, max_data_bytes); });
        if (std::ssize(bytes) != size) {
            source.refuse(fmt::format("{} has {} bytes, and the vector {}", source.string(),
                                      bytes.size(), size));
        }
        return bytes;
    }

    std::string write_npy(const Field& field, const Draft& array) {
        const ElementType type = parse_element_type(array["type"].get<std::string>());
        std::vector<Value> values;
        for (const std::string& axis : space_.rules.formulas().axes) {
            values.emplace_back(space_.sizes.at(axis));
        }
        const std::int64_t count =
            Expression::parse(array["count"].get<std::string>(), space_.rules.names())
                .integer(values);
        const auto width = static_cast<std::int64_t>(size_of(type));
        if (count < 1 || count > max_data_bytes / width) {
            field.refuse("data from a file, or for a reference, is limited to 256 MiB");
        }
        std::string bytes = npy_header(type, count);
        const std::string& fill = field.at("FillType").string();
        const bool computable =
            is_integer(type) || type == ElementType::float32 || type == ElementType::float64;
        if (fill == "BinaryRaw") {
            bytes += read_raw(field.at("DataSource"), count * width);
        } else if ((fill == "Constant" || fill == "Generator") && computable) {
            const Field& source = field.at(fill == "Constant" ? "FillValue" : "DataSource");
            const Expression formula = source.expression({"i"});
            for (Value i = 0; i.integer < count; ++i.integer) {
                append_element(bytes, type, source.blame([&] { return formula.real({&i, 1}); }));
            }
        } else {
            field.at("FillType")
                .refuse(fmt::format("warpfit lacks {:.40} data here; use BinaryRaw", fill));
        }
        std::string name = fmt::format("t1-data-{}.npy", translation_.files.size());
        translation_.files[name] = std::move(bytes);
        return name;
    }

    const Spec& space_;
    std::filesystem::path folder_;
    Translation& translation_;
    Draft& arguments_;
    bool has_local_ = false;
};

}  // namespace

void translate_arguments(const Field& kernel, const Spec& space,
                         const std::filesystem::path& folder, Translation& translation) {
    if (kernel.at("Arguments").items().empty()) {
        kernel.at("Arguments").refuse("the list is empty, so the kernel has no output to check");
    }
    ArgumentTranslator translator(space, folder, translation);
    for (const Field& argument : kernel.at("Arguments").items()) {
        translator.add(argument);
    }
    if (const Field* references = kernel.find("ReferenceArguments")) {
        for (const Field& reference : references->items()) {
            translator.add_reference(reference);
        }
    }
}

}  // namespace warpfit::t1
