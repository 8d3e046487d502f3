#include "ptx/rewrites/interleave.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ptx/analysis/instructions.hpp"

namespace warpfit::ptx {
namespace {

/// Interleaving multiplies the code and its registers, which pays only for short bodies.
constexpr std::size_t most_interleaved_statements = 2000;

/// Writes one old thread's copy of the body, a basic block at a time.
class ThreadCopy {
public:
    ThreadCopy(Program& program, OldThread thread, const ControlFlow& flow, Code& code)
        : program_(program), code_(code), names_(std::move(thread.ids)), runs_(flow.blocks.size()) {
        runs_[0] = std::move(thread.exists);
    }

    void add(Instruction instruction, std::size_t block, bool is_harmless) {
        rename(instruction);
        if (!is_harmless) {
            instruction.guard = condition(instruction, block, true);
            instruction.guard_negated = false;
        }
        code_.add(std::move(instruction));
    }

    /// Works out whether each of the block's successors is to run.
    void leave(std::size_t block, const std::vector<std::size_t>& successors,
               const Instruction* last) {
        Instruction jump = last ? *last : Instruction{};
        rename(jump);
        for (std::size_t i = 0; i < successors.size(); ++i) {
            const std::string taken = condition(jump, block, i == 0);
            std::string& runs = runs_[successors[i]];
            runs = runs.empty() ? taken : code_.value("or.pred", {runs, taken});
        }
    }

private:
    void rename(Instruction& instruction) {
        for (const auto& names : {read_names(instruction), written_names(instruction)}) {
            for (const std::string_view name : names) {
                const Variable* variable = program_.declaration(name);
                if (variable && variable->space == "reg" && !names_.contains(variable->name)) {
                    names_[variable->name] = program_.new_register(variable->qualifiers);
                }
            }
        }
        substitute(instruction, names_);
    }

    /// A predicate: the block runs, and the instruction's guard lets it run, or does not.
    std::string condition(const Instruction& instruction, std::size_t block, bool lets_it_run) {
        if (instruction.guard.empty()) {
            return runs_[block];
        }
        const bool as_it_is = lets_it_run != instruction.guard_negated;
        const std::string guard =
            as_it_is ? instruction.guard : code_.value("not.pred", {instruction.guard});
        return code_.value("and.pred", {runs_[block], guard});
    }

    Program& program_;
    Code& code_;
    Substitutes names_;
    std::vector<std::string> runs_;  ///< For each basic block, whether this thread runs it.
};

/// Whether it may run where the original would have skipped it: it cannot fault, and its results
/// overwrite nothing. Without a predicate, ptxas can share it between the threads.
bool is_harmless(const Program& program, const Instruction& instruction,
                 const Definitions& definitions) {
    const bool reads_parameter = instruction.opcode == "ld" && space_of(instruction) == "param" &&
                                 program.register_bits(address_of(instruction)) == 0;
    return (reads_parameter || effect_of(instruction) == Effect::compute) &&
           std::ranges::all_of(written_names(instruction),
                               [&](std::string_view name) { return definitions.contains(name); });
}

}  // namespace

void check_interleave(const Analysis& analysis) {
    const std::vector<Statement>& body = analysis.program.kernel.body;
    if (!analysis.flow.loops.empty()) {
        throw Refusal("it has a loop");
    }
    if (body.size() > most_interleaved_statements) {
        throw Refusal(fmt::format("it has more than {} statements", most_interleaved_statements));
    }
    for_each_instruction(body, [&](const Instruction& instruction) {
        const auto refuse_if = [&](bool holds, std::string_view what) {
            if (holds) {
                throw Refusal(fmt::format("it {} ({})", what, located(instruction)));
            }
        };
        refuse_if(instruction.opcode == "call", "asserts");
        refuse_if(instruction.opcode == "brx", "branches through a table");
        refuse_if(instruction.has("cc"), "uses the carry flag, of which a thread has only one");
    });
    for (const Statement& statement : body) {
        if (std::holds_alternative<Variable>(statement)) {
            throw Refusal("it has local memory, which the interleaved threads would share");
        }
    }
}

void interleave(Program& program, std::vector<OldThread> threads, Code& code) {
    const Function& kernel = program.kernel;
    Effort effort(SIZE_MAX);
    const ControlFlow flow = control_flow(kernel, effort);
    const Definitions definitions = sole_definitions(kernel);
    std::vector<ThreadCopy> copies;
    copies.reserve(threads.size());
    for (OldThread& thread : threads) {
        copies.emplace_back(program, std::move(thread), flow, code);
    }
    for (const std::size_t block : flow.order) {
        const Instruction* last = terminator(kernel, flow.blocks[block]);
        for (const Instruction* instruction : instructions_in(kernel, flow, {block})) {
            if (instruction == last && last->opcode != "trap") {
                break;
            }
            const bool harmless = is_harmless(program, *instruction, definitions);
            for (ThreadCopy& copy : copies) {
                copy.add(*instruction, block, harmless);
            }
        }
        for (ThreadCopy& copy : copies) {
            copy.leave(block, flow.blocks[block].successors, last);
        }
    }
}

}  // namespace warpfit::ptx
