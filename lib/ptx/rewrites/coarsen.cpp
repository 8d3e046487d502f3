// `coarsen`: a block does the work of several neighbouring blocks. Each thread keeps its place in
// the block, so accesses that were coalesced stay so.

#include <fmt/format.h>

#include "ptx/rewrites/interleave.hpp"
#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {

void check_coarsen(const Analysis& analysis) { check_reshape(analysis); }

void coarsen(Program& program, const Variant& variant, const GeometryParameter& geometry) {
    const std::string block_id = on_axis("%ctaid", variant.coarsen_axis);
    const std::string grid_size = on_axis("%nctaid", variant.coarsen_axis);
    const std::string factor = std::to_string(variant.coarsen);
    Code code(program);
    const std::string count =
        geometry.read(code, GeometryParameter::reshaped_grid, variant.coarsen_axis);
    const std::string first = code.value("mul.lo.u32", {code.copy_of(block_id), factor});
    if (variant.interleave) {
        std::vector<OldThread> threads;
        for (std::uint32_t i = 0; i < variant.coarsen; ++i) {
            const std::string block = code.value("add.u32", {first, std::to_string(i)});
            threads.push_back({.exists = code.value("setp.lt.u32", {block, count}),
                               .ids = {{block_id, block}, {grid_size, count}}});
        }
        interleave(program, std::move(threads), code);
    } else {
        const std::string end =
            code.value("min.u32", {code.value("add.u32", {first, factor}), count});
        const std::string block = code.copy_of(first);
        const std::string again = program.new_name();
        const std::string next = program.new_name();
        std::vector<Statement>& body = program.kernel.body;
        substitute(body, {{block_id, block}, {grid_size, count}});
        continue_at(body, next);
        code.add_label(again);
        code.add(std::move(body));
        code.add_label(next);
        code.add(fmt::format("add.u32 {0}, {0}, 1;", block));
        code.add(fmt::format("@{} bra {};", code.value("setp.lt.u32", {block, end}), again));
    }
    code.add("ret;");
    program.kernel.body = code.take();
}

}  // namespace warpfit::ptx
