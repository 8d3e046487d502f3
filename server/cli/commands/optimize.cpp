#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "binary/binary.hpp"
#include "injected_run.hpp"
#include "interrupt.hpp"
#include "optimize/survey.hpp"
#include "options/open_store.hpp"
#include "plans/served_substitutes.hpp"
#include "profile/kernel_names.hpp"
#include "text/optimize_text.hpp"
#include "text/progress_bar.hpp"
#include "text/table.hpp"

namespace warpfit::cli {
namespace {

void show_legality(const Globals& globals, const std::string& file) {
    const std::vector<ptx::Kernel> kernels = survey_file(file);
    if (globals.json) {
        Json listed = Json::array();
        std::ranges::transform(kernels, std::back_inserter(listed), legality_json);
        fmt::print("{}\n", dump_json({{"kernels", std::move(listed)}}));
    } else {
        for (const ptx::Kernel& kernel : kernels) {
            fmt::print("{}{}", &kernel == kernels.data() ? "" : "\n", legality_text(kernel));
        }
    }
}

/// Every run must read the same input, so only a file will do, and not a pipe or a terminal.
std::string repeatable_input() {
    std::error_code none;
    return std::filesystem::is_regular_file("/proc/self/fd/0", none)
               ? std::filesystem::read_symlink("/proc/self/fd/0")
               : "/dev/null";
}

class OptimizeCommand : public Command {
public:
    Usage usage() override {
        return {
            "optimize",
            "Find faster forms of an unmodified CUDA program's kernels, for run",
            "warpfit optimize -- ./app input.dat\n"
            "warpfit optimize --kernel relax --time 30 -- ./app\n"
            "warpfit optimize --dry-run ./app",
            {{"COMMAND", &words_, "The program and its arguments, after --", "", true},
             {"--time", &request_.time_s, "End after about this long, not counting the first run",
              "SECONDS"},
             {"--kernel", &request_.kernel,
              "Tune the kernels whose names hold this (default: those of 95% of the GPU time)",
              "TEXT"},
             {"--tolerance", &request_.tolerance,
              "The relative error allowed in outputs that differ from run to run", "R"},
             {"--bundle", &bundle_, "Also write the winners to this file, for run --bundle",
              "FILE"},
             {"--dry-run", &dry_run_,
              "Run nothing, and show the legal rewrites of a program, library, fatbin or PTX"}}};
    }

    int run(const Globals& globals) override {
        if (dry_run_) {
            if (words_.size() > 1) {
                throw InputError("--dry-run takes one file, and no arguments for it");
            }
            show_legality(globals, words_[0]);
            return 0;
        }
        check_options(globals);
        Store store = open_store_to_write(globals);
        const TemporaryFolder records;
        const OptimizedProgram result = tune(store, watch(globals, records.path()));
        fmt::print("{}", globals.json ? dump_json(optimized_json(result)) + "\n"
                                      : optimized_text(result, words_[0]));
        if (stop_on_interrupt().stop_requested()) {
            throw Failure("stopped; the finished trials are kept, and the same command resumes");
        }
        refresh_substitute_file(store);
        if (!bundle_.empty()) {
            write_bundle(store, result);
        }
        return 0;
    }

private:
    void check_options(const Globals& globals) const {
        if (!globals.server.empty()) {
            throw InputError("optimize runs the program on this machine, so it takes no --server");
        }
        if (!(request_.time_s.value_or(1) > 0)) {
            throw InputError("--time must be more than 0");
        }
        if (!(request_.tolerance >= 0 && request_.tolerance < 1)) {
            throw InputError("--tolerance must be at least 0 and less than 1");
        }
    }

    void write_bundle(Store& store, const OptimizedProgram& result) const {
        std::vector<std::string> hashes;
        for (const OptimizedKernel& kernel : result.kernels) {
            if (kernel.series) {
                hashes.push_back(kernel.series->kernel_hash);
            }
        }
        write_file(bundle_, encode_bundle(substitute_bundle(store, hashes)));
    }

    std::vector<ProgramKernel> watch(const Globals& globals, const std::filesystem::path& records) {
        request_.program.substitution_variables = substitution_variables();
        ProgramRun& program = request_.program.run = {.command = words_,
                                                      .folder = std::filesystem::current_path(),
                                                      .input_file = repeatable_input(),
                                                      .variables = injection_variables()};
        program.variables["TMPDIR"] = std::filesystem::temp_directory_path();
        fmt::print(
            stderr,
            "warpfit: {} will run more than once: to its end now, then up to each kernel that is "
            "tuned, and to its end again if any gains.\nRuns that are cut short may leave its "
            "files incomplete.\n",
            printable(words_[0]));
        const Descriptor input(open(program.input_file.c_str(), O_RDONLY | O_CLOEXEC));
        const Stopwatch clock;
        const int status = run_injected(globals, words_, "watch", records, {.input = input.get()});
        request_.program.seconds = clock.seconds();
        request_.program.status = status;
        for (const std::string& problem : files_ending_in(records, ".problem")) {
            fmt::print(stderr, "warpfit: a process was not profiled in full: {}\n",
                       printable(problem));
        }
        std::vector<ProgramKernel> kernels = read_program_kernels(records);
        if (kernels.empty()) {
            throw Failure(
                fmt::format("no CUDA kernel was seen to run in {}, which ended with status {}",
                            words_[0], status));
        }
        if (status != 0) {
            fmt::print(stderr, "warpfit: the program ended with status {}\n", status);
        }
        return kernels;
    }

    OptimizedProgram tune(Store& store, const std::vector<ProgramKernel>& kernels) const {
        std::optional<ProgressBar> bar;
        const OptimizedKernel* shown = nullptr;
        const auto show = [&](const OptimizedKernel& kernel, const SweepProgress& progress) {
            if (std::exchange(shown, &kernel) != &kernel) {
                bar.emplace();
                fmt::print(stderr, "Tuning {}, {:.1f}% of the GPU time\n",
                           printable(short_name(demangle(kernel.symbol))), 100 * kernel.share);
            }
            bar->show(progress);
        };
        const auto announce = [&](const std::string& step) {
            bar.reset();
            fmt::print(stderr, "{}\n", step);
        };
        OptimizedProgram result =
            optimize_program(store, request_, kernels, {show, announce}, stop_on_interrupt());
        if (std::ranges::none_of(result.kernels, &OptimizedKernel::chosen)) {
            throw NotFound(fmt::format(
                "--kernel: no kernel that ran has \"{}\" in its name; the busiest is {}",
                request_.kernel, demangle(kernels.front().symbol)));
        }
        return result;
    }

    std::vector<std::string> words_;
    OptimizeRequest request_;
    std::string bundle_;
    bool dry_run_ = false;
};

const Registration<OptimizeCommand> optimize_registration;

}  // namespace
}  // namespace warpfit::cli
