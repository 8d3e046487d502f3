#include "calculator_local/ptx.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "calculator_local/toolkit_programs.hpp"

namespace warpfit::calculator {
namespace {

/// What stands between a kernel's name and its body, without the directives that bounds replace.
std::string without_limits(std::string head) {
    for (const char* directive : {".maxntid", ".reqntid", ".minnctapersm", ".maxnreg"}) {
        if (const auto start = head.find(directive); start != std::string::npos) {
            head.erase(start, head.find('.', start + 1) - start);
        }
    }
    return head;
}

}  // namespace

std::string ptx_target(std::string_view ptx) {
    const auto start = ptx.find("sm_", ptx.find(".target"));
    if (start == std::string_view::npos) {
        throw InputError("the PTX has no .target");
    }
    return std::string(ptx.substr(start, ptx.find_first_of(", \t\r\n/", start) - start));
}

std::string with_launch_bounds(std::string_view ptx, const LaunchBounds& bounds) {
    std::string edited;
    for (;;) {
        const auto entry = ptx.find(".entry");
        const auto body = ptx.find('{', entry);
        if (body == std::string_view::npos) {
            return edited.append(ptx);
        }
        edited += fmt::format("{}{}\n.maxntid {}\n.minnctapersm {}\n", ptx.substr(0, entry),
                              without_limits(std::string(ptx.substr(entry, body - entry))),
                              bounds.threads, bounds.residents);
        ptx.remove_prefix(body);
    }
}

std::string assemble(std::string_view ptx, const std::string& target) {
    const MemoryFile input(ptx);
    const auto result = run_toolkit_program("ptxas", {"-arch=" + target, input.path()});
    if (!result) {
        throw Failure("PTX needs ptxas, which was not found; set CUDA_HOME to a toolkit's folder");
    }
    if (!result->succeeded) {
        std::string log;
        for (std::string_view line : split(result->log, '\n')) {
            const std::string prefix = fmt::format("ptxas {}, ", input.path());
            line.remove_prefix(line.starts_with(prefix) ? prefix.size() : 0);
            log.append("\n").append(line);
        }
        throw InputError(fmt::format("it does not assemble for {}:{}", target, log));
    }
    return result->output;
}

}  // namespace warpfit::calculator
