#include "injected_run.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "interrupt.hpp"
#include "worker/worker.hpp"

namespace warpfit::cli {
namespace {

std::filesystem::path injected_library(const std::string& name) {
    const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    // In the build folder, then as installed.
    for (const char* folder : {"../lib", WARPFIT_LIBRARIES_FROM_PROGRAMS}) {
        if (const auto library = programs / folder / name; std::filesystem::exists(library)) {
            return library.lexically_normal();
        }
    }
    throw Failure(name + " is not beside this program; it is built where CUDA's toolkit is found");
}

}  // namespace

std::map<std::string, std::string> injection_variables() {
    return {{"WARPFIT_CUPTI", Worker().find_toolkit_library("libcupti.so")},
            {"CUDA_INJECTION64_PATH", injected_library("libwarpfit_inject.so")}};
}

std::map<std::string, std::string> substitution_variables() {
    std::string auditors = injected_library("libwarpfit_audit.so");
    if (auditors.find(':') != std::string::npos) {
        throw Failure(auditors + ": LD_AUDIT cannot name a path with a colon; move warpfit");
    }
    for (const std::string others = environment_variable("LD_AUDIT");
         const std::string_view other : split(others, ':')) {
        if (!other.empty() && !other.ends_with("/libwarpfit_audit.so")) {
            auditors.append(":").append(other);
        }
    }
    // With an auditor, glibc sizes its static thread-local storage before it has seen the program's
    // libraries, and one that needs more than the surplus, such as jemalloc, could not be loaded.
    std::string tunables = environment_variable("GLIBC_TUNABLES");
    if (tunables.find("optional_static_tls") == std::string::npos) {
        tunables.append(tunables.empty() ? "" : ":").append("glibc.rtld.optional_static_tls=8192");
    }
    return {{"LD_AUDIT", auditors}, {"GLIBC_TUNABLES", tunables}};
}

int run_injected(const Globals& globals, const std::vector<std::string>& command,
                 const std::string& task, const std::filesystem::path& records,
                 ProgramOptions options) {
    options.variables.merge(injection_variables());
    options.variables["WARPFIT_TASK"] = task;
    options.variables["WARPFIT_RECORDS"] = records;
    options.output = globals.json ? STDERR_FILENO : -1;
    stop_on_interrupt();  // Ctrl-C reaches the program too; we stay to report what was seen.
    return run_program(command, options);
}

}  // namespace warpfit::cli
