#pragma once

#include <string>
#include <vector>

#include "calculator/calculator.hpp"

/// The words of an answer, which the terminal and the page both show as they are.
namespace warpfit::calculator {

/// `H100 (sm_90)`, or `sm_90`.
std::string place_text(const Entry& entry);

/// `registers, shared memory`
std::string limiters_text(const Occupancy& occupancy);

/// Whether neither the question nor the kernel's required size gives the block.
bool is_block_assumed(const Entry& entry);

/// Where the block comes from: `assumed: the most that its launch bounds allow`.
std::string block_source_text(const Entry& entry);

/// The bytes that a thread spills, or `?`.
std::string spills_text(const CompiledKernel& kernel);

/// `on 132 SMs; the last holds 1 of 528 blocks`. The entry must have waves.
std::string waves_text(const Entry& entry);

/// What to say in place of advice, where there is none.
std::string conclusion_text(const Entry& entry);

/// A sentence for each thing that the entries rest on and the question did not give.
std::vector<std::string> assumptions(const Question& question, const std::vector<Entry>& entries);

}  // namespace warpfit::calculator
