#include "backend_gpu/rtc.hpp"

#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"

namespace warpfit {
namespace {

/// The parameters of `warpfit_signature<void (*)(float*, Pair<int, int>)>`.
std::optional<std::vector<std::string>> parameters_of(std::string_view signature) {
    constexpr std::string_view opening = "(*)(";
    const auto start = signature.find(opening);
    if (start == std::string_view::npos) {
        return std::nullopt;
    }
    std::vector<std::string> types;
    std::string type;
    int depth = 0;
    for (const char letter : signature.substr(start + opening.size())) {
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

}  // namespace

SignatureProbe signature_probe(const std::string& entry) {
    return {.text =
                "\n#line 1 \"the spec's entry\"\n"
                "template <class WarpfitEntry> __device__ char warpfit_signature = 0;\n",
            .expression = fmt::format("&warpfit_signature<decltype(&{})>", entry)};
}

void describe_variant(Compiled& compiled, const std::string& probe_symbol) {
    Variant& variant = *compiled.variant;
    variant.hash = Hasher().add(variant.binary).add(variant.symbol).hash();
    compiled.parameter_types = parameters_of(demangle(probe_symbol));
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

}  // namespace warpfit
