#include <fmt/format.h>

#include "base/file_writer.hpp"
#include "export/bundle.hpp"
#include "export/results.hpp"
#include "options/open_store.hpp"
#include "protocol/core_json.hpp"

namespace warpfit::cli {
namespace {

class ExportCommand : public Command {
public:
    Usage usage() override {
        return {
            "export",
            "Write a kernel's results for another tool, or a bundle for applications",
            "warpfit export blur --format csv -o blur.csv\n"
            "warpfit export blur --format t4 --size nx=4096,ny=4096\n"
            "warpfit export --bundle plans.warpfit",
            {{"NAME", &names_,
              "The kernel, NAME@HASH or a spec's path; for a bundle, any number (default: all)"},
             hash_option(hash_),
             {"--bundle", &bundle_, "Write plans and binaries, for a client with no daemon",
              "FILE"},
             {"--format", &format_, "t4 (the default), kernel-tuner, wisdom or csv", "FORMAT"},
             {"-o,--output", &output_, "Write here, not to standard output", "FILE"},
             {"--device", &device_, "Only results of this device's id or key", "DEVICE"},
             {"--size", &size_, "Only results at this size", "AXIS=N,..."},
             {"--imported", &imported_, "Imported results, though there are measured ones"}}};
    }

    int run(const Globals& globals) override {
        if (!hash_.empty() && names_.size() != 1) {
            throw InputError("--hash picks a version of one kernel; for several, write NAME@HASH");
        }
        std::vector<KernelName> kernels;
        kernels.reserve(names_.size());
        for (const std::string& name : names_) {
            kernels.push_back(parse_kernel_name(name, hash_));
        }
        if (!bundle_.empty()) {
            export_bundle(globals, kernels, device_, bundle_);
            return 0;
        }
        if (names_.size() != 1) {
            throw InputError("name one kernel, or give --bundle");
        }
        if (!globals.server.empty()) {
            throw InputError("export reads a store; run it on the daemon's machine, with --db");
        }
        write_results(globals, kernels.front());
        return 0;
    }

private:
    void write_results(const Globals& globals, const KernelName& kernel) const {
        const ResultFormat format = parse_result_format(format_);
        const bool is_json = format == ResultFormat::t4 || format == ResultFormat::kernel_tuner;
        if (globals.json && output_.empty() && !is_json) {
            throw InputError(format_ + " is no JSON document; with --json, give --output too");
        }
        const ResultChoice choice{kernel.name, device_, parse_size(size_), imported_,
                                  kernel.version};
        Store store = open_store(globals);
        if (output_.empty()) {
            return export_results(store, choice, format,
                                  [](std::string_view text) { fmt::print("{}", text); });
        }
        FileWriter file(output_);
        export_results(store, choice, format, [&](std::string_view text) { file.write(text); });
        file.commit();
        if (globals.json) {
            fmt::print("{}\n", dump_json({{"file", output_}}));
        }
    }

    std::vector<std::string> names_;
    std::string hash_;
    std::string bundle_;
    std::string format_ = "t4";
    std::string output_;
    std::string device_;
    std::string size_;
    bool imported_ = false;
};

const Registration<ExportCommand> export_registration;

}  // namespace
}  // namespace warpfit::cli
