#include "draft/draft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "compile/compile_pool.hpp"
#include "draft/preprocessor.hpp"
#include "draft/spec_text.hpp"
#include "formats/foreign_names.hpp"
#include "worker/devices.hpp"

namespace warpfit::draft {
namespace {

namespace fs = std::filesystem;

struct Language {
    Backend backend;
    std::string_view extensions;
    /// To compile for, in turn. A signature is the same on all, but only NVIDIA's compilers spell
    /// out its types.
    std::string_view architectures;
    std::string_view predefined;  ///< The macros by which sources choose their device code.
};

constexpr Language languages[] = {
    {Backend::cuda, ".cu .cuh", "sm_90",
     "__CUDACC__ __NVCC__ __CUDA_ARCH__=900 __CUDACC_VER_MAJOR__=12 CUDART_VERSION=12000 "
     "CUDA_VERSION=12000 __cplusplus=201703L __linux__"},
    {Backend::hip, ".hip", "sm_90 gfx90a",
     "__HIPCC__ __HIP__ __HIP_DEVICE_COMPILE__ __HIP_PLATFORM_AMD__ __cplusplus=201703L __linux__"},
    {Backend::opencl, ".cl .ocl .opencl", "", "__OPENCL_VERSION__=120 cl_khr_fp64"}};

const Language& language_of(const fs::path& source) {
    for (const Language& language : languages) {
        if (is_one_of(lower_case(source.extension().string()), language.extensions)) {
            return language;
        }
    }
    throw InputError(source.string() + ": the source's name must end in .cu, .cuh, .hip or .cl");
}

std::vector<Token> source_tokens(const DraftRequest& request, const Language& language) {
    std::vector<std::string> options;
    for (const std::string_view macro : split(language.predefined, ' ')) {
        options.push_back(fmt::format("-D{}", macro));
    }
    options.insert(options.end(), request.options.begin(), request.options.end());
    return preprocess(request.source, options);
}

/// `name` may leave out the kernel's namespaces.
const Function& find_kernel(const Outline& outline, const std::string& name,
                            const fs::path& source) {
    std::vector<std::string> kernels;
    std::vector<const Function*> matches;
    for (const Function& function : outline.functions) {
        const std::string whole = function.scope + function.name;
        if (function.is_kernel && std::ranges::find(kernels, whole) == kernels.end()) {
            kernels.push_back(whole);
            if (whole == name) {
                return function;
            }
            if (("::" + whole).ends_with(name.starts_with("::") ? name : "::" + name)) {
                matches.push_back(&function);
            }
        }
    }
    if (matches.size() == 1) {
        return *matches[0];
    }
    if (kernels.empty()) {
        throw InputError(source.string() + ": it defines no kernel");
    }
    throw InputError(fmt::format("{}: {} kernel is named \"{}\"{}; it has {}", source.string(),
                                 matches.empty() ? "no" : "more than one", name,
                                 matches.empty() ? did_you_mean(name, kernels) : "",
                                 fmt::join(kernels, ", ")));
}

void require_template_arguments(const Function& kernel, Tokens given, const fs::path& source) {
    std::vector<std::string> names;
    std::size_t needed = 0;
    for (const Declaration& parameter : kernel.template_parameters) {
        names.push_back(parameter.name);
        needed += parameter.initializer.empty() && !parameter.has("...") ? 1 : 0;
    }
    if (split_list(given).size() < needed) {
        throw InputError(fmt::format(
            "{0}: {1} is a template; give its arguments, as in --kernel '{1}<{2}>' with a type or "
            "a value for each name",
            source.string(), kernel.name, fmt::join(names, ", ")));
    }
}

/// The fields that say what to compile, for a spec in `folder`.
OrderedJson source_fields(const DraftRequest& request, Backend backend, const std::string& entry,
                          const fs::path& folder) {
    const auto relative = [&](const fs::path& path) {
        return fs::relative(fs::absolute(path), fs::absolute(folder)).string();
    };
    OrderedJson spec = {{"name", kernel_name_for(entry)}};
    spec["sources"][std::string(to_string(backend))] =
        (fs::path(relative(request.source.parent_path() / ".")) / request.source.filename())
            .lexically_normal();
    spec["entry"] = entry;
    for (const std::string& option : request.options) {
        spec["options"].push_back(option.starts_with("-I") ? "-I" + relative(option.substr(2))
                                                           : option);
    }
    return spec;
}

/// Compiles by way of a spec that says nothing yet about the launch or the arguments.
Compiled compile_kernel(const DraftRequest& request, const Language& language,
                        const std::string& entry) {
    const fs::path folder = fs::absolute(request.source).parent_path();
    OrderedJson text = source_fields(request, language.backend, entry, folder);
    text.update(OrderedJson::parse(R"({"default": {}, "block": 1, "grid": 1, "arguments": [
        {"name": "any", "type": "int8", "count": 1, "access": "write"}]})"));
    const Spec spec = load_spec(
        {request.source.string(), text.dump(-1, ' ', false, OrderedJson::error_handler_t::replace)},
        folder);
    const auto compile_for = [&](const Target& target, const std::string& toolchain) {
        return CompilePool(spec, target, toolchain, {}).compile({}).get().compiled;
    };
    Compiled compiled;
    if (language.backend == Backend::opencl) {
        Worker worker;
        const DeviceInfo device = devices_for(worker, spec, "").front();
        compiled = compile_for(target_of(device), toolchain_of(device));
    }
    std::exception_ptr no_compiler;
    for (const std::string_view architecture : split(language.architectures, ' ')) {
        try {
            if (!compiled.variant && !architecture.empty()) {
                compiled = compile_for({language.backend, std::string(architecture)}, "");
            }
        } catch (const std::runtime_error&) {
            no_compiler = std::current_exception();
        }
    }
    if (!compiled.variant && compiled.log.empty() && no_compiler) {
        std::rethrow_exception(no_compiler);
    }
    if (!compiled.variant) {
        throw InputError(fmt::format(
            "{}: {} does not compile; if it needs the project's options, give -p, -I or -D:\n{}",
            request.source.string(), entry, compiled.log));
    }
    return compiled;
}

std::vector<Input> parameters_of(const Function& kernel, const TypeScope& types,
                                 const Compiled& compiled) {
    const std::size_t count = compiled.parameter_types   ? compiled.parameter_types->size()
                              : compiled.parameter_sizes ? compiled.parameter_sizes->size()
                                                         : kernel.parameters.size();
    std::vector<Input> inputs;
    for (std::size_t at = 0; at < count; ++at) {
        const Declaration declared =
            at < kernel.parameters.size() ? kernel.parameters[at] : Declaration();
        Input input{declared.name.empty() ? fmt::format("argument{}", at) : declared.name,
                    types.parameter_type(declared),
                    declared.has("__local") ? Input::Kind::local_memory : Input::Kind::parameter};
        const std::string written = input.type.name;
        if (is_one_of(written,
                      "cudaTextureObject_t cudaSurfaceObject_t hipTextureObject_t "
                      "hipSurfaceObject_t CUtexObject CUsurfObject sampler_t") ||
            (written.starts_with("image") && written.ends_with("_t"))) {
            throw InputError(
                fmt::format("{} is a {}, which a spec cannot describe", input.name, written));
        }
        // The compiler sees through all typedefs of C++, and through none of OpenCL's.
        if (compiled.parameter_types && !declared.has("__global") && !declared.has("__constant") &&
            !declared.has("__local")) {
            const Type spelt =
                types.spelt_type(tokenize((*compiled.parameter_types)[at])).value_or(Type());
            const bool is_clear = (spelt.target ? spelt.target->bytes : spelt.bytes) > 0;
            input.type = is_clear || input.type.kind == Type::Kind::unknown ? spelt : input.type;
        }
        if (compiled.parameter_sizes && at < compiled.parameter_sizes->size()) {
            const auto bytes = static_cast<std::int64_t>((*compiled.parameter_sizes)[at]);
            input.type =
                input.type.bytes == bytes ? input.type : Type{.name = written, .bytes = bytes};
        }
        inputs.push_back(std::move(input));
    }
    return inputs;
}

}  // namespace

Draft draft_spec(const DraftRequest& request) {
    const Language& language = language_of(request.source);
    const Outline outline(source_tokens(request, language), language.backend);
    const std::size_t angle = std::min(request.kernel.find('<'), request.kernel.size());
    const std::string name(trim(std::string_view(request.kernel).substr(0, angle)));
    const Function& kernel = find_kernel(outline, name, request.source);
    const std::vector<Token> angled = tokenize(request.kernel.substr(angle));
    const Tokens template_arguments = slice(angled, 1, angled.size() - 1);
    require_template_arguments(kernel, template_arguments, request.source);

    const std::string entry =
        kernel.scope + kernel.name +
        (angled.empty() && !kernel.template_parameters.empty() ? "<>"
                                                               : request.kernel.substr(angle));
    const Compiled compiled = compile_kernel(request, language, entry);
    const TypeScope types =
        TypeScope(outline).instantiate(kernel.template_parameters, template_arguments);
    try {
        return complete_spec(source_fields(request, language.backend, entry, request.folder),
                             outline, kernel, types, parameters_of(kernel, types, compiled),
                             compiled.variant->resources);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}: {}", request.source.string(), entry, error.what()));
    }
}

}  // namespace warpfit::draft
