#include "commands/merge.hpp"

#include <fmt/format.h>

#include "api/documents.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "options/kernel_name.hpp"
#include "options/open_store.hpp"
#include "plans/stored_bundle.hpp"
#include "plans/stored_table.hpp"
#include "remote.hpp"
#include "store/versions.hpp"

namespace warpfit::cli {
namespace {

std::string merged_text(const Json& merged) {
    std::string text = fmt::format("New here: {} trials and {} winners.\n",
                                   merged.at("trials").dump(), merged.at("verdicts").dump());
    for (const Json& version : merged.value("not_current", Json::array())) {
        text +=
            fmt::format("{0} is current there but not here; `warpfit register {0}` serves it.\n",
                        version.get<std::string>());
    }
    for (const Json& version : merged.value("promoted", Json::array())) {
        text += version.get<std::string>() + " is now the current version.\n";
    }
    return printable(text);
}

class MergeCommand : public Command {
public:
    Usage usage() override {
        return {"merge",
                "Add the kernels, versions and results of another store or a backup",
                "warpfit merge laptop.db\n"
                "warpfit merge laptop.db --promote --server tuner:7878",
                {{"STORE", &file_, "The other store's file", "", true},
                 {"--promote", &promote_,
                  "Also serve what it serves: its current versions, winners and pins"},
                 note_option(note_)}};
    }

    int run(const Globals& globals) override {
        if (std::error_code absent;
            globals.server.empty() &&
            std::filesystem::equivalent(file_, store_file(globals), absent)) {
            throw InputError(file_ + ": that is this store itself; name the other with --db");
        }
        Store source = Store::open_as_found(file_);
        const Json merged =
            merge_from(globals, source,
                       {.current = promote_ ? MergedCurrent::theirs : MergedCurrent::ours,
                        .label = own_label(".", note_)});
        fmt::print("{}", globals.json ? dump_json(merged) + '\n' : merged_text(merged));
        return 0;
    }

private:
    std::string file_;
    bool promote_ = false;
    std::string note_;
};

const Registration<MergeCommand> merge_registration;

}  // namespace

Json merge_from(const Globals& globals, Store& source, const MergeOptions& options) {
    if (!globals.server.empty()) {
        const TemporaryFolder scratch;
        back_up(source, scratch.path() / "upload.db");
        return merge_remotely(globals, scratch.path() / "upload.db", options);
    }
    Store store = open_store_to_write(globals);
    Merged merged = merge_store(store, source, options);
    for (const KernelEntry& kernel : source.kernels()) {
        for (const KernelVersion& version : versions_of(store, kernel.name)) {
            if (version.has_spec && !tuned_devices(source, version.hash).empty()) {
                fill_client_cache(store, kernel.name, version.hash);
            }
        }
    }
    return merged;
}

}  // namespace warpfit::cli
