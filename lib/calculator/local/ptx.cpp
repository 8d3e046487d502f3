#include "calculator_local/ptx.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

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

MachineCode assemble(CompileWorker& worker, const std::string& ptx, const std::string& target) {
    const std::string name = "its PTX";
    Compiled compiled = worker
                            .build({.target = {Backend::cuda, target},
                                    .file = name,
                                    .files = {{name, ptx}},
                                    .prebuilt = true})
                            .compiled;
    if (!compiled.variant) {
        throw InputError(compiled.log);
    }
    return {std::move(compiled.variant->binary), "ptxas", std::move(compiled.log)};
}

}  // namespace warpfit::calculator
