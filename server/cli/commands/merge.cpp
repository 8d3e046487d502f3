#include "commands/merge.hpp"

#include <fmt/format.h>

#include "api/documents.hpp"
#include "base/process.hpp"
#include "options/open_store.hpp"
#include "plans/stored_bundle.hpp"
#include "remote.hpp"

namespace warpfit::cli {
namespace {

class MergeCommand : public Command {
public:
    Usage usage() override {
        return {"merge",
                "Add the current kernels and results of another store or a backup",
                "warpfit merge laptop.db\n"
                "warpfit merge laptop.db --server tuner:7878",
                {{"STORE", &file_, "The other store's file", "", true}}};
    }

    int run(const Globals& globals) override {
        if (std::error_code absent;
            globals.server.empty() &&
            std::filesystem::equivalent(file_, store_file(globals), absent)) {
            throw InputError(file_ + ": that is this store itself; name the other with --db");
        }
        Store source = Store::open_as_found(file_);
        const Json merged = merge_from(globals, source);
        fmt::print("{}\n", globals.json ? dump_json(merged)
                                        : fmt::format("New here: {} trials and {} winners.",
                                                      merged.at("trials").dump(),
                                                      merged.at("verdicts").dump()));
        return 0;
    }

private:
    std::string file_;
};

const Registration<MergeCommand> merge_registration;

}  // namespace

Json merge_from(const Globals& globals, Store& source) {
    if (!globals.server.empty()) {
        const TemporaryFolder scratch;
        back_up(source, scratch.path() / "upload.db");
        return merge_remotely(globals, scratch.path() / "upload.db");
    }
    Store store = open_store_to_write(globals);
    const Merged merged = merge_store(store, source, true);
    for (const KernelEntry& kernel : source.kernels()) {
        if (merged.verdicts > 0 && store.kernel_entry(kernel.name).has_spec) {
            fill_client_cache(store, kernel.name);
        }
    }
    return merged;
}

}  // namespace warpfit::cli
