#include "binary/line_pairs.hpp"

#include <algorithm>
#include <ranges>

namespace warpfit::binary {

void take_larger(KernelResources& figures, const KernelResources& other) {
    figures.registers = std::max(figures.registers, other.registers);
    figures.static_shared = std::max(figures.static_shared, other.static_shared);
    figures.local_bytes = std::max(figures.local_bytes, other.local_bytes);
    figures.spill_bytes = std::max(figures.spill_bytes, other.spill_bytes);
    figures.barriers = std::max(figures.barriers, other.barriers);
}

void LinePairs::name(std::size_t function) {
    waiting_.push_back(lines_.size());
    lines_.push_back({.function = function});
}

std::size_t LinePairs::give(const KernelResources& figures) {
    // Taking the latest keeps one lost line from shifting the figures of all later functions.
    const std::size_t named = waiting_.back();
    waiting_.pop_back();
    lines_[named].answered = true;
    lines_.emplace_back().figures = figures;
    return lines_[named].function;
}

std::map<std::size_t, LinePairs::Figures> LinePairs::resolve() const {
    // A function's figures are in one of the lines from its name to where no function waits.
    std::map<std::size_t, Figures> found;
    Figures later;
    std::size_t unclaimed = 0;
    for (const Line& line : std::views::reverse(lines_)) {
        if (line.answered) {
            found[line.function] = later;
            --unclaimed;
        } else if (line.figures && unclaimed++ == 0) {
            later = {*line.figures};
        } else if (line.figures) {
            later.certain = later.certain && later.largest == *line.figures;
            take_larger(later.largest, *line.figures);
        }
    }
    return found;
}

}  // namespace warpfit::binary
