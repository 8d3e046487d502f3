#include "capture/capture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "injected_run.hpp"
#include "profile/records.hpp"
#include "protocol/core_json.hpp"

namespace warpfit::cli {
namespace {

class CaptureCommand : public Command {
public:
    Usage usage() override {
        return {
            "capture",
            "Save one launch of an unmodified CUDA program, as a spec that tune takes",
            "warpfit capture --kernel blur -o blur-capture -- ./app input.dat\n"
            "warpfit tune blur-capture",
            {{"COMMAND", &command_, "The program and its arguments, after --", "", true},
             {"--kernel", &pattern_, "Text that the kernel's name contains", "PATTERN", true},
             {"-o,--output", &folder_, "A new folder (default: capture)", "FOLDER"},
             {"--skip", &skip_, "Pass over this many of its launches first", "N"},
             {"--source", &source_, "Replay this source, so that defines can be tuned", "FILE"},
             {"--type", &type_, "Compare output as float32 or such, not byte for byte", "TYPE"},
             {"--limit-mb", &limit_mb_, "Refuse more device memory than this (at most 240)", "N"}}};
    }

    int run(const Globals& globals) override {
        const CaptureOptions options = checked_options(globals);
        // Beside the result, since the data may be too large or too private for /tmp.
        const TemporaryFolder records(folder().parent_path());
        // Loaded lazily, a kernel's machine code would come only during its first launch.
        const int status = run_injected(
            globals, command_, "capture", records.path(),
            {.variables = {{"CUDA_MODULE_LOADING", "EAGER"},
                           {"WARPFIT_CAPTURE_KERNEL", pattern_},
                           {"WARPFIT_CAPTURE_SKIP", std::to_string(skip_)},
                           {"WARPFIT_CAPTURE_BYTES", std::to_string(limit_mb_ << 20)}}});
        if (!std::filesystem::exists(records.path() / "manifest")) {
            const auto problems = files_ending_in(records.path(), ".problem");
            throw Failure(problems.empty()
                              ? fmt::format("the program ended with status {} before launch {} of "
                                            "a kernel with \"{}\" in "
                                            "its name; `warpfit profile` lists them",
                                            status, skip_ + 1, pattern_)
                              : fmt::format("nothing was captured: {}", fmt::join(problems, "; ")));
        }
        const CaptureSpec made = capture_spec(records.path(), options);
        const SpecFiles& spec = made.files;
        const TemporaryFolder whole(folder().parent_path());
        for (const auto& [name, bytes] : spec.files) {
            write_file(whole.path() / name, bytes, 0600);
        }
        write_file(whole.path() / "kernel.json", spec.text, 0600);
        std::filesystem::rename(whole.path(), folder());
        if (options.type != ElementType::uint8) {
            const auto listed = [](const std::vector<std::string>& names) {
                return names.empty() ? "none"
                                     : printable(fmt::format("{}", fmt::join(names, ", ")));
            };
            fmt::print(stderr,
                       "Outputs compared as {}, within a tolerance: {}. Byte for byte: {}.\n",
                       to_string(options.type), listed(made.within_tolerance), listed(made.exact));
        }
        if (globals.json) {
            fmt::print("{}\n", dump_json({{"folder", folder_}, {"exit_status", status}}));
        } else {
            fmt::print(stderr,
                       "Captured one launch, with your program's data. Next: warpfit tune {}\n",
                       printable(folder_));
        }
        return status;
    }

private:
    std::filesystem::path folder() const {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(folder_) / "x")
            .parent_path();
    }

    CaptureOptions checked_options(const Globals& globals) const {
        if (!globals.server.empty()) {
            throw InputError(
                "a capture holds your program's data and stays here, so it takes no --server");
        }
        if (pattern_.empty() || skip_ < 0 || limit_mb_ < 1 ||
            limit_mb_ > std::int64_t{max_capture_bytes >> 20}) {
            throw InputError(
                "--kernel must not be empty, --skip not negative, and --limit-mb from 1 to 240");
        }
        if (std::filesystem::exists(folder())) {
            throw InputError(folder_ + ": it exists; name a new folder with --output");
        }
        CaptureOptions options{.type = parse_element_type(type_)};
        if (source_) {
            read_file(*source_, std::uint64_t{16} << 20);
            options.source = std::filesystem::relative(*source_, folder());
        }
        return options;
    }

    std::vector<std::string> command_;
    std::string pattern_;
    std::string folder_ = "capture";
    std::int64_t skip_ = 0;
    std::optional<std::string> source_;
    std::string type_ = "uint8";
    std::int64_t limit_mb_ = max_capture_bytes >> 20;
};

const Registration<CaptureCommand> capture_registration;

}  // namespace
}  // namespace warpfit::cli
