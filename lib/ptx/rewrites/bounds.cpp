// `bounds`: what `__launch_bounds__` does. ptxas gives each thread as many registers as let
// `.minnctapersm` blocks of `.maxntid` threads share a multiprocessor.

#include <fmt/format.h>

#include "base/text.hpp"
#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {
namespace {

Extent extent_of(const Directive& directive) {
    Extent extent{1, 1, 1};
    const std::vector<std::string_view> sizes = split(directive.text, ',');
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const auto size = parse_integer(trim(sizes[axis]));
        if (axis >= extent.size() || !size || *size < 1 || *size > 65535) {
            throw Refusal(fmt::format("the analysis does not know .{} {:.40}", directive.name,
                                      directive.text));
        }
        extent[axis] = static_cast<std::uint32_t>(*size);
    }
    return extent;
}

}  // namespace

void read_block_limits(const Function& kernel, LaunchRule& rule) {
    for (const Directive& directive : kernel.directives) {
        const std::string& name = directive.name;
        if (name == "maxntid") {
            rule.max_threads = static_cast<std::uint32_t>(
                std::min<std::uint64_t>(rule.max_threads, volume(extent_of(directive))));
        } else if (name == "reqntid") {
            rule.required_block = extent_of(directive);
        } else if (name != "minnctapersm" && name != "maxnctapersm" && name != "maxnreg" &&
                   name != "pragma" && name != "explicitcluster" && name != "reqnctapercluster" &&
                   name != "maxclusterrank") {
            throw Refusal(fmt::format("the analysis does not know .{:.80}", name));
        }
    }
}

void set_bounds(Program& program, const Variant& variant) {
    const bool reshapes = variant.uses(Rewrite::reshape);
    if (!reshapes && !variant.uses(Rewrite::bounds)) {
        return;
    }
    std::vector<Directive>& directives = program.kernel.directives;
    std::erase_if(directives, [&](const Directive& directive) {
        const std::string& name = directive.name;
        return name == "maxntid" || name == "minnctapersm" || name == "maxnctapersm" ||
               name == "maxnreg" || (name == "reqntid" && reshapes);
    });
    // A new block always gets its bound, or it might not fit the registers that ptxas chooses.
    // `.reqntid` is a bound too, and PTX forbids having both.
    if (!program.kernel.directive("reqntid")) {
        const std::uint64_t threads = variant.max_threads != 0
                                          ? variant.max_threads
                                          : volume(reshapes ? variant.block : variant.fixed_block);
        directives.push_back({"maxntid", std::to_string(threads)});
    }
    if (variant.min_blocks != 0) {
        directives.push_back({"minnctapersm", std::to_string(variant.min_blocks)});
    }
}

}  // namespace warpfit::ptx
