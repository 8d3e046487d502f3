#include "baseline/baseline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/files.hpp"
#include "base/text.hpp"
#include "baseline/regression.hpp"
#include "protocol/core_json.hpp"
#include "protocol/field.hpp"

namespace warpfit {
namespace {

constexpr std::int64_t baseline_format = 1;
constexpr std::uint64_t max_baseline_bytes = 16 << 20;
constexpr std::size_t max_baseline_entries = 20'000;

using EntryKey = std::tuple<std::string, std::string, Size>;

EntryKey key_of(const BaselineEntry& entry) { return {entry.kernel, entry.device, entry.size}; }

double number_within(const Field& entry, const char* name, double low, double high) {
    const double number = entry.at(name).number();
    if (!(number >= low && number <= high)) {
        entry.refuse(name, fmt::format("must be from {:g} to {:g}", low, high));
    }
    return number;
}

BaselineTime read_time(const Field& entry) {
    const Field& timer = entry.at("timer");
    const Field& cache = entry.at("cache");
    return {number_within(entry, "time_us", 1e-6, 1e12),
            number_within(entry, "noise_percent", 0, 1e6) / 100,
            timer.blame([&] { return parse_timer(timer.string()); }),
            cache.blame([&] { return parse_cache_mode(cache.string()); })};
}

BaselineEntry read_baseline_entry(const Field& field) {
    field.allow_only({"kernel", "device", "size", "config", "time_us", "noise_percent", "timer",
                      "cache", "spill_bytes", "occupancy_percent"});
    BaselineEntry entry{field.at("kernel").string(), field.at("device").string()};
    if (entry.device.find('/') != std::string::npos) {
        entry.device =
            field.at("device").blame([&] { return parse_device_key(entry.device).key(); });
    }
    if (const Field* size = field.find("size")) {
        entry.size = read_size(*size);
    }
    if (const Field* config = field.find("config")) {
        for (const Field& value : config->members()) {
            entry.config[value.key()] = value.scalar();
        }
    }
    if (field.find("time_us") != nullptr) {
        entry.time = read_time(field);
    }
    if (field.find("spill_bytes") != nullptr || field.find("occupancy_percent") != nullptr) {
        entry.resources = ResourceUse{field.at("spill_bytes").integer(0),
                                      number_within(field, "occupancy_percent", 0, 100) / 100};
    }
    return entry;
}

Baseline parse_baseline(std::string_view text) {
    const Field root = Field::parse(without_bom(text));
    if (root.find("warpfit_baseline") == nullptr) {
        throw InputError("not a baseline, as --save-baseline writes it");
    }
    if (root.at("warpfit_baseline").integer() != baseline_format) {
        root.refuse("warpfit_baseline",
                    fmt::format("this warpfit reads version {}", baseline_format));
    }
    root.allow_only({"warpfit_baseline", "entries"});
    Baseline baseline;
    std::set<EntryKey> seen;
    for (const Field& field : root.items_at("entries", max_baseline_entries)) {
        if (!seen.insert(key_of(baseline.emplace_back(read_baseline_entry(field)))).second) {
            field.refuse("an earlier entry has the same kernel, device and size");
        }
    }
    return baseline;
}

std::string entry_line(const BaselineEntry& entry) {
    std::string line = fmt::format(R"({{"kernel": {}, "device": {})", dump_json(entry.kernel),
                                   dump_json(entry.device));
    if (!entry.size.empty()) {
        line += R"(, "size": )" + dump_json(to_string(entry.size));
    }
    if (!entry.config.empty()) {
        line += R"(, "config": )" + dump_json(entry.config);
    }
    if (const auto& time = entry.time) {
        line += fmt::format(
            R"(, "time_us": {:.4g}, "noise_percent": {:.0f}, "timer": "{}", "cache": "{}")",
            time->time_us, 100 * time->noise, to_string(time->timer), to_string(time->cache));
    }
    if (const auto& used = entry.resources) {
        line += fmt::format(R"(, "spill_bytes": {}, "occupancy_percent": {:.4g})",
                            used->spill_bytes, 100 * used->occupancy);
    }
    return line + '}';
}

bool differs_only_by_noise(const BaselineEntry& old, BaselineEntry fresh) {
    if (old.time && fresh.time && same_timing(*old.time, *fresh.time) &&
        fresh.time->time_us <= noise_limit_us(*old.time, old.device) &&
        old.time->time_us <= noise_limit_us(*fresh.time, old.device)) {
        fresh.time = old.time;
    }
    return entry_line(old) == entry_line(fresh);
}

}  // namespace

Baseline read_baseline(const std::filesystem::path& file) {
    const std::string text = read_file(file, max_baseline_bytes);
    try {
        return parse_baseline(text);
    } catch (const InputError& error) {
        throw InputError(file.string() + ": " + error.what());
    }
}

const BaselineEntry* find_entry(const Baseline& baseline, const std::string& kernel,
                                const std::string& device, const Size& size) {
    const auto found = std::ranges::find_if(baseline, [&](const BaselineEntry& entry) {
        return entry.kernel == kernel && entry.device == device && entry.size == size;
    });
    return found == baseline.end() ? nullptr : &*found;
}

void save_baseline(const std::filesystem::path& file, const Baseline& entries, OtherSizes others) {
    std::map<EntryKey, BaselineEntry> saved;
    std::set<std::pair<std::string, std::string>> measured;
    for (const BaselineEntry& entry : entries) {
        saved.emplace(key_of(entry), entry);
        measured.emplace(entry.kernel, entry.device);
    }
    std::error_code absent;
    const bool has_entries = std::filesystem::file_size(file, absent) > 0 && !absent;
    for (const BaselineEntry& old : has_entries ? read_baseline(file) : Baseline()) {
        const auto fresh = saved.find(key_of(old));
        if (fresh != saved.end()
                ? differs_only_by_noise(old, fresh->second)
                : others == OtherSizes::keep || !measured.contains({old.kernel, old.device})) {
            saved.insert_or_assign(key_of(old), old);
        }
    }
    std::vector<std::string> lines;
    lines.reserve(saved.size());
    for (const auto& [key, entry] : saved) {
        lines.push_back(entry_line(entry));
    }
    const std::string text = fmt::format("{{\"warpfit_baseline\": {}, \"entries\": [\n{}\n]}}\n",
                                         baseline_format, fmt::join(lines, ",\n"));
    try {
        parse_baseline(text);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: not written, since it could not be read again: {}",
                                     file.string(), error.what()));
    }
    write_file(file, text);
}

}  // namespace warpfit
