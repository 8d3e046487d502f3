#pragma once

#include <vector>

#include "binary/binary.hpp"
#include "binary/elf_file.hpp"

/// The formats that describe kernels. Each reader throws InputError on damage.
namespace warpfit::binary {

std::vector<CompiledKernel> read_cubin(ElfFile& elf);
std::vector<CompiledKernel> read_code_object(ElfFile& elf);

}  // namespace warpfit::binary
