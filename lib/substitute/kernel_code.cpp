#include "substitute/kernel_code.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "binary/binary.hpp"
#include "binary/containers.hpp"
#include "binary/elf_file.hpp"

namespace warpfit {
namespace {

/// A fatbin's machine code may come from other PTX than it embeds, such as a newer architecture's.
void add_machine_code(Hasher& hasher, std::string_view image, const std::string& symbol) {
    if (!binary::is_binary(image)) {
        return;
    }
    const std::string wanted = ".text." + symbol;
    std::string buffer;
    for (const binary::Image& part : binary::find_images(image)) {
        if (part.kind != binary::Image::Kind::elf) {
            continue;
        }
        binary::ElfFile cubin(binary::unpack(part, buffer));
        for (const Elf64_Shdr& section : cubin.sections()) {
            if (cubin.name(section) == wanted) {
                hasher.add(cubin.contents(section));
            }
        }
    }
}

}  // namespace

std::optional<std::string> ptx_with_kernel(std::string_view image, const std::string& symbol,
                                           std::string_view architecture) {
    if (!image.empty()) {
        for (std::string& module : read_ptx(image, "its code", architecture)) {
            if (module.find(symbol) != std::string::npos) {
                return std::move(module);
            }
        }
    }
    return std::nullopt;
}

std::string kernel_code_hash(std::string_view image, const ptx::Kernel& kernel) {
    const ptx::RewrittenKernel alone = make_variant(kernel, {});
    Hasher hasher;
    hasher.add(alone.ptx);
    for (const std::string& variable : alone.rule.variables) {
        hasher.add(variable);
    }
    add_machine_code(hasher, image, kernel.symbol);
    return hasher.hash();
}

}  // namespace warpfit
