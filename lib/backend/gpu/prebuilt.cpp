#include "backend_gpu/prebuilt.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "backend/translation_unit.hpp"
#include "backend_gpu/compiled_variant.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"

namespace warpfit {
namespace {

std::string without_spaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

/// Whether a symbol is the entry: by its own spelling, or by its C++ name without parameters.
bool names_entry(const std::string& symbol, const std::string& entry) {
    std::string name = demangle(symbol);
    name.erase(0, name.starts_with("void ") ? 5 : 0);
    return symbol == entry || without_spaces(name).starts_with(without_spaces(entry) + "(");
}

std::optional<Compiled> find_entry(const std::string& image,
                                   const std::vector<CompiledKernel>& kernels,
                                   const std::string& entry) {
    std::optional<Compiled> found;
    for (const CompiledKernel& kernel : kernels) {
        if (!names_entry(kernel.symbol, entry)) {
            continue;
        }
        if (found) {
            throw InputError(
                fmt::format("\"{}\" is overloaded; give one symbol as the entry, such as {}", entry,
                            kernel.symbol));
        }
        Variant variant{.binary = device_code_of(image, kernel),
                        .symbol = kernel.symbol,
                        .resources = kernel.resources};
        if (kernel.unlinked || variant.binary.empty()) {
            throw InputError("it holds no linked machine code; build it without -rdc, or link it");
        }
        variant.hash = Hasher().add(variant.binary).add(variant.symbol).hash();
        found = {.variant = std::move(variant),
                 .parameter_sizes = std::vector<std::size_t>(kernel.parameter_bytes.begin(),
                                                             kernel.parameter_bytes.end())};
    }
    return found;
}

Compiled extract(const CompileRequest& request, const AssemblePtx& assemble) {
    const std::string& bytes = request.files.at(request.file);
    const std::string& architecture = request.target.architecture;
    const std::string entry = substitute_defines(request.entry, request.defines);
    const Binary binary = read_binary(bytes, "it is damaged, or no GPU code");
    std::vector<std::string> others;
    const auto look_in = [&](const std::string& image, const std::vector<CompiledKernel>& kernels) {
        for (const CompiledKernel& kernel : kernels) {
            const std::string name = demangle(kernel.symbol);
            others.push_back(name.substr(0, name.find('(')));
        }
        return find_entry(image, kernels, entry);
    };
    const bool changes_code = request.max_registers > 0 || !request.options.empty();
    auto built = look_in(bytes, kernels_for(binary.kernels, architecture));
    if (built && !changes_code) {
        return std::move(*built);
    }
    for (const std::string& ptx :
         assemble ? read_ptx(bytes, request.file, architecture) : std::vector<std::string>()) {
        const std::string cubin = assemble(ptx);
        if (auto found = look_in(cubin, read_binary(cubin, request.file).kernels)) {
            enforce_register_limit(request, *found);
            return std::move(*found);
        }
    }
    if (built) {
        throw InputError(fmt::format(
            "it is machine code, to which {} cannot be applied; give a source or PTX",
            request.max_registers > 0 ? "max_registers" : "the option " + request.options.front()));
    }
    if (!others.empty()) {
        throw InputError(
            fmt::format("it has no kernel \"{}\"{}", entry, did_you_mean(entry, others)));
    }
    std::set<std::string> targets;
    for (const CompiledKernel& kernel : binary.kernels) {
        targets.insert(kernel.target);
    }
    throw InputError(targets.empty() ? fmt::format("it has no code for {}", architecture)
                                     : fmt::format("it is built for {}, and the device is {}",
                                                   fmt::join(targets, ", "), architecture));
}

}  // namespace

Compiled take_prebuilt(const CompileRequest& request, const AssemblePtx& assemble) {
    try {
        if (request.entry.empty()) {
            return {.variant = Variant{.binary = assemble(request.files.at(request.file))}};
        }
        return extract(request, assemble);
    } catch (const InputError& error) {
        return {.log = fmt::format("{}: {}", request.file, error.what())};
    }
}

}  // namespace warpfit
