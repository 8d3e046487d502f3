#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "calculator/calculator_json.hpp"
#include "occupancy/gpus.hpp"

namespace warpfit::calculator {
namespace {

constexpr std::int64_t max_amount = 1 << 30;
constexpr std::array resource_fields = {"registers", "static_shared", "barriers",  "max_threads",
                                        "sgprs",     "agprs",         "wave_size", "cu_mode"};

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

/// Reads `256`, `"16x16"` or `[16, 16]` into `dim`, and says whether the field is there.
bool read_dim(const Field& fields, const std::string& name, Dim3& dim) {
    const Field* value = fields.find(name);
    if (value == nullptr) {
        return false;
    }
    std::string text = lower_case(value->is(Field::Kind::string) ? value->string() : value->json());
    std::erase_if(text, [](char letter) { return letter == '[' || letter == ']'; });
    std::ranges::replace(text, ',', 'x');
    const auto parts = split(text, 'x');
    const std::array axes = {&dim.x, &dim.y, &dim.z};
    for (std::size_t index = 0; index < std::max<std::size_t>(parts.size(), 1); ++index) {
        const std::string_view part = index < parts.size() ? trim(parts[index]) : "";
        std::int32_t extent = 0;
        const auto parsed = std::from_chars(part.data(), part.data() + part.size(), extent);
        if (index >= axes.size() || extent < 1 || parsed.ptr != part.data() + part.size()) {
            fields.refuse(name, "must be one to three positive whole numbers, as in 256 or 16x16");
        }
        *axes.at(index) = extent;
    }
    return true;
}

std::vector<Target> read_targets(const Field& fields) {
    std::vector<Target> targets;
    for (const std::string& names : texts(fields, "arch")) {
        for (const std::string_view name : split(names, ',')) {
            const Architecture& arch = parse_architecture(name);
            const std::string spelt = lower_case(trim(name));
            targets.push_back(
                {.arch = &arch,
                 .suffix = spelt.starts_with(arch.name) ? spelt.substr(arch.name.size()) : ""});
        }
    }
    for (const std::string& names : texts(fields, "gpu")) {
        for (const std::string_view name : split(names, ',')) {
            const Gpu& gpu = parse_gpu(name);
            targets.push_back(
                {&parse_architecture(gpu.architecture), std::string(gpu.name), gpu.sm_count});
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
            .static_shared = amount("static_shared"),
            .barriers = amount("barriers"),
            .max_threads = amount("max_threads"),
            .sgprs = amount("sgprs"),
            .agprs = amount("agprs"),
            .wave_size = wave_size,
            .cu_mode = fields.boolean_at("cu_mode")};
}

}  // namespace

std::vector<std::string> question_fields() {
    std::vector<std::string> names = {
        "arch",           "gpu",      "sm_count",           "kernel", "block", "grid", "cluster",
        "dynamic_shared", "carveout", "max_dynamic_shared", "fuse",   "curves"};
    names.insert(names.end(), resource_fields.begin(), resource_fields.end());
    return names;
}

Question read_question(const Field& fields, bool has_file) {
    Question question{
        .targets = read_targets(fields),
        .sm_count = static_cast<int>(fields.integer_at("sm_count", 1, 1 << 16).value_or(0)),
        .filters = texts(fields, "kernel"),
        .max_dynamic_shared = fields.integer_at("max_dynamic_shared", 0, max_amount),
        .fuse = fields.boolean_at("fuse"),
        .curves = fields.boolean_at("curves")};
    Launch& launch = question.launch;
    question.has_block = read_dim(fields, "block", launch.block);
    question.has_grid = read_dim(fields, "grid", launch.grid);
    read_dim(fields, "cluster", launch.cluster);
    launch.shared_bytes = fields.integer_at("dynamic_shared", 0, max_amount).value_or(0);
    launch.carveout_percent = static_cast<int>(fields.integer_at("carveout", -1, 100).value_or(-1));
    if (!has_file) {
        question.numbers = read_numbers(fields);
    }
    for (const char* name : resource_fields) {
        if (has_file && fields.find(name) != nullptr) {
            fields.refuse(name, "is read from the file; give either numbers or a file");
        }
    }
    return question;
}

}  // namespace warpfit::calculator
