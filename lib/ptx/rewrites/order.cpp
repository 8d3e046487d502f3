// `order`: blocks run down columns of the grid instead of along its rows. The device starts blocks
// in the order of their ids, x first, so those that run together then cover a patch, and find more
// of their neighbours' data in the L2 cache.

#include "ptx/rewrites/rewrites.hpp"

namespace warpfit::ptx {

void check_order(const Analysis& analysis) { refuse_for(analysis.sharing.blocks); }

void order_blocks(Program& program, const Variant& variant) {
    Code code(program);
    const std::string full_width = std::to_string(variant.column_width);
    const std::string grid_width = code.copy_of("%nctaid.x");
    const std::string index =
        code.value("mad.lo.u32", {code.copy_of("%ctaid.y"), grid_width, code.copy_of("%ctaid.x")});
    const std::string per_column =
        code.value("mul.lo.u32", {code.copy_of("%nctaid.y"), full_width});
    const std::string column = code.value("div.u32", {index, per_column});
    const std::string in_column =
        code.value("sub.u32", {index, code.value("mul.lo.u32", {column, per_column})});
    const std::string left = code.value("mul.lo.u32", {column, full_width});
    // The last column is narrower if the grid's width is no multiple of the columns'.
    const std::string width =
        code.value("min.u32", {code.value("sub.u32", {grid_width, left}), full_width});
    const std::string y = code.value("div.u32", {in_column, width});
    const std::string in_row =
        code.value("sub.u32", {in_column, code.value("mul.lo.u32", {y, width})});
    const std::string x = code.value("add.u32", {left, in_row});
    substitute(program.kernel.body, {{"%ctaid.x", x}, {"%ctaid.y", y}});
    code.add(std::move(program.kernel.body));
    program.kernel.body = code.take();
}

}  // namespace warpfit::ptx
