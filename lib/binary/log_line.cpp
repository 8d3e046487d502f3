#include "binary/log_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpfit::binary {
namespace {

bool has_any(std::string_view line, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return line.find(part) != line.npos; });
}

/// The number just before `unit`, as in `4000 bytes smem`.
std::optional<int> number_before(std::string_view line, std::string_view unit) {
    const std::size_t end = line.find(unit);
    if (end == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view before = line.substr(0, end);
    const std::size_t start = before.find_last_not_of("0123456789") + 1;
    int number = 0;
    const auto parsed = std::from_chars(line.data() + start, line.data() + end, number);
    if (parsed.ec == std::errc::result_out_of_range) {
        throw InputError("the number before \"" + std::string(trim(unit)) + "\" is too large");
    }
    return parsed.ec == std::errc{} ? std::optional(number) : std::nullopt;
}

/// The word after `prefix`, up to a quote, a bracket or a space.
std::string_view word_after(std::string_view line, std::string_view prefix) {
    const std::size_t start = line.find(prefix);
    if (start == std::string_view::npos) {
        return {};
    }
    line.remove_prefix(start + prefix.size());
    return line.substr(0, line.find_first_of("') \t\r"));
}

/// Reads `ptxas warning : TEXT` and `ptxas k.ptx, line 31; warning : TEXT`.
std::optional<LogLine> read_warning(std::string_view line) {
    const std::size_t start = std::min(line.find("ptxas "), line.find("nvlink "));
    if (start == std::string_view::npos) {
        return std::nullopt;
    }
    for (const std::string_view level : {" warning ", " error ", " fatal "}) {
        const std::size_t at = line.find(level, start);
        const std::string_view rest = at == line.npos ? "" : trim(line.substr(at + level.size()));
        if (rest.starts_with(": ")) {
            const std::string_view text = rest.substr(2, 2000);
            const std::string_view quoted = word_after(text, "function '");
            return LogLine{.kind = LogLine::Kind::warning,
                           .symbol = quoted.empty() ? word_after(text, "entry ") : quoted,
                           .text = fmt::format("{} {}: {}", word_after(line.substr(start), ""),
                                               trim(level), text)};
        }
    }
    return std::nullopt;
}

bool ends_in_a_unit(std::string_view line) {
    return has_any(line.substr(line.rfind(',') + 1),
                   {"registers", "barriers", "mem", "stack", "textures", "surfaces", "samplers"});
}

LogLine read_usage(std::string_view line, int registers) {
    using Kind = LogLine::Kind;
    const bool linked = !has_any(line, {"Used "});
    const auto stack = number_before(line, linked ? " stack" : " bytes cumulative stack");
    if (linked && !(stack && has_any(line, {"used "}))) {
        return {};
    }
    return {.kind = linked ? Kind::linked_usage : Kind::usage,
            .figures = {.registers = registers,
                        .static_shared = number_before(line, " bytes smem").value_or(0),
                        .local_bytes = stack.value_or(0)}};
}

/// nvlink prints whatever its variable held before for a kernel that has no barriers.
int barriers_of(std::string_view line) {
    try {
        return number_before(line, " barriers").value_or(0);
    } catch (const InputError&) {
        return 0;
    }
}

}  // namespace

LogLine read_log_line(std::string_view line, bool may_be_cut) {
    using Kind = LogLine::Kind;
    if (auto warning = read_warning(line)) {
        return *warning;
    }
    if (const auto name = word_after(line, "Compiling entry function '"); !name.empty()) {
        return {Kind::entry, name, word_after(line, "' for '")};
    }
    if (const auto name = word_after(line, "Function properties for '"); !name.empty()) {
        return {Kind::linked_properties, name, word_after(line, "(target: ")};
    }
    if (const auto name = word_after(line, "Function properties for "); !name.empty()) {
        return {Kind::properties, name};
    }
    if (const auto spills = number_before(line, " bytes spill stores");
        spills && has_any(line, {" bytes stack frame"})) {
        return {.kind = Kind::frame,
                .figures = {.local_bytes = number_before(line, " bytes stack frame").value_or(0),
                            .spill_bytes = *spills}};
    }
    if (const auto registers = number_before(line, " registers");
        registers && (!may_be_cut || ends_in_a_unit(line))) {
        LogLine usage = read_usage(line, *registers);
        usage.figures.barriers = barriers_of(line);
        return usage;
    }
    if (has_any(line, {" bytes gmem"})) {
        return {Kind::module};
    }
    if (has_any(line, {"Compile time = "})) {
        return {Kind::compile_time};
    }
    const bool separate = has_any(
        line, {"-rdc=true", "-rdc true", "-relocatable-device-code=true", " -dc ", " --device-c "});
    return {separate ? Kind::separate_compilation : Kind::other};
}

}  // namespace warpfit::binary
