#include "live/live_job.hpp"

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/process.hpp"
#include "protocol/core_json.hpp"
#include "ptx/parser.hpp"

namespace warpfit {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramRun, command, folder, input_file, variables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LiveJob, program, symbol, ptx, launch, constants, tolerance,
                                   uses_doubles)

int run_quietly(const ProgramRun& program, const std::stop_token& stop) {
    const Descriptor input(open(program.input_file.c_str(), O_RDONLY | O_CLOEXEC));
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    return run_program(program.command, {.variables = program.variables,
                                         .input = input.get(),
                                         .output = nowhere.get(),
                                         .errors = nowhere.get(),
                                         .stop = stop});
}

// CBOR, unlike JSON, carries arguments and paths that are not UTF-8.
void write_live_job(const std::filesystem::path& file, const LiveJob& job) {
    std::string bytes;
    Json::to_cbor(job, bytes);
    write_file(file, bytes, 0600);
}

LiveJob read_live_job(const std::filesystem::path& file) {
    return Json::from_cbor(read_file(file, 2 * ptx::ParserLimits().text_bytes));
}

ptx::Kernel analyse_kernel(const LiveJob& job) {
    return ptx::analyse_kernel(ptx::parse_module(job.ptx, "its PTX"), job.symbol);
}

ptx::Extent extent_of(const Dim3& dimensions) {
    const auto& [x, y, z] = dimensions;
    return {static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y),
            static_cast<std::uint32_t>(z)};
}

Dim3 dimensions_of(const ptx::Extent& extent) { return {extent[0], extent[1], extent[2]}; }

}  // namespace warpfit
