#include "ptx/analysis/control_flow.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace warpfit::ptx {
namespace {

using Edges = std::vector<std::size_t> BasicBlock::*;
using BlockSet = std::unordered_set<std::size_t>;

bool ends_block(const Statement& statement) {
    const auto* instruction = std::get_if<Instruction>(&statement);
    return instruction && (instruction->opcode == "bra" || instruction->opcode == "brx" ||
                           instruction->opcode == "ret" ||
                           (instruction->opcode == "trap" && instruction->guard.empty()));
}

std::vector<BasicBlock> cut_into_blocks(const std::vector<Statement>& body) {
    std::vector<BasicBlock> blocks;
    for (std::size_t i = 0; i < body.size(); ++i) {
        if (i == 0 || std::holds_alternative<Label>(body[i]) || ends_block(body[i - 1])) {
            blocks.push_back({.begin = i});
        }
        blocks.back().end = i + 1;
    }
    blocks.push_back({.begin = body.size(), .end = body.size()});
    return blocks;
}

void connect(const Function& function, ControlFlow& flow, Effort& effort) {
    std::unordered_map<std::string_view, std::size_t> labels;
    std::unordered_map<std::string_view, const BranchTable*> tables;
    for (std::size_t i = 0; i < flow.exit(); ++i) {
        if (const auto* label = std::get_if<Label>(&function.body[flow.blocks[i].begin])) {
            labels[label->name] = i;
        }
    }
    for (const Statement& statement : function.body) {
        if (const auto* table = std::get_if<BranchTable>(&statement)) {
            tables[table->name] = table;
        }
    }
    const auto find = [](const auto& names, const std::string& name) {
        if (!names.contains(name)) {
            throw Refusal("it confuses a label with a table of labels");
        }
        return names.at(name);
    };
    for (std::size_t i = 0; i < flow.exit(); ++i) {
        std::vector<std::size_t>& successors = flow.blocks[i].successors;
        const Instruction* last = terminator(function, flow.blocks[i]);
        if (last && last->opcode == "bra") {
            successors.push_back(find(labels, last->operands[0].text));
        } else if (last && last->opcode == "brx") {
            for (const std::string& target : find(tables, last->operands[1].text)->targets) {
                successors.push_back(find(labels, target));
            }
        } else if (last && last->opcode != "trap") {
            successors.push_back(flow.exit());
        }
        if (!last || !last->guard.empty()) {
            successors.push_back(i + 1);
        }
        effort.spend(successors.size());
        for (const std::size_t successor : successors) {
            flow.blocks[successor].predecessors.push_back(i);
        }
    }
}

/// Walks depth first from `start` through the blocks in `unvisited`, which it takes out of that
/// set, and appends each to `finished` after those that it leads to.
void walk_blocks(const ControlFlow& flow, Edges edges, std::size_t start, BlockSet& unvisited,
                 std::vector<std::size_t>& finished) {
    std::vector<std::pair<std::size_t, std::size_t>> path;  // A block, and its next edge.
    if (unvisited.erase(start) != 0) {
        path.emplace_back(start, 0);
    }
    while (!path.empty()) {
        const auto [block, edge] = path.back();
        const std::vector<std::size_t>& targets = flow.blocks[block].*edges;
        if (edge == targets.size()) {
            finished.push_back(block);
            path.pop_back();
            continue;
        }
        ++path.back().second;
        if (unvisited.erase(targets[edge]) != 0) {
            path.emplace_back(targets[edge], 0);
        }
    }
}

std::vector<std::size_t> postorder(const ControlFlow& flow, Edges edges, std::size_t start) {
    BlockSet unvisited;
    for (std::size_t i = 0; i < flow.blocks.size(); ++i) {
        unvisited.insert(i);
    }
    std::vector<std::size_t> finished;
    walk_blocks(flow, edges, start, unvisited, finished);
    return finished;
}

/// Kosaraju's strongly connected components. Each lists last the block by which it was entered.
std::vector<Loop> components_of(const ControlFlow& flow, const std::vector<std::size_t>& region) {
    BlockSet unvisited(region.begin(), region.end());
    std::vector<std::size_t> finished;
    for (const std::size_t block : region) {
        walk_blocks(flow, &BasicBlock::successors, block, unvisited, finished);
    }
    unvisited.insert(region.begin(), region.end());
    std::vector<Loop> components;
    for (std::size_t i = finished.size(); i-- > 0;) {
        Loop component;
        walk_blocks(flow, &BasicBlock::predecessors, finished[i], unvisited, component);
        const auto& successors = flow.blocks[finished[i]].successors;
        if (component.size() > 1 ||
            (component.size() == 1 && std::ranges::count(successors, finished[i]) != 0)) {
            components.push_back(std::move(component));
        }
    }
    return components;
}

/// The loops inside a loop are the components that remain when its entry is taken out.
void find_loops(ControlFlow& flow, Effort& effort) {
    std::vector<std::size_t> rank(flow.blocks.size());
    for (std::size_t i = 0; i < flow.order.size(); ++i) {
        rank[flow.order[i]] = i;
    }
    std::vector<std::vector<std::size_t>> regions{flow.order};
    while (!regions.empty()) {
        std::vector<std::size_t> region = std::move(regions.back());
        regions.pop_back();
        for (const std::size_t index : region) {
            const BasicBlock& block = flow.blocks[index];
            effort.spend(block.end - block.begin + block.successors.size() +
                         block.predecessors.size());
        }
        std::ranges::sort(region, {}, [&](std::size_t block) { return rank[block]; });
        for (Loop& loop : components_of(flow, region)) {
            regions.emplace_back(loop.begin(), loop.end() - 1);
            std::ranges::sort(loop);
            flow.loops.push_back(std::move(loop));
        }
    }
}

}  // namespace

ControlFlow control_flow(const Function& function, Effort& effort) {
    ControlFlow flow{.blocks = cut_into_blocks(function.body)};
    connect(function, flow, effort);
    flow.order = postorder(flow, &BasicBlock::successors, 0);
    std::ranges::reverse(flow.order);
    find_loops(flow, effort);
    return flow;
}

// Cooper, Harvey and Kennedy's algorithm for dominators, on the reversed graph.
std::vector<std::size_t> meeting_points(const ControlFlow& flow, Effort& effort) {
    const std::vector<std::size_t> order = postorder(flow, &BasicBlock::predecessors, flow.exit());
    std::vector<std::size_t> rank(flow.blocks.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        rank[order[i]] = i;
    }
    std::vector<std::size_t> meeting(flow.blocks.size(), ControlFlow::none);
    meeting[flow.exit()] = flow.exit();
    const auto nearest_common = [&](std::size_t first, std::size_t second) {
        while (first != second) {
            effort.spend(1);
            std::size_t& earlier = rank[first] < rank[second] ? first : second;
            earlier = meeting[earlier];
        }
        return first;
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (std::size_t i = order.size() - 1; i-- > 0;) {
            std::size_t common = ControlFlow::none;
            for (const std::size_t next : flow.blocks[order[i]].successors) {
                effort.spend(1);
                if (meeting[next] != ControlFlow::none) {
                    common = common == ControlFlow::none ? next : nearest_common(common, next);
                }
            }
            changed |= std::exchange(meeting[order[i]], common) != common;
        }
    }
    return meeting;
}

const Instruction* terminator(const Function& function, const BasicBlock& block) {
    const bool has_one = block.end > block.begin && ends_block(function.body[block.end - 1]);
    return has_one ? &std::get<Instruction>(function.body[block.end - 1]) : nullptr;
}

std::vector<const Instruction*> instructions_in(const Function& function, const ControlFlow& flow,
                                                const std::vector<std::size_t>& blocks) {
    std::vector<const Instruction*> instructions;
    for (const std::size_t block : blocks) {
        for (std::size_t i = flow.blocks[block].begin; i < flow.blocks[block].end; ++i) {
            if (const auto* instruction = std::get_if<Instruction>(&function.body[i])) {
                instructions.push_back(instruction);
            }
        }
    }
    return instructions;
}

}  // namespace warpfit::ptx
