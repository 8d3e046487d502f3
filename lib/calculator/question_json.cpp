#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include "base/error.hpp"
#include "base/text.hpp"
#include "calculator/calculator_json.hpp"
#include "occupancy/gpus.hpp"

namespace warpfit::calculator {
namespace {

constexpr std::int64_t max_amount = 1 << 30;
constexpr std::array resource_fields = {"registers",        "static_shared", "spill_bytes",
                                        "barriers",         "max_threads",   "required_block",
                                        "required_cluster", "sgprs",         "agprs",
                                        "wave_size",        "cu_mode"};

std::vector<std::string> texts(const Field& fields, const std::string& name) {
    if (const Field* value = fields.find(name);
        value != nullptr && value->is(Field::Kind::string)) {
        return {value->string()};
    }
    std::vector<std::string> all;
    for (const Field& item : fields.items_at(name, 32)) {
        if (!item.is(Field::Kind::string)) {
            fields.refuse(name, "must be a string or a list of strings");
        }
        all.push_back(item.string());
    }
    return all;
}

/// Reads `256`, `"16x16"` or `[16, 16]`.
std::optional<Dim3> dim_at(const Field& fields, const std::string& name) {
    const Field* value = fields.find(name);
    if (value == nullptr) {
        return std::nullopt;
    }
    std::string text = lower_case(value->is(Field::Kind::string) ? value->string() : value->json());
    std::erase_if(text, [](char letter) { return letter == '[' || letter == ']'; });
    for (const std::string_view times : {",", "*", "\u00d7"}) {
        for (auto at = text.find(times); at != std::string::npos; at = text.find(times, at)) {
            text.replace(at, times.size(), "x");
        }
    }
    const auto parts = split(text, 'x');
    Dim3 dim;
    const std::array axes = {&dim.x, &dim.y, &dim.z};
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const std::string_view part = trim(parts[index]);
        std::int32_t extent = 0;
        const auto parsed = std::from_chars(part.data(), part.data() + part.size(), extent);
        // A leading zero tells `1,024` from two axes.
        if (index >= axes.size() || extent < 1 || parsed.ptr != part.data() + part.size() ||
            (index > 0 && part.starts_with('0'))) {
            fields.refuse(name, "must be one to three positive whole numbers, as in 256 or 16x16");
        }
        *axes.at(index) = extent;
    }
    return dim;
}

/// Reads `49152`, `"48K"`, `"47.5 KiB"` or `"0xc000"`. As in CUDA's documents, a KB is 1,024 bytes.
std::optional<std::int64_t> bytes_at(const Field& fields, const std::string& name) {
    const Field* value = fields.find(name);
    if (value == nullptr || !value->is(Field::Kind::string)) {
        return fields.integer_at(name, 0, max_amount);
    }
    const std::string text = lower_case(trim(value->string()));
    const bool hex = text.starts_with("0x");
    const char* const end = text.data() + text.size();
    double number = -1;
    const auto parsed = std::from_chars(text.data() + (hex ? 2 : 0), end, number,
                                        hex ? std::chars_format::hex : std::chars_format::general);
    const std::string_view unit = trim({parsed.ptr, end});
    const bool kib = unit == "k" || unit == "kb" || unit == "kib";
    const double bytes = kib ? number * 1024 : number;
    if (!(kib || unit.empty() || unit == "b") || !(bytes >= 0 && bytes <= max_amount) ||
        bytes != std::floor(bytes)) {
        fields.refuse(name, "must be a whole number of bytes up to 1 GiB, as in 49152 or 48K");
    }
    return static_cast<std::int64_t>(bytes);
}

Target architecture_target(std::string_view name) {
    const Architecture& arch = parse_architecture(name);
    const std::string spelt = lower_case(trim(name));
    if (spelt.starts_with(arch.name)) {
        return {.arch = &arch, .suffix = spelt.substr(arch.name.size())};
    }
    return {.arch = &arch, .suffix = spelt.ends_with('a') ? "a" : ""};
}

Target gpu_target(std::string_view name) {
    const Gpu& gpu = parse_gpu(name);
    return {&parse_architecture(gpu.architecture), std::string(gpu.name), gpu.sm_count};
}

std::vector<Target> read_targets(const Field& fields) {
    std::vector<Target> targets;
    for (const auto& [field, read] :
         {std::pair("arch", &architecture_target), std::pair("gpu", &gpu_target)}) {
        for (const std::string& names : texts(fields, field)) {
            std::ranges::transform(split(names, ','), std::back_inserter(targets), read);
        }
    }
    if (targets.size() > 32) {
        fields.refuse("arch", "at most 32 architectures and GPUs can be compared");
    }
    return targets;
}

KernelResources read_numbers(const Field& fields) {
    const auto amount = [&](const char* name) {
        return static_cast<int>(fields.integer_at(name, 0, max_amount / 2).value_or(0));
    };
    if (fields.find("registers") == nullptr) {
        fields.refuse("registers", "give the kernel's registers per thread, or a file to read");
    }
    const int wave_size = amount("wave_size");
    if (wave_size != 0 && wave_size != 32 && wave_size != 64) {
        fields.refuse("wave_size", "must be 32 or 64");
    }
    return {.registers = amount("registers"),
            .static_shared = bytes_at(fields, "static_shared").value_or(0),
            .spill_bytes = bytes_at(fields, "spill_bytes").value_or(0),
            .barriers = amount("barriers"),
            .max_threads = amount("max_threads"),
            .required_block = dim_at(fields, "required_block").value_or(Dim3{0, 0, 0}),
            .required_cluster = dim_at(fields, "required_cluster").value_or(Dim3{0, 0, 0}),
            .sgprs = amount("sgprs"),
            .agprs = amount("agprs"),
            .wave_size = wave_size,
            .cu_mode = fields.boolean_at("cu_mode")};
}

}  // namespace

Target parse_target(std::string_view name) {
    const std::string spelt = lower_case(trim(name));
    const bool is_architecture =
        find_architecture(name) != nullptr || spelt.starts_with("sm_") || spelt.starts_with("gfx");
    return is_architecture ? architecture_target(name) : gpu_target(name);
}

std::vector<std::string> question_fields() {
    std::vector<std::string> names = {
        "arch", "gpu",     "sm_count",       "kernel",        "block",
        "grid", "cluster", "dynamic_shared", "carveout",      "max_dynamic_shared",
        "fuse", "curves",  "exclude",        "spills_unknown"};
    names.insert(names.end(), resource_fields.begin(), resource_fields.end());
    return names;
}

Question read_question(const Field& fields, bool has_file) {
    Question question{
        .targets = read_targets(fields),
        .sm_count = static_cast<int>(fields.integer_at("sm_count", 1, 1 << 16).value_or(0)),
        .filters = texts(fields, "kernel"),
        .exclusions = texts(fields, "exclude"),
        .max_dynamic_shared = bytes_at(fields, "max_dynamic_shared"),
        .fuse = fields.boolean_at("fuse"),
        .curves = fields.boolean_at("curves")};
    Launch& launch = question.launch;
    question.has_block = fields.find("block") != nullptr;
    question.has_grid = fields.find("grid") != nullptr;
    launch.block = dim_at(fields, "block").value_or(Dim3{});
    launch.grid = dim_at(fields, "grid").value_or(Dim3{});
    launch.cluster = dim_at(fields, "cluster").value_or(Dim3{});
    launch.shared_bytes = bytes_at(fields, "dynamic_shared").value_or(0);
    launch.carveout_percent = static_cast<int>(fields.integer_at("carveout", -1, 100).value_or(-1));
    if (!has_file) {
        question.numbers = read_numbers(fields);
        question.spills_unknown = fields.boolean_at("spills_unknown");
    }
    for (const char* name : resource_fields) {
        if (has_file && fields.find(name) != nullptr) {
            fields.refuse(name, "is read from the file; give either numbers or a file");
        }
    }
    return question;
}

}  // namespace warpfit::calculator
