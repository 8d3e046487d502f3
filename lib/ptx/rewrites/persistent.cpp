// `persistent`: a one-dimensional grid of a few waves of blocks takes the old blocks in turn, which
// saves starting each of them.

#include <fmt/format.h>

#include "ptx/analysis/divergence.hpp"
#include "ptx/analysis/instructions.hpp"
#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {
namespace {

/// Whether it can be left unfinished, or waits for only some of the block's threads.
bool may_outlast_block(const Instruction& instruction) {
    const Effect effect = effect_of(instruction);
    const std::size_t operands_without_count = instruction.has("red") ? 3 : 1;
    return effect == Effect::asynchronous ||
           (effect == Effect::barrier &&
            (instruction.has("arrive") || instruction.operands.size() != operands_without_count));
}

/// Sets the old block's ids from its index, and skips the divisions within the grid's first row.
Substitutes block_ids(Program& program, Code& code, const std::string& index,
                      const std::array<std::string, 3>& sizes) {
    const std::string x = code.copy_of(index);
    const std::string y = code.copy_of("0");
    const std::string z = code.copy_of("0");
    const std::string known = program.new_name();
    code.add(fmt::format("@{} bra {};", code.value("setp.lt.u32", {index, sizes[0]}), known));
    const std::string row = code.value("div.u32", {index, sizes[0]});
    code.add(
        fmt::format("sub.u32 {}, {}, {};", x, index, code.value("mul.lo.u32", {row, sizes[0]})));
    code.add(fmt::format("div.u32 {}, {}, {};", z, row, sizes[1]));
    code.add(fmt::format("sub.u32 {}, {}, {};", y, row, code.value("mul.lo.u32", {z, sizes[1]})));
    code.add_label(known);
    return {{"%ctaid.x", x},         {"%ctaid.y", y},         {"%ctaid.z", z},
            {"%nctaid.x", sizes[0]}, {"%nctaid.y", sizes[1]}, {"%nctaid.z", sizes[2]}};
}

}  // namespace

void check_persistent(const Analysis& analysis, Effort& effort) {
    const Program& program = analysis.program;
    refuse_for(analysis.sharing.blocks);
    for_each_instruction(program.kernel.body, [](const Instruction& instruction) {
        if (may_outlast_block(instruction)) {
            throw Refusal(fmt::format("it synchronises in a way that may outlast its block ({})",
                                      located(instruction)));
        }
    });
    // A thread that has exited counts as having arrived at every barrier and warp-wide instruction.
    // One that waits for its next block does not, so none may skip what others wait at.
    if (const Instruction* wait = find_divergent_wait(program, analysis.flow, effort)) {
        throw Refusal(
            fmt::format("some threads may skip or exit before a barrier or warp-wide "
                        "instruction at which others wait ({})",
                        located(*wait)));
    }
}

void make_persistent(Program& program, const Sharing& sharing, const GeometryParameter& geometry) {
    Code code(program);
    std::array<std::string, 3> sizes;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        sizes[axis] = geometry.read(code, GeometryParameter::coarse_grid, axis);
    }
    const std::string count =
        code.value("mul.lo.u32", {code.value("mul.lo.u32", {sizes[0], sizes[1]}), sizes[2]});
    const std::string stride = code.copy_of("%nctaid.x");
    const std::string index = code.copy_of("%ctaid.x");
    const std::string again = program.new_name();
    const std::string next = program.new_name();
    code.add_label(again);
    std::vector<Statement>& body = program.kernel.body;
    substitute(body, block_ids(program, code, index, sizes));
    continue_at(body, next);
    code.add(std::move(body));
    code.add_label(next);
    // The next block reuses the shared memory. Threads come here by different paths, for which
    // `bar.sync` would not do.
    if (!sharing.threads.empty()) {
        code.add("barrier.sync 0;");
    }
    code.add(fmt::format("add.u32 {0}, {0}, {1};", index, stride));
    code.add(fmt::format("@{} bra {}; ret;", code.value("setp.lt.u32", {index, count}), again));
    program.kernel.body = code.take();
}

}  // namespace warpfit::ptx
