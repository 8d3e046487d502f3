#include "capture/launch_record.hpp"

#include <elf.h>

#include <cstring>

#include "replay/replay.hpp"

namespace warpfit::inject {
namespace {

std::string launch_line(const LaunchCall& launch) {
    const CUlaunchConfig& config = launch.config;
    const auto& cluster = launch.cluster;
    std::string line = "launch";
    for (const unsigned number :
         {config.gridDimX, config.gridDimY, config.gridDimZ, config.blockDimX, config.blockDimY,
          config.blockDimZ, config.sharedMemBytes, cluster[0], cluster[1], cluster[2],
          launch.cooperative ? 1U : 0U}) {
        line += " " + std::to_string(number);
    }
    return line + "\n";
}

}  // namespace

LaunchRecord::LaunchRecord(const LaunchCall& launch, const std::string& symbol,
                           const std::string& cubin, std::uint64_t max_bytes)
    : heading_("kernel " + symbol + "\n" + launch_line(launch)),
      cubin_(cubin),
      parameters_(parameters_of(launch.function, launch.parameters)) {
    call(driver().cuCtxSynchronize);
    read_variables(module_of(launch.function));
    std::vector<std::string> roots = parameters_;
    for (const Variable& variable : variables_) {
        roots.push_back(variable.before);
    }
    before_ = reachable_memory(roots, max_bytes, HostMemory::refused);
}

/// The driver has loaded the cubin, so its offsets need no checking.
void LaunchRecord::read_variables(CUmodule module) {
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(cubin_.data());
    const auto* sections = reinterpret_cast<const Elf64_Shdr*>(&cubin_[header.e_shoff]);
    std::map<std::string, Variable> found;
    for (const Elf64_Shdr* table = sections; table != sections + header.e_shnum; ++table) {
        for (std::size_t at = 0; table->sh_type == SHT_SYMTAB && at < table->sh_size;
             at += sizeof(Elf64_Sym)) {
            const auto& symbol =
                *reinterpret_cast<const Elf64_Sym*>(&cubin_[table->sh_offset + at]);
            const char* name = &cubin_[sections[table->sh_link].sh_offset + symbol.st_name];
            CUdeviceptr address = 0;
            std::size_t bytes = 0;
            if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC && symbol.st_size > 0 &&
                std::strpbrk(name, "$.") == nullptr &&
                try_call(driver().cuModuleGetGlobal, &address, &bytes, module, name) ==
                    CUDA_SUCCESS) {
                found[name] = {name, address, download(address, bytes)};
            }
        }
    }
    for (auto& [name, variable] : found) {
        variables_.push_back(std::move(variable));
    }
}

void LaunchRecord::read_results() {
    cuda::check(try_call(driver().cuCtxSynchronize), "the kernel failed");
    for (const auto& [address, bytes] : before_) {
        after_[address] = download(address, bytes.size());
    }
    for (Variable& variable : variables_) {
        // A replay loads the module elsewhere. What the kernel writes through a pointer to a
        // variable then lands in the memory at the old address, and is compared there.
        variable.after = contains(before_, variable.address)
                             ? variable.before
                             : download(variable.address, variable.before.size());
    }
}

void LaunchRecord::write() const {
    std::string manifest = heading_;
    write_record("module", cubin_);
    for (std::size_t index = 0; index < parameters_.size(); ++index) {
        write_record("parameter-" + std::to_string(index), parameters_[index]);
        manifest += "parameter " + std::to_string(index) + "\n";
    }
    for (std::size_t index = 0; index < variables_.size(); ++index) {
        const std::string number = std::to_string(index);
        write_record("variable-" + number, variables_[index].before);
        if (variables_[index].after != variables_[index].before) {
            write_record("changed-variable-" + number, variables_[index].after);
        }
        manifest += "variable " + number + " " + variables_[index].symbol + "\n";
    }
    for (const auto& [address, bytes] : before_) {
        const std::string name = std::to_string(address);
        write_record("before-" + name, bytes);
        write_record("after-" + name, after_.at(address));
        manifest += "memory " + name + "\n";
    }
    write_record("manifest", manifest);
}

}  // namespace warpfit::inject
