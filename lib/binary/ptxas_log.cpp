#include <charconv>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/readers.hpp"

namespace warpfit::binary {
namespace {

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

/// The word after `prefix`, up to a quote or a space.
std::string_view word_after(std::string_view line, std::string_view prefix) {
    const std::size_t start = line.find(prefix);
    if (start == std::string_view::npos) {
        return {};
    }
    line.remove_prefix(start + prefix.size());
    return line.substr(0, line.find_first_of("' \t\r"));
}

/// A log that is copied from a web page may have no-break spaces.
std::string with_plain_spaces(std::string_view text) {
    constexpr std::string_view no_break = "\u00a0";
    std::string plain;
    for (std::size_t at = text.find(no_break); at != text.npos; at = text.find(no_break)) {
        plain.append(text.substr(0, at)).push_back(' ');
        text.remove_prefix(at + no_break.size());
    }
    return plain.append(text);
}

}  // namespace

// Lines are searched and not matched, since build tools put their own prefixes before them.
std::vector<CompiledKernel> read_ptxas_log(std::string_view text) {
    std::vector<CompiledKernel> kernels;
    CompiledKernel current;
    std::string_view described;  // Whose stack frame comes next: maybe a device function's.
    const std::string plain = with_plain_spaces(text);
    for (const std::string_view line : split(plain, '\n')) {
        KernelResources& resources = current.resources;
        if (const auto entry = word_after(line, "Compiling entry function '"); !entry.empty()) {
            current = {.symbol = std::string(entry),
                       .target = std::string(word_after(line, "' for '"))};
        } else if (const auto name = word_after(line, "Function properties for "); !name.empty()) {
            described = name;
        } else if (const auto frame = number_before(line, " bytes stack frame")) {
            if (current.symbol.empty() || current.symbol == described) {
                resources.local_bytes = *frame;
                resources.spill_bytes = number_before(line, " bytes spill stores").value_or(0);
            }
        } else if (const auto registers = number_before(line, " registers");
                   registers && line.find("Used ") != std::string_view::npos) {
            resources.registers = *registers;
            resources.barriers = number_before(line, " barriers").value_or(0);
            resources.static_shared = number_before(line, " bytes smem").value_or(0);
            resources.local_bytes =
                number_before(line, " bytes cumulative stack").value_or(resources.local_bytes);
            if (current.symbol.empty()) {
                current.symbol = described.empty() ? "kernel" : described;
            }
            kernels.push_back(std::exchange(current, {}));
            described = {};
        }
    }
    return kernels;
}

}  // namespace warpfit::binary
