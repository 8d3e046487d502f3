#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "binary/bytes.hpp"
#include "binary/readers.hpp"

namespace warpfit::binary {
namespace {

/// The tags of the records in `.nv.info` sections.
enum class Tag : std::uint8_t {
    max_threads = 0x05,
    architecture_specific = 0x09,  ///< In `.nv.compat`.
    required_block = 0x10,
    frame_size = 0x11,
    stack_size = 0x12,
    parameter = 0x17,
    registers = 0x2f,
    required_cluster = 0x3d,
    large_parameter = 0x45,
    barriers = 0x4c,
    annotations = 0x55,
};

struct Record {
    Tag tag;
    std::uint16_t value;
    std::string_view payload;

    std::uint32_t word(std::size_t index) const {
        return read<std::uint32_t>(payload, 4 * index, "a kernel attribute");
    }
    Dim3 dim() const { return {word(0), word(1), word(2)}; }
};

std::vector<Record> records(std::string_view section) {
    struct Header {
        std::uint8_t format;
        Tag tag;
        std::uint16_t value;
    };
    constexpr std::uint8_t with_payload = 4;
    std::vector<Record> found;
    for (std::size_t at = 0; at < section.size();) {
        const auto header = read<Header>(section, at, "a kernel attribute");
        const std::size_t size = header.format == with_payload ? header.value : 0;
        found.push_back(
            {header.tag, header.value, slice(section, at + 4, size, "a kernel attribute")});
        at += 4 + size;
    }
    return found;
}

using SectionsByName = std::unordered_map<std::string_view, const Elf64_Shdr*>;

std::vector<Record> records_of(ElfFile& elf, const SectionsByName& sections,
                               const std::string& name) {
    const auto found = sections.find(name);
    return records(found == sections.end() ? "" : elf.contents(*found->second));
}

bool has_new_header(const ElfFile& elf) { return elf.header().e_ident[EI_ABIVERSION] >= 8; }

unsigned sm_version(const ElfFile& elf) {
    return (elf.header().e_flags >> (has_new_header(elf) ? 8 : 0)) & 0xff;
}

std::string target_of(ElfFile& elf, const SectionsByName& sections) {
    bool specific = (elf.header().e_flags & (has_new_header(elf) ? 0x8 : 0x800)) != 0;
    for (const Record& record : records_of(elf, sections, ".nv.compat")) {
        specific = specific || (record.tag == Tag::architecture_specific && record.value == 1);
    }
    return fmt::format("sm_{}{}", sm_version(elf), specific ? "a" : "");
}

/// ptxas marks the instructions that spill and refill; the stores' widths add up to its figure.
std::int64_t spill_store_bytes(const Record& annotations, std::string_view code) {
    constexpr std::uint32_t spill_or_refill = 1;
    constexpr unsigned store_local = 0x187;
    constexpr std::array<int, 8> width_bytes = {1, 1, 2, 2, 4, 8, 16, 32};
    std::int64_t bytes = 0;
    // Marks of other kinds have other lengths, so nothing after one can be read.
    for (std::size_t word = 0;
         4 * word < annotations.payload.size() && annotations.word(word) == spill_or_refill;
         word += 2) {
        const auto instruction =
            read<std::array<std::uint64_t, 2>>(code, annotations.word(word + 1), "a kernel's code");
        if ((instruction[0] & 0x1ff) == store_local) {
            bytes += width_bytes.at((instruction[1] >> 9) & 7);
        }
    }
    return bytes;
}

void read_own_attributes(const std::vector<Record>& attributes, std::string_view code,
                         CompiledKernel& kernel) {
    KernelResources& resources = kernel.resources;
    std::map<unsigned, std::int64_t> parameters;
    for (const Record& record : attributes) {
        switch (record.tag) {
            case Tag::max_threads:
                resources.max_threads = std::min<std::int64_t>(record.dim().volume(), 1024);
                break;
            case Tag::required_block:
                resources.required_block = record.dim();
                break;
            case Tag::required_cluster:
                resources.required_cluster = record.dim();
                break;
            case Tag::barriers:
                resources.barriers = record.value & 0xff;
                break;
            case Tag::parameter:
                parameters[record.word(1) & 0xffff] = record.word(2) >> 18;
                break;
            case Tag::large_parameter:
                parameters[record.word(1) & 0xffff] = record.word(2) & 0xffff;
                break;
            case Tag::annotations:
                resources.spill_bytes += spill_store_bytes(record, code);
                break;
            default:
                break;
        }
    }
    for (const auto& [position, bytes] : parameters) {
        kernel.parameter_bytes.push_back(bytes);
    }
}

/// Registers and stack sizes are in one section for the whole file, by symbol.
void read_shared_attributes(const std::vector<Record>& attributes,
                            std::map<std::size_t, CompiledKernel>& kernels) {
    for (const Record& record : attributes) {
        const bool is_stack = record.tag == Tag::frame_size || record.tag == Tag::stack_size;
        if (!is_stack && record.tag != Tag::registers) {
            continue;
        }
        if (const auto found = kernels.find(record.word(0)); found != kernels.end()) {
            KernelResources& resources = found->second.resources;
            // Recursion makes the whole stack's size unknown, which is written as -1.
            const auto value = std::max(0, static_cast<std::int32_t>(record.word(1)));
            if (is_stack) {
                resources.local_bytes = std::max<std::int64_t>(resources.local_bytes, value);
            } else {
                resources.registers = value;
            }
        }
    }
}

std::int64_t static_shared(const ElfFile& elf, const Elf64_Shdr& section) {
    const auto size = static_cast<std::int64_t>(std::min<std::uint64_t>(section.sh_size, 1 << 30));
    // From sm_90, linking puts the driver's reserve at the start of the section.
    const bool holds_reserve = sm_version(elf) >= 90 && elf.header().e_type != ET_REL;
    return holds_reserve && size >= 1024 ? size - 1024 : size;
}

CompiledKernel read_kernel(ElfFile& elf, const SectionsByName& sections, std::string_view symbol) {
    CompiledKernel kernel{.symbol = std::string(symbol), .unlinked = elf.header().e_type == ET_REL};
    const auto text = sections.find(".text." + kernel.symbol);
    if (text == sections.end()) {
        throw InputError("damaged: a kernel has no code");
    }
    // Older toolkits keep these two in the section's header instead of in attributes.
    kernel.resources.registers = static_cast<int>(text->second->sh_info >> 24);
    kernel.resources.barriers = static_cast<int>((text->second->sh_flags >> 20) & 0x1f);
    if (const auto shared = sections.find(".nv.shared." + kernel.symbol);
        shared != sections.end()) {
        kernel.resources.static_shared = static_shared(elf, *shared->second);
    }
    read_own_attributes(records_of(elf, sections, ".nv.info." + kernel.symbol),
                        elf.contents(*text->second), kernel);
    return kernel;
}

/// For each function, those that call it directly, all by their places in the symbol table.
std::map<std::size_t, std::vector<std::size_t>> read_callers(ElfFile& elf,
                                                             const SectionsByName& sections) {
    const auto section = sections.find(".nv.callgraph");
    const std::string_view pairs = section == sections.end() ? "" : elf.contents(*section->second);
    std::map<std::size_t, std::vector<std::size_t>> callers;
    // Each list starts with a pair whose callee is negative. The direct calls are the first list.
    for (std::size_t at = 8; at < pairs.size(); at += 8) {
        const auto [caller, callee] =
            read<std::array<std::int32_t, 2>>(pairs, at, "the call graph");
        if (callee < 0) {
            break;
        }
        callers[callee].push_back(caller);
    }
    return callers;
}

/// A separately compiled function has code of its own, and so its own marks of spills. Each kernel
/// gets those of the function that spills most among all that it reaches.
void add_spills_of_callees(ElfFile& elf, const SectionsByName& sections,
                           const std::vector<ElfFile::Symbol>& symbols,
                           std::map<std::size_t, CompiledKernel>& kernels) {
    auto callers = read_callers(elf, sections);
    std::multimap<std::int64_t, std::size_t, std::greater<>> by_spills;
    for (const auto& [callee, its_callers] : callers) {
        if (callee < symbols.size() && !kernels.contains(callee) &&
            sections.contains(".text." + std::string(symbols[callee].name))) {
            by_spills.emplace(
                read_kernel(elf, sections, symbols[callee].name).resources.spill_bytes, callee);
        }
    }
    std::set<std::size_t> reached;
    for (const auto& [bytes, callee] : by_spills) {
        for (std::vector<std::size_t> open = {callee}; !open.empty();) {
            const std::size_t function = open.back();
            open.pop_back();
            if (!reached.insert(function).second) {
                continue;
            }
            if (const auto kernel = kernels.find(function); kernel != kernels.end()) {
                kernel->second.resources.spill_bytes += bytes;
            } else {
                open.insert(open.end(), callers[function].begin(), callers[function].end());
            }
        }
    }
}

}  // namespace

std::vector<CompiledKernel> read_cubin(ElfFile& elf) {
    SectionsByName sections;
    for (const Elf64_Shdr& section : elf.sections()) {
        sections.emplace(elf.name(section), &section);
    }
    constexpr unsigned is_entry = 0x10;
    std::map<std::size_t, CompiledKernel> by_symbol;
    const auto symbols = elf.symbols();
    for (std::size_t index = 0; index < symbols.size(); ++index) {
        const auto& [entry, name] = symbols[index];
        if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC && (entry.st_other & is_entry) != 0 &&
            entry.st_shndx != SHN_UNDEF) {
            by_symbol[index] = read_kernel(elf, sections, name);
        }
    }
    read_shared_attributes(records_of(elf, sections, ".nv.info"), by_symbol);
    add_spills_of_callees(elf, sections, symbols, by_symbol);

    const std::string target = target_of(elf, sections);
    std::vector<CompiledKernel> kernels;
    for (auto& [index, kernel] : by_symbol) {
        kernel.target = target;
        kernels.push_back(std::move(kernel));
    }
    return kernels;
}

}  // namespace warpfit::binary
