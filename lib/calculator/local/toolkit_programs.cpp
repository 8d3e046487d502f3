#include "calculator_local/toolkit_programs.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace warpfit::calculator {
namespace {

std::vector<std::string> places_of(const std::string& name) {
    std::vector<std::string> places;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const std::string root = environment_variable(variable); !root.empty()) {
            places.push_back(fmt::format("{}/bin/{}", root, name));
        }
    }
    places.insert(places.end(),
                  {name, WARPFIT_CUDA_PROGRAM_DIR "/" + name, "/usr/local/cuda/bin/" + name});
    return places;
}

}  // namespace

MemoryFile::MemoryFile(std::string_view bytes) : file_(memfd_create("warpfit", 0)) {
    if (!file_ || pwrite(file_.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
        throw Failure(fmt::format("cannot make a file in memory: {}", std::strerror(errno)));
    }
}

std::string MemoryFile::path() const { return fmt::format("/dev/fd/{}", file_.get()); }

std::string MemoryFile::bytes() const { return read_file(path(), std::uint64_t{1} << 30); }

std::optional<ProgramResult> run_toolkit_program(const std::string& name,
                                                 std::vector<std::string> arguments) {
    const MemoryFile output;
    arguments.insert(arguments.begin(), "");
    arguments.insert(arguments.end(), {"-o", output.path()});
    for (const std::string& program : places_of(name)) {
        arguments.front() = program;
        try {
            const ProgramOutput run = output_of(arguments);
            return ProgramResult{run.status == 0, output.bytes(),
                                 std::string(trim(run.errors + run.output))};
        } catch (const NotFound&) {
            continue;
        }
    }
    return std::nullopt;
}

}  // namespace warpfit::calculator
