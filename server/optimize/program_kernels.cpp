#include "optimize/program_kernels.hpp"

#include <algorithm>
#include <set>

#include "base/hash.hpp"
#include "base/mapped_file.hpp"
#include "library_kernels.hpp"
#include "optimize/survey.hpp"
#include "ptx/parser.hpp"
#include "substitute/kernel_code.hpp"
#include "wire.hpp"

namespace warpfit {
namespace {

/// Adds the record of another process, or of another handle of the kernel.
void merge(ProgramKernel& kernel, const ProgramKernel& other) {
    if (!kernel.obstacle.empty() || !other.obstacle.empty()) {
        kernel.obstacle = std::max(kernel.obstacle, other.obstacle);
    } else if (kernel.image.empty() || other.image.empty()) {
        kernel.image.clear();
    } else if (kernel.image != other.image && file_hash(kernel.image) != file_hash(other.image)) {
        kernel.obstacle = "several of the program's modules have a kernel of this name";
    } else {
        for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
            for (std::size_t at = 0; at < kernel.parameters[index].size(); ++at) {
                if (other.varied.at(index).at(at) != 0 ||
                    other.parameters.at(index).at(at) != kernel.parameters[index][at]) {
                    kernel.varied[index][at] = 1;
                }
            }
        }
    }
}

std::map<std::string, ProgramKernel> read_watched(const std::filesystem::path& records) {
    std::map<std::string, ProgramKernel> watched;
    for (std::string& bytes : files_ending_in(records, ".kernel")) {
        wire::Message record(std::move(bytes));
        ProgramKernel kernel{.symbol = record.take<std::string>()};
        kernel.obstacle = record.take<std::string>();
        if (const auto image = record.take<std::string>(); !image.empty()) {
            kernel.image = records / image;
        }
        kernel.device = record.take<int>();
        const auto first = record.take<wire::Shape>();
        kernel.first = {.grid = dimensions_of(first.grid),
                        .block = dimensions_of(first.block),
                        .shared_bytes = first.shared_bytes};
        kernel.parameters = record.take<std::vector<std::string>>();
        kernel.varied = record.take<std::vector<std::string>>();
        if (const auto [known, is_new] = watched.try_emplace(kernel.symbol, kernel); !is_new) {
            merge(known->second, kernel);
        }
    }
    return watched;
}

void add_launches(ProgramKernel& kernel, const std::vector<LaunchGroup>& groups, double total_us) {
    // A group with no block stands for the shapes that were too many to keep.
    kernel.heaviest = std::ranges::max(groups, {}, [](const LaunchGroup& group) {
        return std::pair(group.launch.block.volume() > 0, group.time_us);
    });
    kernel.heaviest_share = kernel.heaviest.time_us / total_us;
    for (const LaunchGroup& group : groups) {
        kernel.share += group.time_us / total_us;
        kernel.block_varies |= group.launch.block != kernel.heaviest.launch.block;
        kernel.grid_varies |= group.launch.grid != kernel.heaviest.launch.grid;
    }
}

/// An address differs from one run of a program to the next, even if it is the same within each.
bool may_be_address(std::uint64_t bits) { return bits >> 32 != 0 && bits >> 48 == 0; }

ptx::NamedValues constants_of(const ProgramKernel& kernel, const std::vector<ptx::Slot>& scalars) {
    const Launch& launch = kernel.heaviest.launch;
    ptx::Variant fixed{.fixed_block = kernel.block_varies ? ptx::Extent{} : extent_of(launch.block),
                       .fixed_grid = kernel.grid_varies ? ptx::Extent{} : extent_of(launch.grid)};
    for (const ptx::Slot& slot : scalars) {
        const auto bits_in = [&](const std::vector<std::string>& parameters) {
            std::uint64_t bits = 0;
            parameters.at(slot.parameter)
                .copy(reinterpret_cast<char*>(&bits), slot.bytes, slot.offset);
            return bits;
        };
        if (bits_in(kernel.varied) == 0 && !may_be_address(bits_in(kernel.parameters))) {
            fixed.fixed_scalars[slot] = bits_in(kernel.parameters);
        }
    }
    return to_named_values(fixed);
}

/// The opcodes and modifiers of a kernel's instructions, and of all that it calls.
std::set<std::string> instruction_words(const ptx::Kernel& kernel) {
    std::set<std::string> words;
    const ptx::Module alone = ptx::parse_module(make_variant(kernel, {}).ptx, "its PTX");
    for (const auto& item : alone.items) {
        if (const auto* function = std::get_if<ptx::Function>(&item)) {
            ptx::for_each_instruction(function->body, [&](const ptx::Instruction& instruction) {
                words.insert(instruction.opcode);
                words.insert(instruction.modifiers.begin(), instruction.modifiers.end());
            });
        }
    }
    return words;
}

}  // namespace

std::vector<ProgramKernel> read_program_kernels(const std::filesystem::path& records) {
    const ProgramLaunches launches = read_launches(records);
    double total_us = 1e-9;
    for (const auto& [symbol, groups] : launches) {
        for (const LaunchGroup& group : groups) {
            total_us += group.time_us;
        }
    }
    std::map<std::string, ProgramKernel> watched = read_watched(records);
    std::vector<ProgramKernel> kernels;
    for (const auto& [symbol, groups] : launches) {
        const ProgramKernel unseen{.symbol = symbol,
                                   .obstacle = is_library_kernel(symbol)
                                                   ? "it belongs to one of NVIDIA's libraries"
                                                   : "it is launched only by a graph or a kernel"};
        kernels.push_back(std::move(watched.try_emplace(symbol, unseen).first->second));
        add_launches(kernels.back(), groups, total_us);
    }
    std::ranges::stable_sort(kernels, std::greater(), &ProgramKernel::share);
    return kernels;
}

std::pair<LiveJob, ptx::Kernel> job_for(const ProgramKernel& kernel) {
    if (!kernel.obstacle.empty()) {
        throw InputError(kernel.obstacle);
    }
    const std::string& architecture = kernel.heaviest.device.architecture;
    auto module = kernel.image.empty() ? std::nullopt
                                       : ptx_with_kernel(MappedFile(kernel.image).bytes(),
                                                         kernel.symbol, architecture);
    if (!module) {
        throw InputError(missing_ptx_advice(architecture));
    }
    LiveJob job;
    job.symbol = kernel.symbol;
    job.ptx = std::move(*module);
    job.launch = kernel.heaviest.launch;
    ptx::Kernel analysed = analyse_kernel(job);
    if (!analysed.plans) {
        throw InputError(analysed.refusal(ptx::Rewrite::bounds));
    }
    const std::set<std::string> words = instruction_words(analysed);
    if (words.contains("sust") || words.contains("sured")) {
        throw InputError("it writes to a surface, whose contents cannot be compared");
    }
    job.uses_doubles = words.contains("f64");
    job.constants = constants_of(kernel, analysed.scalars);
    return {std::move(job), std::move(analysed)};
}

}  // namespace warpfit
