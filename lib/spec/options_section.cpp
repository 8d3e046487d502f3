#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "spec/includes.hpp"
#include "spec/sections.hpp"

namespace warpfit::spec_sections {
namespace {

/// The options that change only the code or the warnings, without their leading dashes. A `*`
/// stands for letters, digits and `_+-.=`. Specs are uploaded, so whatever might read or write a
/// file or load a plugin is left out.
constexpr std::string_view allowed =
    // All compilers.
    "O0 O1 O2 O3 Os Ofast std=* U* w W* g "
    // NVRTC.
    "use_fast_math ftz=* prec-div=* prec-sqrt=* fmad=* maxrregcount=* dopt=* restrict "
    "extra-device-vectorization lineinfo generate-line-info G device-debug default-device "
    "device-as-default-execution-space device-int128 device-float128 disable-warnings "
    "diag-suppress=* diag-error=* diag-warn=* builtin-move-forward=* builtin-initializer-list=* "
    "minimal no-cache Ofast-compile=* "
    // nvcc and hipcc.
    "expt-relaxed-constexpr expt-extended-lambda extended-lambda allow-unsupported-compiler "
    "rdc=* relocatable-device-code=* fgpu-rdc fno-gpu-rdc "
    // OpenCL.
    "cl-std=* cl-fast-relaxed-math cl-mad-enable cl-no-signed-zeros cl-finite-math-only "
    "cl-unsafe-math-optimizations cl-denorms-are-zero cl-single-precision-constant cl-opt-disable "
    "cl-fp32-correctly-rounded-divide-sqrt cl-strict-aliasing cl-uniform-work-group-size "
    "cl-no-subgroup-ifp cl-kernel-arg-info cl-nv-maxrregcount=* cl-nv-opt-level=* cl-nv-verbose "
    // hiprtc's Clang.
    "ffast-math fno-fast-math ffp-contract=* ffinite-math-only fno-signed-zeros fno-math-errno "
    "freciprocal-math fassociative-math fapprox-func funsafe-math-optimizations funroll-loops "
    "fno-unroll-loops fno-strict-aliasing fno-vectorize fno-slp-vectorize "
    "fgpu-flush-denormals-to-zero fgpu-approx-transcendentals "
    "fno-hip-fp32-correctly-rounded-divide-sqrt munsafe-fp-atomics mwavefrontsize64 "
    "mno-wavefrontsize64 mcumode mno-cumode gpu-max-threads-per-block=*";

constexpr std::string_view system_flag = "-isystem";

constexpr std::string_view allowed_for_ptxas =
    "O0 O1 O2 O3 opt-level=* v verbose dlcm=* def-load-cache=* dscm=* def-store-cache=* "
    "warn-spills warn-on-spills allow-expensive-optimizations=* register-usage-level=*";

bool is_listed(std::string_view option, std::string_view list) {
    const bool plain = std::ranges::all_of(option, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("_+-.=").find(letter) < 5;
    });
    const std::string_view bare = option.substr(option.starts_with("--") ? 2 : 1);
    return plain && std::ranges::any_of(split(list, ' '), [&](std::string_view known) {
               const std::string_view stem = known.substr(0, known.find('*'));
               return stem == known ? bare == known : bare.starts_with(stem) && bare != stem;
           });
}

void add_folder(const Field& field, const std::string& option, FileTree& tree, Options& options) {
    const bool said_system = option.starts_with(system_flag);
    const std::string folder = option.substr(said_system ? system_flag.size() : 2);
    const bool local = tree.trust() == Trust::local;
    // Clang reads a leading `=` or `$SYSROOT` as the system's root.
    const bool odd =
        folder.find_first_of("=$'") != std::string::npos || folder.find(" -") != std::string::npos;
    const bool system = said_system || (local && folder.starts_with('/') && is_system_path(folder));
    const auto path = system ? tree.locate_on_disk(folder) : tree.locate(folder);
    if (!path || (odd && !local)) {
        field.refuse(local ? "give a folder, with forward slashes"
                           : "an uploaded spec may name only folders among its own files, with -I");
    }
    if (system) {
        options.system_folders.push_back(*path);
    } else {
        options.folders.push_back(*path);
    }
    // The path of a folder outside the spec's would tie the hash to where the checkout lies.
    options.hashed.push_back(!said_system && join_path("", folder) ? option : "-I");
}

void check_option(const Field& field, const std::string& option, Backend backend) {
    const std::string operand = option.substr(std::min<std::size_t>(option.size(), 2));
    if (option.starts_with("-D")) {
        // OpenCL takes its options as one string, in which a blank would start another option.
        const char* forbidden = backend == Backend::opencl ? " \"'\\" : "";
        if (!Expression::is_name(operand.substr(0, operand.find('='))) ||
            operand.find_first_of(forbidden) != std::string::npos ||
            operand.find(" -") != std::string::npos) {
            field.refuse(
                "write -DNAME or -DNAME=VALUE, one in each string, and for OpenCL without blanks "
                "or quotes; for other values, use \"defines\"");
        }
        check_macro_value(field, operand);
    } else if (!is_allowed_option(option)) {
        field.refuse(
            fmt::format("\"{:.128}\" is not an allowed option; give one option in each "
                        "string, of those that docs/spec.md lists",
                        printable(option)));
    }
}

}  // namespace

bool is_allowed_option(std::string_view option) {
    for (const std::string_view prefix : {"-Xptxas=", "--ptxas-options="}) {
        if (option.starts_with(prefix)) {
            return std::ranges::all_of(split(option.substr(prefix.size()), ','), [](auto part) {
                return part.starts_with('-') && is_listed(part, allowed_for_ptxas);
            });
        }
    }
    return option.starts_with('-') && is_listed(option, allowed);
}

void check_macro_value(const Field& field, const std::string& text) {
    constexpr std::size_t max_length = 256;
    const bool has_control =
        std::ranges::any_of(text, [](unsigned char letter) { return std::iscntrl(letter) != 0; });
    if (has_control || text.size() > max_length || trim(text).ends_with('\\') ||
        text.find("/*") != std::string::npos || text.find("//") != std::string::npos) {
        field.refuse(
            fmt::format("a value is one line of up to {} characters, with no comment and "
                        "no final backslash",
                        max_length));
    }
    if (!field.blame([&] { return find_includes(text); }).empty()) {
        field.refuse("a value may not name a file for the compiler to read");
    }
}

Options read_options(const Field& root, Backend backend, FileTree& tree) {
    const Field* list = for_backend(root.find("options"), backend);
    Options options;
    if (list == nullptr) {
        return options;
    }
    constexpr std::size_t max_options = 128;
    const std::vector<Field>& items = list->items();
    if (items.size() > max_options) {
        list->refuse(fmt::format("more than {} options", max_options));
    }
    for (std::size_t at = 0; at < items.size(); ++at) {
        std::string option(trim(items[at].string()));
        // These may have their operand after a blank, or in the next string.
        const std::string head = option.substr(0, option.find(' '));
        if (head == "-I" || head == "-D" || head == "-U" || head == "-Xptxas" ||
            head == system_flag) {
            const std::string operand = head == option && at + 1 < items.size()
                                            ? items[++at].string()
                                            : option.substr(head.size());
            option = fmt::format("{}{}{}", head, head == "-Xptxas" ? "=" : "", trim(operand));
        }
        if (option.starts_with("-I") || option.starts_with(system_flag)) {
            add_folder(items[at], option, tree, options);
        } else {
            check_option(items[at], option, backend);
            options.hashed.push_back(option);
            options.words.push_back(std::move(option));
        }
    }
    return options;
}

}  // namespace warpfit::spec_sections
