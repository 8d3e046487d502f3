#include "backend_gpu/compiled_variant.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"

namespace warpfit {

std::vector<std::string> parameter_list(std::string_view text) {
    std::vector<std::string> types;
    std::string type;
    int depth = 0;
    for (const char letter : text) {
        depth += (letter == '(' || letter == '<') - (letter == ')' || letter == '>');
        if (depth > 0 || (depth == 0 && letter != ',')) {
            type += letter;
            continue;
        }
        if (!type.empty()) {
            types.emplace_back(trim(std::exchange(type, "")));
        }
        if (depth < 0) {
            break;
        }
    }
    return types;
}

void describe_variant(Compiled& compiled) {
    Variant& variant = *compiled.variant;
    variant.hash = Hasher().add(variant.binary).add(variant.symbol).hash();
    for (const CompiledKernel& kernel :
         read_binary(variant.binary, "the compiled kernel").kernels) {
        if (kernel.symbol == variant.symbol) {
            variant.resources = kernel.resources;
            compiled.parameter_sizes.emplace(kernel.parameter_bytes.begin(),
                                             kernel.parameter_bytes.end());
            return;
        }
    }
    compiled.log +=
        fmt::format("the entry {} is not a __global__ function", demangle(variant.symbol));
    compiled.variant.reset();
}

void enforce_register_limit(const CompileRequest& request, Compiled& compiled) {
    if (compiled.variant && request.max_registers > 0 &&
        compiled.variant->resources.registers > request.max_registers) {
        compiled = {.log = fmt::format(
                        "max_registers is {}, but the compiler used {}: it has a least number, and "
                        "a kernel's own bounds come first",
                        request.max_registers, compiled.variant->resources.registers)};
    }
}

}  // namespace warpfit
