#include "backend_gpu/offline_build.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "backend/translation_unit.hpp"
#include "backend_gpu/compiled_variant.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"

namespace warpfit {
namespace {

namespace fs = std::filesystem;

constexpr const char* build_folder = "offline";
constexpr std::uint64_t max_binary_bytes = std::uint64_t{1} << 30;

/// The C++ name of a symbol, without what nvcc adds to keep one file's names from another's.
std::string source_name(const std::string& symbol) {
    const bool is_static = symbol.starts_with("__nv_static_");
    // `__nv_static_25_`, that many letters, `_` and the name.
    const std::size_t tag = is_static ? symbol.find('_', 12) + 1 : 0;
    const std::size_t start = is_static ? tag + std::stoul(symbol.substr(12)) + 1 : 0;
    std::string name = demangle(symbol.substr(std::min(start, symbol.size())));
    return name.starts_with("_INTERNAL_") ? name.substr(name.find("::") + 2) : name;
}

std::string without_anonymous_namespaces(std::string name) {
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    for (auto at = name.find(anonymous); at != std::string::npos; at = name.find(anonymous)) {
        name.erase(at, anonymous.size());
    }
    return name;
}

std::string macro_line(const std::string& option) {
    const auto equals = option.find('=');
    const std::string name = option.substr(2, equals - 2);
    const std::string undefine = fmt::format("#undef {}\n", name);
    return option.starts_with("-U")
               ? undefine
               : fmt::format("{}#define {} {}\n", undefine, name,
                             equals == std::string::npos ? "1" : option.substr(equals + 1));
}

}  // namespace

std::optional<std::string> find_program(const std::vector<std::string>& candidates) {
    const std::string path = environment_variable("PATH");
    for (const std::string& candidate : candidates) {
        for (const std::string_view folder : split(path, ':')) {
            // An absolute candidate replaces the folder.
            if (fs::path file = fs::path(folder) / candidate;
                file.is_absolute() && access(file.c_str(), X_OK) == 0) {
                return file;
            }
        }
    }
    return std::nullopt;
}

ProgramOutput run_compiler(const std::vector<std::string>& words) {
    ProgramOutput run = output_of(words);
    if (run.status == 128 + SIGKILL || run.status == 128 + SIGTERM) {
        throw MachineFault(words.front() + " was killed; is memory short?");
    }
    return run;
}

std::string OfflineBuild::path_of(const std::string& name) { return fs::path(build_folder) / name; }

OfflineBuild::OfflineBuild(const CompileRequest& request, const std::string& prelude)
    : request_(request), entries_(request.more_entries) {
    if (!request.entry.empty()) {
        entries_.insert(entries_.begin(), request.entry);
    }
    fs::remove_all(build_folder);
    for (const auto& [file, text] : request.files) {
        write_file(path_of("files/" + file), prepared_file(request, file));
    }
    std::string macros;
    for (const std::string& option : request.options) {
        if (option.starts_with("-I")) {
            fs::create_directories(path_of("files/" + option.substr(2)));
            add_folder("files/" + option.substr(2));
        } else if (option.starts_with("-D") || option.starts_with("-U")) {
            macros += macro_line(option);
        } else {
            options_.push_back(option);
        }
    }
    std::ranges::for_each(request.system_folders, [&](const auto& folder) { add_folder(folder); });
    write_file(macro_file(), macros);

    std::vector<std::string> sources = request.linked_files;
    sources.insert(sources.begin(), request.file);
    for (const std::string& source : sources) {
        const std::string text =
            fmt::format("{}{}#include \"files/{}\"\n{}", prelude, definitions_of(request.defines),
                        source, units_.empty() ? probes() : "");
        write_file(units_.emplace_back(path_of(fmt::format("unit{}.cu", units_.size()))), text);
    }
}

OfflineBuild::~OfflineBuild() {
    std::error_code ignored;
    fs::remove_all(build_folder, ignored);
}

void OfflineBuild::add_folder(const fs::path& folder) {
    const std::string link = path_of(fmt::format("include{}", options_.size()));
    fs::create_directory_symlink(folder, link);
    options_.push_back("-I" + link);
}

/// Host code that makes the compiler emit each entry, and an empty kernel whose mangled name spells
/// out that entry's type and name. It uses the variables too, or a static one might be dropped.
std::string OfflineBuild::probes() const {
    std::string declarations = "#line 1 \"the spec's entry\"\n";
    std::string uses;
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        declarations += fmt::format(
            "template <class WarpfitType, WarpfitType& WarpfitEntry> "
            "__global__ void warpfit_entry_{}() {{}}\n",
            index);
        uses += fmt::format(
            "*warpfit_kept++ = (void*)&{1};\n"
            "*warpfit_kept++ = (void*)&warpfit_entry_{0}<__decltype({1}), {1} >;\n",
            index, substitute_defines(entries_[index], request_.defines));
    }
    for (const std::string& global : request_.globals) {
        uses += fmt::format("*warpfit_kept++ = (void*)&{};\n", global);
    }
    return fmt::format("{}void warpfit_keep(void** warpfit_kept) {{\n{}}}\n", declarations, uses);
}

void OfflineBuild::run(const std::vector<std::string>& words) {
    if (!failed_) {
        const ProgramOutput run = run_compiler(words);
        log_ += run.errors + run.output;
        failed_ = run.status != 0;
    }
}

void OfflineBuild::name_symbols(Compiled& compiled) const {
    Variant& variant = *compiled.variant;
    std::map<std::string, std::string> kernels;  // Their symbols, by their C++ names.
    for (const CompiledKernel& kernel : read_binary(variant.binary, "the compiled code").kernels) {
        kernels[source_name(kernel.symbol)] = kernel.symbol;
    }
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        // As in `void warpfit_entry_0<void (float*), scale(float*)>()`.
        const std::string opening = fmt::format("void warpfit_entry_{}<void (", index);
        const auto probe = kernels.lower_bound(opening);
        const auto entry = std::ranges::find_if(kernels, [&](const auto& kernel) {
            // The symbol of an `extern "C"` kernel has no parameters.
            return probe != kernels.end() && probe->first.starts_with(opening) &&
                   (probe->first.ends_with("), " + kernel.first + ">()") ||
                    probe->first.find("), " + kernel.first + "(") != std::string::npos);
        });
        if (entry == kernels.end()) {
            throw InputError(
                fmt::format("the entry {} is not a __global__ function", entries_[index]));
        }
        if (index == 0) {
            variant.symbol = entry->second;
            compiled.parameter_types = parameter_list(probe->first.substr(opening.size()));
        } else {
            variant.globals[entries_[index]] = entry->second;
        }
    }
    for (const std::string& symbol : variables_of(variant.binary)) {
        const std::string name = without_anonymous_namespaces(source_name(symbol));
        if (std::ranges::count(request_.globals, name) > 0) {
            variant.globals[name] = symbol;
        }
    }
    describe_variant(compiled);
}

Compiled OfflineBuild::result(const std::string& file) const {
    Compiled compiled{.log = std::string(trim(log_))};
    if (failed_) {
        return compiled;
    }
    compiled.variant = {.binary = read_file(file, max_binary_bytes)};
    try {
        if (!entries_.empty()) {
            name_symbols(compiled);
        }
        return compiled;
    } catch (const InputError& error) {
        return {.log = error.what()};
    }
}

}  // namespace warpfit
