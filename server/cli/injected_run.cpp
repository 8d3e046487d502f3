#include "injected_run.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "interrupt.hpp"
#include "worker/worker.hpp"

namespace warpfit::cli {
namespace {

std::filesystem::path injected_library() {
    const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    // In the build folder, then as installed.
    for (const char* folder : {"../lib", WARPFIT_LIBRARIES_FROM_PROGRAMS}) {
        if (auto library = programs / folder / "libwarpfit_inject.so";
            std::filesystem::exists(library)) {
            return library;
        }
    }
    throw Failure(
        "libwarpfit_inject.so is not beside this program; it is built where CUDA's toolkit is "
        "found");
}

}  // namespace

std::map<std::string, std::string> injection_variables() {
    return {{"WARPFIT_CUPTI", Worker().find_toolkit_library("libcupti.so")},
            {"CUDA_INJECTION64_PATH", injected_library()}};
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
