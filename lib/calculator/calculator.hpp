#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "binary/binary.hpp"
#include "occupancy/advice.hpp"

/// What the calculator is asked and what it answers, alike for the command line and HTTP.
namespace warpfit::calculator {

/// Where the kernels are to run.
struct Target {
    const Architecture* arch = nullptr;
    std::string gpu;     ///< Empty if only the architecture is known.
    int sm_count = 0;    ///< Zero if it is not known.
    std::string suffix;  ///< For a compiler: the `a` of `sm_90a`, or `:xnack-`.
};

struct Question {
    /// Empty asks about each kernel on the architecture that it was compiled for.
    std::vector<Target> targets;
    int sm_count = 0;  ///< Overrides the targets'.
    /// A kernel given as numbers, where there is no file.
    std::optional<KernelResources> numbers;
    bool spills_unknown = false;  ///< Of that kernel.
    /// Keeps the kernels whose name or symbol contains one of these, in any letter case.
    std::vector<std::string> filters;
    std::vector<std::string> exclusions;  ///< Leaves out those that match one of these likewise.

    Launch launch;
    bool has_block = false;
    bool has_grid = false;
    std::optional<std::int64_t> max_dynamic_shared;  ///< Absent means no opt-in.
    bool fuse = false;
    bool curves = false;
};

/// What came of compiling a kernel under the launch bounds that were advised.
struct CompiledAdvice {
    KernelResources resources;
    Occupancy occupancy;
};

/// What a live device's driver says of a kernel.
struct DriverAnswer {
    KernelResources resources;
    int blocks_per_sm = 0;
};

/// One kernel on one target.
struct Entry {
    std::string name;
    std::string short_name;  ///< Tells it from the answer's other names.
    CompiledKernel kernel;
    Target target;
    Scenario scenario;
    /// Where the block size comes from: `given`, `required`, `launch_bounds` or `best`.
    std::string_view block_source;
    Occupancy occupancy;
    std::optional<Waves> waves;
    /// Why the driver would refuse the launch although its blocks fit; empty if it would not.
    std::string refusal;
    /// Only the first `detailed_entries` of an answer are explained.
    std::optional<std::vector<Advice>> advice;
    std::optional<CompiledAdvice> compiled;
    std::optional<DriverAnswer> driver;
};

constexpr std::size_t detailed_entries = 50;

struct Answer {
    /// Lowest occupancy first; for numbers, in the order of the targets.
    std::vector<Entry> entries;
    std::vector<Entry> fused;
    std::vector<std::string> warnings;
    /// A sentence for each kernel that a log names without its registers. No check passes these.
    std::vector<std::string> unjudged;
    std::vector<std::string> compilers;  ///< Those that were run to get machine code.
    std::set<std::string> matched_filters;
};

/// Gives the name to show for a symbol.
using Demangler = std::function<std::string(const std::string&)>;

/// Why the file has nothing to answer for, if that is so.
std::optional<std::string> why_no_kernels(const Binary& binary);

/// Answers for the question's numbers or else for the binary's kernels. Throws InputError.
Answer answer(const Question& question, const Binary& binary, const Demangler& name_of = demangle);

/// For one of several files: as answer(), but the filters may keep none of its kernels.
Answer partial_answer(const Question& question, const Binary& binary,
                      const Demangler& name_of = demangle);

/// Joins such answers. Throws InputError if a filter matches no kernel, or no kernel is left.
Answer whole_answer(const Question& question, std::vector<Answer> parts);

constexpr std::string_view caveat =
    "Higher occupancy is not always faster. `warpfit tune` times the candidates and lets time "
    "decide.";

}  // namespace warpfit::calculator
